/* Additions to adjoints that other threads may add to as well.
 *
 * One to an address that the thread also writes, or to a block that only it can name, needs
 * nothing. For the rest, a loop is cut into strips, and before each the thread claims the ranges
 * that the strip adds to. While it holds them the strip is serial code, to be transformed like any
 * other. Where claims keep meeting, the runtime sends the additions to a private copy and merges
 * that later. A loop that holds calls cannot claim ahead, and adds atomically. */
#include "parallel/claims.h"

#include "analysis/objects.h"
#include "parallel/parallel.h"

#include <string.h>

/* In iterations of a loop with none inside. Shorter strips cost more in claims than they run. */
enum { LEAST_STRIP = 256 };

struct claimer {
    struct program *p;
    struct map shared; /* the operations whose additions need care */
};

struct claim {
    struct program *p;
    struct stream streams[MOST_STREAMS];
    unsigned count;
    struct map references;
};

static bool is_call(const struct op *op)
{
    return op->code == LLVMCall ? !op->pure : op->code > OP_RESERVE;
}

static bool is_private(struct access access)
{
    return access.object && access.object->allocation;
}

/* Untyped bytes are added to by a load and a store. */
static bool adds_bytes(const struct op *op)
{
    return op->code == LLVMStore && !ir_is_zero(op->in.at[0]);
}

/* A call may wait for other threads, after which they may touch what this one wrote. */
static bool find_shared(struct claimer *c, const struct region *region)
{
    struct map written = {0};
    bool calls = false;
    EACH_OP(op, region) {
        bool waits = is_call(op);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            waits |= find_shared(c, op->arm[i]);
        if (waits)
            written = (struct map){0};
        calls |= waits;
        if (op->code == LLVMStore && !adds_bytes(op))
            map_put(c->p->arena, &written, op->in.at[1], op->in.at[0]->type);
        if (op->code == OP_DRAIN
                ? !is_private(op->source_access)
                : (op->code == OP_ACCUMULATE || adds_bytes(op)) && !is_private(op->access) &&
                      map_get(&written, op->in.at[1]) != op->in.at[0]->type)
            map_add(c->p->arena, &c->shared, op);
    }
    return calls;
}

static LLVMTypeRef plain_element(const struct program *p, const struct op *op)
{
    if (op->code != OP_ACCUMULATE)
        return NULL;
    LLVMTypeRef element = llvm_scalar_type(op->in.at[0]->type);
    return kind_of_type(element) & (KIND_FLOAT | KIND_DOUBLE) && op->align >= ir_bytes(p, element)
               ? element
               : NULL;
}

/* The last stream takes in all that find no room. */
static unsigned find_stream(struct claim *c, struct stream wanted)
{
    unsigned i = 0;
    while (i < c->count && c->streams[i].base != wanted.base)
        i++;
    if (i == c->count && i < MOST_STREAMS)
        c->streams[c->count++] = wanted;
    i = MIN(i, MOST_STREAMS - 1);
    if (c->streams[i].element != wanted.element)
        c->streams[i].element = NULL;
    c->streams[i].use |= wanted.use;
    return i;
}

static struct value *bytes_of(struct program *p, const struct op *op)
{
    if (!ir_address(op))
        return LAST(op->in);
    LLVMTypeRef type = (op->code == LLVMLoad ? op->out : op->in).at[0]->type;
    return ir_constant(p, LLVMConstInt(p->i64, ir_bytes(p, type), false));
}

static void add_reference(struct claim *c, struct op *op, unsigned operand, unsigned use)
{
    struct access access = op->code == OP_DRAIN && operand ? op->source_access : op->access;
    if (is_private(access))
        return;
    struct stream stream = {ir_base(op->in.at[operand]),
                            use == STREAM_ADDS ? plain_element(c->p, op) : NULL, use};
    struct reference *reference = NEW(c->p->arena, struct reference);
    *reference = (struct reference){&op->in.at[operand], bytes_of(c->p, op), find_stream(c, stream),
                                    map_get(&c->references, op)};
    map_put(c->p->arena, &c->references, op, reference);
}

/* What a loop takes matters only to the additions that might be moved. */
static void add_references(const struct claimer *all, struct claim *c, const struct op *loop)
{
    bool movable = false;
    WALK(op, loop->arm[0])
        if (map_get(&all->shared, op))
            add_reference(c, op, 1, STREAM_ADDS);
    for (unsigned i = 0; i < c->count; i++)
        movable |= c->streams[i].element != NULL;
    WALK(op, loop->arm[0])
        if (movable && (op->code == LLVMLoad || op->code == LLVMStore || op->code == OP_ZERO ||
                        op->code == OP_DRAIN))
            add_reference(c, op, op->code == LLVMStore, STREAM_TAKES);
}

static void redirect(struct claim *c, struct op *loop)
{
    struct builder b = build_before(c->p, loop);
    struct value *offsets[MOST_STREAMS] = {0};
    for (unsigned i = 0; i < c->count; i++)
        if (c->streams[i].element)
            offsets[i] =
                build_runtime(&b, "adcc_claim_offset", VALUES(build_tape(&b), build_size(&b, i)));
    WALK(op, loop->arm[0]) {
        const struct reference *reference = map_get(&c->references, op);
        b = build_before(c->p, op);
        if (reference && offsets[reference->stream])
            *reference->address = build_offset(&b, *reference->address, offsets[reference->stream]);
    }
}

static void claim_loop(const struct claimer *all, struct op *loop)
{
    struct claim c = {.p = all->p};
    struct extent extents[MOST_STREAMS];
    add_references(all, &c, loop);
    extents_measure(c.p, loop, &c.references, extents);
    struct builder b = build_before(c.p, loop);
    for (unsigned i = 0; i < c.count; i++) {
        unsigned width = c.streams[i].element ? ir_bytes(c.p, c.streams[i].element) : 0;
        build_runtime(&b, "adcc_claim_note",
                      VALUES(build_tape(&b), extents[i].low, extents[i].high, extents[i].work,
                             build_size(&b, width), build_size(&b, c.streams[i].use)));
    }
    build_runtime(&b, "adcc_claim_streams", VALUES(build_tape(&b)));
    redirect(&c, loop);
    b = build_after(c.p, loop);
    build_runtime(&b, "adcc_claim_release", VALUES(build_tape(&b)));
}

static void claim_range(struct program *p, struct op *first, struct op *last, struct value *low,
                        struct value *high)
{
    struct builder before = build_before(p, first), after = build_after(p, last);
    build_runtime(&before, "adcc_claim_range", VALUES(build_tape(&before), low, high));
    build_runtime(&after, "adcc_claim_release", VALUES(build_tape(&after)));
}

static void claim_addition(struct program *p, struct op *op, bool frequent)
{
    struct op *first = adds_bytes(op) ? op->in.at[0]->def->in.at[0]->def : op;
    struct builder b = build_before(p, first);
    op->atomic = frequent && plain_element(p, op) && op->in.at[1]->type == p->ptr;
    if (op->atomic) {
        build_runtime(&b, "adcc_claim_atomic", VALUES(build_tape(&b)));
        return;
    }
    struct extent extent = extent_at(&b, op->in.at[1], bytes_of(p, op));
    claim_range(p, first, op, extent.low, extent.high);
}

/* A rule that is written by hand may add to whatever it can reach. */
static bool adds_unseen(const struct op *op)
{
    static const char own[] = "adcc_team_";
    return is_call(op) && !op->callee &&
           !(op->target && strncmp(llvm_name(op->target), own, strlen(own)) == 0);
}

static bool has_loaded_index(const struct value *value, const struct region *body, unsigned depth)
{
    const struct op *op = value->def;
    if (!op || !depth || !ir_inside(value, body) || !ir_is_pure(op))
        return op && op->code == LLVMLoad && ir_inside(value, body) && llvm_is_integer(value->type);
    EACH(i, op->in)
        if (has_loaded_index(op->in.at[i], body, depth - 1))
            return true;
    return false;
}

/* Every strip of such a loop would reach the whole array, and merge a copy of it. */
static bool scatters(const struct claimer *c, const struct op *loop)
{
    enum { LOOK_DEPTH = 4 };
    WALK(op, loop->arm[0])
        if (map_get(&c->shared, op) &&
            has_loaded_index(op->in.at[1], loop->arm[0]->twin, LOOK_DEPTH))
            return true;
    return false;
}

struct contents {
    bool calls, loops, shared;
};

static struct contents contents_of(const struct claimer *c, const struct region *region)
{
    struct contents found = {0};
    WALK(op, region) {
        found.calls |= is_call(op);
        found.loops |= op->code == OP_LOOP;
        found.shared |= map_get(&c->shared, op) != NULL;
    }
    return found;
}

static void claim_region(struct claimer *c, struct region *region, bool frequent);

/* An uncounted loop around others hands out chunks, which lie far apart. */
static void visit_loop(struct claimer *c, struct op *loop)
{
    struct contents inside = contents_of(c, loop->arm[0]);
    bool counted = loop->arm[0]->twin->owner->counted;
    if (inside.calls || (!counted && inside.loops)) {
        claim_region(c, loop->arm[0], !inside.loops);
    } else if (inside.shared) {
        if (counted && !scatters(c, loop))
            strips_cut(c->p, loop, inside.loops ? 1 : LEAST_STRIP);
        claim_loop(c, loop);
    }
}

static void claim_region(struct claimer *c, struct region *region, bool frequent)
{
    EACH_OP(op, region) {
        struct builder b = build_before(c->p, op);
        if (op->code == OP_LOOP)
            visit_loop(c, op);
        for (unsigned i = 0; op->code == OP_IF && i < 2; i++)
            claim_region(c, op->arm[i], frequent);
        if (map_get(&c->shared, op))
            claim_addition(c->p, op, frequent);
        else if (adds_unseen(op))
            claim_range(c->p, op, op, build_size(&b, 0), build_size(&b, INT64_MAX));
    }
}

void parallel_claim_adjoints(struct program *p)
{
    struct claimer c = {.p = p};
    struct map called = {0};
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (op->callee && !op->forks)
                map_add(p->arena, &called, op->callee);
    EACH(i, p->functions) {
        struct function *f = p->functions.at[i];
        if (!f->threaded || !f->forward)
            continue;
        find_shared(&c, f->body);
        claim_region(&c, f->body, map_get(&called, f) && !contents_of(&c, f->body).loops);
    }
}
