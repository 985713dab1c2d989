#include "loops/state.h"

#include "analysis/calls.h"
#include "analysis/moves.h"

enum { MOST_BLOCKS = 32 };

bool state_is_local(const struct state *s, const struct object *object)
{
    const struct op *made = object->allocation;
    return made &&
           (made->region->function != s->n->function || ir_within(made->region, s->loop->arm[0]));
}

static bool allocates(const struct op *op)
{
    return op->access.plane == PLANE_PRIMAL &&
           (op->code == LLVMAlloca || call_is(op, MODEL_ALLOCATE));
}

/* Whether the same blocks of the object exist all through the loop. */
static bool is_settled(struct state *s, const struct object *object)
{
    const op_list *accesses = map_get(&s->n->accesses, object);
    struct span loop = nest_span(s->n, s->loop);
    EACH(i, *accesses) {
        const struct op *op = accesses->at[i];
        unsigned time = nest_span(s->n, op).first;
        if ((allocates(op) || call_is(op, MODEL_FREE)) &&
            (!time || (time > loop.first && time <= loop.last)))
            return false;
    }
    return !object->transient && !object->dynamic;
}

/* Each block of the object must be allocated once, before the loop, and outlast it. */
static bool add_blocks(struct state *s, struct object *object)
{
    const op_list *accesses = map_get(&s->n->accesses, object);
    unsigned start = nest_span(s->n, s->loop).first;
    EACH(i, *accesses) {
        struct op *op = accesses->at[i];
        if (call_is(op, MODEL_FREE) && nest_span(s->n, op).first < start)
            return false;
        if (!allocates(op))
            continue;
        if (op->catches || op->region->loop_depth || nest_span(s->n, op).first > start)
            return false;
        PUSH(&s->n->arena, s->blocks, {.allocation = op});
    }
    return nest_owns(object) && s->blocks.count <= MOST_BLOCKS;
}

/* A range of a shadow has adjoints among its pointers, and those must not be put back. */
static bool can_note(const struct op *op)
{
    bool ranged = (is_memory_copy(op) || is_memory_set(op)) && op->access.plane == PLANE_PRIMAL;
    return op->region->function->active && (ranged || (op->code == LLVMStore && !op->masked));
}

const char *state_find(struct state *s, touch_list touches)
{
    s->journaled = s->loop->region->loop_depth;
    EACH(i, touches) {
        const struct touch *touch = &touches.at[i];
        struct object *object = touch->access.object;
        if (touch->effects & EFFECT_UNKNOWN)
            return "it has effects that must not be repeated";
        if (touch->access.plane == PLANE_TAPE || state_is_local(s, object))
            continue;
        if (touch->effects == EFFECT_READ && !object->transient) {
            PUSH(&s->n->arena, s->reads, *touch);
            continue;
        }
        PUSH(&s->n->arena, s->writes, *touch);
        s->journaled |= touch->access.plane != PLANE_PRIMAL;
        if (!map_add(&s->n->arena, &s->objects, object))
            continue;
        if (!is_settled(s, object))
            return "its state is allocated anew, or does not last until the reverse sweep";
        s->journaled = s->journaled || !add_blocks(s, object);
    }
    s->journaled &= s->writes.count > 0;
    if (s->journaled && s->n->a->request->nested)
        return "its state is not its own, and it is differentiated again";
    for (unsigned i = 0; s->journaled && i < s->writes.count; i++) {
        if (!can_note(s->writes.at[i].op))
            return "it copies pointers in bulk, or a callee without a derivative writes its state";
        PUSH(&s->n->arena, s->reads, s->writes.at[i]);
        s->objects = (struct map){0};
        s->blocks.count = 0;
    }
    return stays_readable(s->n, s->loop, s->reads, &s->objects)
               ? NULL
               : "what it reads may be overwritten afterwards";
}

/* Brings an allocation out of the ifs around it; a block that was not allocated has no bytes. */
static void locate(struct state *s, struct state_block *block)
{
    struct builder b = build_after(s->n->p, block->allocation);
    struct value *null = build_zero(&b, b.p->ptr), *none = build_size(&b, 0);
    block->address = block->allocation->out.at[0];
    block->bytes = build_select(&b, build_compare(&b, LLVMIntEQ, block->address, null), none,
                                allocation_size(&b, block->allocation));
    block->address = export_or_zero(&b, block->address, b.region, s->loop->region);
    block->bytes = export_or_zero(&b, block->bytes, b.region, s->loop->region);
    block->allocation->access.object->kept = true;
}

void state_keep(struct state *s)
{
    struct builder b = build_before(s->n->p, s->loop);
    uint64_t carried = 0;
    EACH(i, s->loop->in)
        carried += ir_bytes(b.p, s->loop->in.at[i]->type);
    s->known_bytes = build_size(&b, carried);
    EACH(i, s->blocks) {
        locate(s, &s->blocks.at[i]);
        s->known_bytes = build_binary(&b, LLVMAdd, s->known_bytes, s->blocks.at[i].bytes);
    }
    keep_readable(s->reads);
    /* A journal ends by putting back the last state, where a log would expect the first. */
    for (unsigned i = 0; s->journaled && i < s->writes.count; i++)
        if (s->writes.at[i].access.object->logged)
            drop_undo_log(s->n, s->writes.at[i].access.object);
}

void state_open(struct state *s, struct builder *b)
{
    if (s->journaled)
        s->journal = build_runtime(b, "adcc_journal_open", VALUES(build_tape(b)));
}

void state_close(struct state *s, struct builder *b)
{
    if (s->journaled)
        build_runtime(b, "adcc_journal_close", VALUES(build_tape(b)));
}

static void copy_block(struct builder *b, const struct state_block *block, bool saving)
{
    struct access tape = {.plane = PLANE_TAPE}, primal = block->allocation->access;
    struct op *copy = build_segment(b, OP_COPY, saving ? block->snapshot : block->address,
                                    saving ? block->address : block->snapshot, block->bytes,
                                    (struct segment){0, 1, 1, NULL});
    copy->access = saving ? tape : primal;
    copy->source_access = saving ? primal : tape;
}

struct value *state_save(struct state *s, struct builder *b)
{
    EACH(i, s->blocks) {
        s->blocks.at[i].snapshot = build_reserve(b, s->blocks.at[i].bytes, 32);
        copy_block(b, &s->blocks.at[i], true);
    }
    if (!s->journaled)
        return s->known_bytes;
    s->moment = build_runtime(b, "adcc_journal_save", VALUES(build_tape(b), s->journal));
    return build_binary(b, LLVMAdd, s->known_bytes,
                        build_runtime(b, "adcc_journal_bytes", VALUES(s->journal)));
}

void state_restore(struct state *s, struct builder *b)
{
    EACH(i, s->blocks)
        copy_block(b, &s->blocks.at[i], false);
    if (s->journaled)
        build_runtime(b, "adcc_journal_restore", VALUES(s->journal, s->moment));
}

void state_preserve_around(struct state *s, struct op *reverse)
{
    if (!s->journaled)
        return;
    struct builder before = build_before(s->n->p, reverse), after = build_after(s->n->p, reverse);
    struct value *last =
        build_runtime(&before, "adcc_journal_save", VALUES(build_tape(&before), s->journal));
    build_runtime(&after, "adcc_journal_restore", VALUES(s->journal, last));
}

/* Whether the store is made in every iteration of a counted loop, at addresses `step` apart. */
static bool is_swept(struct state *s, const struct op *store, const struct op *steps, int64_t *step)
{
    struct algebra *g = &s->n->g;
    const struct op *loop = store->region->owner;
    if (!ir_is_loop_body(store->region) || loop == steps || !loop->counted)
        return false;
    const struct poly *address = poly_of(g, ir_address(store));
    return poly_is_number(poly_slope(g, address, loop_index(loop)), step) &&
           !poly_atom_inside(address, store->region, loop_index(loop)) &&
           !nest_may_leave(s->n, loop);
}

static void note(struct state *s, struct op *op, const struct op *steps)
{
    struct algebra *g = &s->n->g;
    struct builder b = build_before(g->p, op);
    struct value *start = op->code == LLVMStore ? ir_address(op) : op->in.at[0],
                 *count = build_size(&b, 1);
    struct value *bytes = op->code == LLVMStore ? build_size(&b, ir_bytes(g->p, op->in.at[0]->type))
                                                : build_resize(&b, op->in.at[2], g->p->i64, false);
    int64_t step = 0;
    if (op->code == LLVMStore && is_swept(s, op, steps, &step)) {
        struct op *loop = op->region->owner;
        const struct poly *first =
            poly_substitute(g, poly_of(g, start), loop_index(loop), poly_number(g, 0));
        b = build_before(g->p, loop);
        start = build_reinterpret(&b, poly_build(g, &b, first), g->p->ptr);
        count = loop->in.at[0];
    }
    build_runtime(&b, "adcc_journal_note",
                  VALUES(build_tape(&b), start, bytes, build_int(&b, g->p->i64, step), count));
}

void state_watch(struct state *s, struct op *copy)
{
    touch_list touches = {0};
    struct map written = {0};
    if (!s->journaled)
        return;
    EACH(i, s->writes)
        map_add(&s->n->arena, &written, s->writes.at[i].access.object);
    nest_touches(s->n, copy, &touches);
    EACH(i, touches)
        if (touches.at[i].effects == EFFECT_WRITE && touches.at[i].access.object &&
            map_get(&written, touches.at[i].access.object))
            note(s, (struct op *)touches.at[i].op, copy);
}
