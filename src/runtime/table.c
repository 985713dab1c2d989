/* The origins of the bytes of dynamic objects, keyed by their primal addresses. Only the forward
 * sweep uses the table: the reverse sweep adds to and takes from the origins that it found.
 *
 * A byte with no entry has its own shadow as origin, if it has one. A byte of the caller's that is
 * written remembers that shadow as its home, and homes.c reconciles the two between the sweeps. */
#include "homes.h"
#include "runtime.h"

#include <string.h>

enum { PAGE = 256, FIRST_CAPACITY = 64, WIDEST = 64 };
/* The tags of entries for shadows; see adcc_table_own(). */
enum { OWNED = 0xfe, DISOWNED = 0xfd };

struct homes {
    char *at[PAGE];
    char moving[PAGE + sizeof(long double)];
};

struct page {
    uintptr_t key;
    struct page *next;
    struct homes *homes;
    uint64_t entries[PAGE]; /* 1 + the origin, or 0 */
};

struct table {
    struct page **slots, *pages, *recent[2];
    uint64_t count, capacity;
    /* Where the derivatives of inactive and of poisoned bytes are. */
    _Alignas(ORIGIN_BOX_ALIGN) char nowhere[WIDEST], poison[WIDEST];
};

static const _Alignas(ORIGIN_BOX_ALIGN) char nothing[WIDEST];
static const char poisoned[] = "integer arithmetic on the bits of active data has no derivative";

static void *zeroed(struct tape *tape, uint64_t bytes)
{
    return memset(adcc_tape_reserve(tape, bytes, ORIGIN_BOX_ALIGN), 0, bytes);
}

static struct table *table_of(struct tape *tape)
{
    if (!tape->table) {
        tape->table = zeroed(tape, sizeof *tape->table);
        tape->table->capacity = FIRST_CAPACITY;
        tape->table->slots = (struct page **)zeroed(tape, FIRST_CAPACITY * sizeof(struct page *));
    }
    return tape->table;
}

static struct page **slot_of(const struct table *table, uintptr_t key)
{
    uint64_t i = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    while (table->slots[i &= table->capacity - 1] && table->slots[i]->key != key)
        i++;
    return &table->slots[i];
}

OUTLINE struct page *adcc_table_page(struct tape *tape, const char *address, bool create)
{
    struct table *table = table_of(tape);
    uintptr_t key = (uintptr_t)address / PAGE;
    if (table->recent[create] && table->recent[create]->key == key)
        return table->recent[create];
    struct page *page = *slot_of(table, key);
    if (page || !create)
        return page ? table->recent[create] = page : NULL;
    page = zeroed(tape, sizeof *page);
    page->key = key;
    page->next = table->pages;
    table->pages = *slot_of(table, key) = page;
    if (2 * ++table->count > table->capacity) {
        table->capacity *= 4;
        table->slots = (struct page **)zeroed(tape, table->capacity * sizeof(struct page *));
        for (struct page *each = table->pages; each; each = each->next)
            *slot_of(table, each->key) = each;
    }
    return page;
}

/* How many of the bytes from `address` on lie in its page. */
static uint64_t span(const char *address, uint64_t bytes)
{
    uint64_t room = PAGE - (uintptr_t)address % PAGE;
    return bytes < room ? bytes : room;
}

static void read_from(struct tape *tape, const char *address, const char *shadow, uint64_t bytes,
                      uint64_t *origins, const char *tags, uint64_t period, uint64_t phase)
{
    for (uint64_t done = 0; done < bytes;) {
        const struct page *page = adcc_table_page(tape, address + done, false);
        for (uint64_t end = done + span(address + done, bytes - done); done < end; done++) {
            uint64_t entry = page ? page->entries[(uintptr_t)(address + done) % PAGE] : 0;
            origins[done] = entry ? entry - 1
                            : shadow == address
                                ? 0
                                : (uintptr_t)(shadow + done) |
                                      (uint64_t)(tags ? tags[(phase + done) % period] : 0)
                                          << ORIGIN_TAG_SHIFT;
        }
    }
}

/* `shadow` equals `address` for memory that has none. `tags`, if any, say what that memory is known
 * to hold, in a pattern of `period` bytes. */
OUTLINE void adcc_table_read(struct tape *tape, const char *address, const char *shadow,
                             uint64_t bytes, uint64_t *origins, const char *tags, uint64_t period)
{
    read_from(tape, address, shadow, bytes, origins, tags, period, 0);
}

/* With no `origins`, the bytes become inactive. A `home` that is the address leaves them the one
 * that they have; a null one is for a new block. */
OUTLINE void adcc_table_write(struct tape *tape, const char *address, char *home, uint64_t bytes,
                              const uint64_t *origins)
{
    bool has_home = home && home != address;
    for (uint64_t done = 0; done < bytes;) {
        struct page *page = adcc_table_page(tape, address + done, origins || has_home);
        uint64_t end = done + span(address + done, bytes - done);
        if (has_home && !page->homes)
            page->homes = zeroed(tape, sizeof *page->homes);
        for (; page && done < end; done++) {
            uintptr_t i = (uintptr_t)(address + done) % PAGE;
            if (page->homes && home != address)
                page->homes->at[i] = home ? home + done : NULL;
            page->entries[i] = origins ? origins[done] + 1 : page->homes && page->homes->at[i];
        }
        done = end;
    }
}

OUTLINE void adcc_table_copy(struct tape *tape, const char *to, char *home, const char *from,
                             const char *shadow, uint64_t bytes, const char *tags, uint64_t period)
{
    uint64_t origins[PAGE];
    for (uint64_t done = 0; done < bytes; done += PAGE) {
        uint64_t size = bytes - done < PAGE ? bytes - done : PAGE;
        uint64_t start = to > from ? bytes - done - size : done;
        read_from(tape, from + start, shadow + start, size, origins, tags, period, start);
        adcc_table_write(tape, to + start, home + start, size, origins);
    }
}

static char *address_of(uint64_t origin)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an origin is a tagged address */
    return (char *)(uintptr_t)(origin & ((UINT64_C(1) << ORIGIN_TAG_SHIFT) - 1));
}

/* A box of a derivative that is differentiated in turn, which must not take it for an allocation:
 * it cannot see that origins lead there. */
OUTLINE void *adcc_table_box(struct tape *tape, uint64_t bytes)
{
    return adcc_tape_reserve(tape, bytes, ORIGIN_BOX_ALIGN);
}

/* The bytes of one float may differ in how much is known of their type. */
static bool may_be_real(unsigned tag, uint64_t width)
{
    return (tag <= ORIGIN_OPAQUE || tag == width || width == 1) && tag != ORIGIN_POISON;
}

/* Where the derivative of a float is, given the origins of its first and last bytes. A program may
 * load a float that it never uses, so the reverse sweep stops only if an adjoint reaches it. */
OUTLINE char *adcc_table_real(struct tape *tape, uint64_t first, uint64_t last, uint64_t width,
                              uint64_t stop_now)
{
    unsigned tag = tag_of(first);
    if ((!first || tag == ORIGIN_MIRROR) && (!last || tag_of(last) == ORIGIN_MIRROR))
        return stop_now ? (char *)nothing : table_of(tape)->nowhere;
    if ((uint64_t)(address_of(last) - address_of(first)) == width - 1 && may_be_real(tag, width) &&
        may_be_real(tag_of(last), width))
        return address_of(first);
    if (stop_now && tag == ORIGIN_POISON)
        adcc_stop(poisoned);
    if (stop_now)
        memset(table_of(tape)->poison, 0xff, WIDEST);
    return table_of(tape)->poison;
}

/* Where the mirror of a pointer is. */
OUTLINE const char *adcc_table_mirror(uint64_t origin)
{
    if (tag_of(origin) == ORIGIN_POISON)
        adcc_stop(poisoned);
    bool found = origin && (tag_of(origin) == ORIGIN_SHADOW || tag_of(origin) == ORIGIN_MIRROR);
    return found ? address_of(origin) : nothing;
}

INLINE uint64_t adcc_table_pointer(uint64_t origin, uint64_t primal)
{
    uintptr_t shadow;
    memcpy(&shadow, adcc_table_mirror(origin), sizeof shadow);
    return shadow ? shadow : primal;
}

/* The request that differentiates this one cannot see where the caller's pointers lead. */
OUTLINE void adcc_table_check_pointer(uint64_t origin, uint64_t primal)
{
    uintptr_t shadow = 0;
    if (origin && tag_of(origin) != ORIGIN_MIRROR && tag_of(origin) != ORIGIN_POISON)
        memcpy(&shadow, address_of(origin), sizeof shadow);
    if (shadow && shadow != primal)
        adcc_stop("an inner request follows a pointer in an active argument that changes type");
}

/* Does nothing; see analysis/nesting.h. */
OUTLINE void adcc_table_share(char *shadow, uint64_t bytes, const char *tags, uint64_t period,
                              uint64_t kinds)
{
    __asm__ volatile("" : : "r"(shadow), "r"(bytes), "r"(tags), "r"(period), "r"(kinds) : "memory");
}

/* A move is a page's address, and then a byte's place in it. */
static struct page *page_of(uint64_t move)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): see above */
    return (struct page *)(uintptr_t)(move / PAGE);
}

/* What the table says of an address in a shadow. */
static uint64_t mark_at(struct tape *tape, const char *shadow)
{
    const struct page *page = adcc_table_page(tape, shadow, false);
    return page ? page->entries[(uintptr_t)shadow % PAGE] - 1 : 0;
}

/* The bytes of a block that has been freed are nobody's. */
OUTLINE uint64_t adcc_table_move_after(struct tape *tape, uint64_t move)
{
    const struct page *page = move ? page_of(move) : tape->table ? tape->table->pages : NULL;
    for (uint64_t i = move ? move % PAGE + 1 : 0; page; page = page->next, i = 0)
        for (; page->homes && i < PAGE; i++)
            if (page->homes->at[i] && address_of(page->entries[i] - 1) != page->homes->at[i] &&
                tag_of(mark_at(tape, page->homes->at[i])) != DISOWNED)
                return (uintptr_t)page * PAGE + i;
    return 0;
}

OUTLINE uint64_t adcc_table_move_origin(uint64_t move)
{
    return page_of(move)->entries[move % PAGE] - 1;
}

OUTLINE char *adcc_table_move_place(uint64_t move, uint64_t place)
{
    struct homes *homes = page_of(move)->homes;
    uint64_t origin = adcc_table_move_origin(move);
    if (place != AT_ORIGIN)
        return place == AT_HOME ? homes->at[move % PAGE] : &homes->moving[move % PAGE];
    return origin && tag_of(origin) != ORIGIN_POISON ? address_of(origin) : (char *)nothing;
}

void adcc_drain_bytes(char *to, char *from, uint64_t bytes);

OUTLINE void adcc_table_move_untyped(uint64_t move, uint64_t nested)
{
    if (nested)
        adcc_stop("nothing tells the type of bytes that an inner request copied; compile with -g");
    adcc_drain_bytes(adcc_table_move_place(move, ON_THE_WAY),
                     adcc_table_move_place(move, AT_ORIGIN), 1);
}

/* Starts a replay, in which the tangent of poisoned bytes is a NaN. */
OUTLINE void adcc_table_prime(struct tape *tape)
{
    memset(table_of(tape)->nowhere, 0, WIDEST);
    memset(table_of(tape)->poison, 0xff, WIDEST);
}

/* Ends the reverse sweep. */
OUTLINE void adcc_table_check(const struct tape *tape)
{
    for (int i = 0; tape->table && i < WIDEST; i++)
        if (tape->table->poison[i])
            adcc_stop(poisoned);
}

/* A shadow that may reach the caller is freed with its primal only if it was allocated with it: one
 * of the caller's may be anywhere, and may hold the answer. `homes` is how many of its bytes may
 * become homes. */
OUTLINE void adcc_table_own(struct tape *tape, char *shadow, uint64_t homes)
{
    const uint64_t mark = (uint64_t)OWNED << ORIGIN_TAG_SHIFT | homes;
    adcc_table_write(tape, shadow, NULL, 1, &mark);
}

OUTLINE void adcc_table_disown(struct tape *tape, releaser *release, char *shadow, uint64_t second,
                               uint64_t third)
{
    const uint64_t mark = shadow ? mark_at(tape, shadow) : 0;
    const uint64_t gone = (uint64_t)DISOWNED << ORIGIN_TAG_SHIFT;
    if (tag_of(mark) != OWNED)
        return;
    for (uint64_t i = 0; i < (uintptr_t)address_of(mark); i++)
        adcc_table_write(tape, shadow + i, NULL, 1, &gone);
    adcc_tape_defer(tape, release, shadow, second, third);
}
