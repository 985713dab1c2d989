/* Reconciles the table of origins with the caller's shadows. One byte's home may be another's
 * origin, so all are fetched before any is delivered. */
#include "homes.h"

#include <string.h>

#define EACH_MOVE(move, tape) for (uint64_t move = 0; (move = adcc_table_move_after(tape, move));)

static inline INLINE void carry(uint64_t move, enum place to, enum place from, uint64_t bytes)
{
    memcpy(adcc_table_move_place(move, to), adcc_table_move_place(move, from), bytes);
}

/* Ends the forward sweep: gives the caller's shadows their mirrors, and tangents if there are any.
 */
OUTLINE void adcc_table_commit(struct tape *tape, uint64_t tangents)
{
    EACH_MOVE(move, tape)
        carry(move, ON_THE_WAY, AT_ORIGIN, 1);
    EACH_MOVE(move, tape) {
        uint64_t origin = adcc_table_move_origin(move);
        if (tangents || tag_of(origin) == ORIGIN_MIRROR)
            carry(move, AT_HOME, ON_THE_WAY, 1);
        else if (tag_of(origin) == ORIGIN_SHADOW && *adcc_table_move_place(move, ON_THE_WAY))
            adcc_stop("nothing tells whether copied bytes are floats or pointers");
    }
}

/* The size of the float that starts there, or 0. */
static uint64_t float_size(uint64_t origin)
{
    return tag_of(origin) >= ORIGIN_FLOAT && origin % tag_of(origin) == 0 ? tag_of(origin) : 0;
}

#define ADD_SEED(type)                                                                             \
    if (float_size(origin) == sizeof(type)) {                                                      \
        type seed;                                                                                 \
        memcpy(&seed, adcc_table_move_place(move, ON_THE_WAY), sizeof seed);                       \
        *(type *)adcc_table_move_place(move, AT_ORIGIN) += seed;                                   \
    }

static inline INLINE void move_seeds(struct tape *tape, bool nested)
{
    EACH_MOVE(move, tape) {
        uint64_t size = float_size(adcc_table_move_origin(move));
        carry(move, ON_THE_WAY, AT_HOME, size ? size : 1);
    }
    EACH_MOVE(move, tape)
        if (tag_of(adcc_table_move_origin(move)) != ORIGIN_MIRROR)
            *adcc_table_move_place(move, AT_HOME) = 0;
    EACH_MOVE(move, tape) {
        uint64_t origin = adcc_table_move_origin(move);
        ADD_SEED(float)
        ADD_SEED(double)
        ADD_SEED(long double)
        if (origin && tag_of(origin) <= ORIGIN_OPAQUE)
            adcc_table_move_untyped(move, nested);
    }
}

/* Starts the reverse sweep: moves the seeds from the caller's shadows to their origins. */
OUTLINE void adcc_table_seed(struct tape *tape)
{
    move_seeds(tape, false);
}

OUTLINE void adcc_table_seed_nested(struct tape *tape)
{
    move_seeds(tape, true);
}
