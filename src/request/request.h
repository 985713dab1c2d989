/* A request for one derivative: what the front of adcc hands to differentiate().
 *
 * The functions that answer a request are internal to the module, use the C calling convention and
 * take IR values with no ABI attributes: an sret or byval parameter is a plain pointer. ARGUMENTS
 * stands for the primal's parameters, each followed by its shadow if it is duplicated. Results are
 * literal structs, however few members they have; a member in brackets may be absent.
 *
 *   MODE_TANGENT   forward(ARGUMENTS)          -> { [primal], [shadow] }
 *   MODE_GRADIENT  forward(ARGUMENTS, [seed])  -> { [primal], adjoint of each ACTIVITY_OUT... }
 *   MODE_SPLIT     forward(ARGUMENTS)          -> { ptr tape, [primal], [shadow] }
 *                  reverse(ptr tape, [seed], i1 keep) -> { adjoint of each ACTIVITY_OUT... }
 *   with `replays`   replay(ptr tape, SHADOWS, i1 keep) -> { [primal], [shadow] }
 *
 * SHADOWS has one for each parameter that is not constant; there an ACTIVITY_OUT parameter or
 * result has a tangent.
 *
 * primal is there if `wants_primal` and the primal returns a value; shadow if the result is
 * duplicated; seed if the result is ACTIVITY_OUT. Each has the type of what it belongs to. reverse
 * frees the tape unless told to keep it; the tape remembers the arguments. With a `width` above 1,
 * each shadow, seed and adjoint is an array with a member for each lane. */
#ifndef ADCC_REQUEST_REQUEST_H
#define ADCC_REQUEST_REQUEST_H

#include <llvm-c/Core.h>
#include <stdbool.h>

enum mode { MODE_TANGENT, MODE_GRADIENT, MODE_SPLIT };

enum activity { ACTIVITY_CONST, ACTIVITY_OUT, ACTIVITY_DUP };

/* The bytes from `low` to `high` past a pointer. */
struct footprint {
    long long low, high;
};

struct request_parameter {
    enum activity activity;
    bool not_overwritten; /* its memory is unchanged between the halves of MODE_SPLIT */
    bool unaliased;       /* every caller passes a variable that nothing else points to */
    /* The type of the variable or global that every caller passes, where that is in sight. */
    LLVMTypeRef pointee;
    /* The size of that variable, or of the largest of them, if none holds a pointer; else 0. */
    unsigned long long plain_bytes;
    /* If set, it points to an array of these floats, and the lanes of its shadow are one block
     * that adcc's own driver lays out as the answer says. */
    LLVMTypeRef array_of;
    bool interleaved;           /* the answer; see vector/vector.h */
    struct footprint footprint; /* the answer: what the primal reads through it */
};

struct request {
    LLVMValueRef primal; /* has a body, and no marker call is reachable from it */
    enum mode mode;
    struct request_parameter *parameters;
    enum activity result;
    unsigned width; /* the lanes of vector mode; 0 stands for 1 */
    bool wants_primal;
    bool runtime_activity; /* any shadow pointer may equal its primal, meaning constant */
    bool nested;           /* the answer will be differentiated in turn */
    bool replays;          /* a split tape can also be read forwards */
    bool optional;         /* a refusal is only a warning that the function was skipped */
    bool sums_queue;       /* see queue.h: every pointer in a shadow is a shadow, and no answer is
                            * wanted unless the primal's loop is vectorised */
    LLVMValueRef site;     /* the marker call, if any, for diagnostics */
    const char *name;      /* unique; the names of the new functions start with it */

    LLVMValueRef forward, reverse, replay; /* the answer; NULL after a refusal */
    bool is_bounded; /* the primal has no loop and no effect, and reads only footprints and
                        constants */
};

#endif
