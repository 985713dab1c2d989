/* The inspector repeats integer arithmetic, and loads of what the nest does not write. It leaves
 * out floats, which may round differently the second time. Where addresses move linearly with a
 * loop, it runs only the first and the last iteration. */
#include "vector/extents.h"

#include "analysis/tbaa.h"

static bool any_in(const struct map *set, const value_list *values)
{
    EACH(i, *values)
        if (map_get(set, values->at[i]))
            return true;
    return false;
}

/* Whether the set has what decides if, or how often, the arms run. */
static bool controls(const struct map *set, const struct op *op)
{
    return map_get(set, op->in.at[0]) ||
           (op->code == OP_LOOP && map_get(set, op->arm[0]->yields.at[0]));
}

static bool depends(const struct map *set, const struct op *op, unsigned result)
{
    if (!op->arm[0])
        return any_in(set, &op->in);
    return controls(set, op) || map_get(set, op->arm[0]->yields.at[result]) ||
           map_get(set, op->arm[1] ? op->arm[1]->yields.at[result] : op->in.at[result]);
}

/* Adds to the set whatever the region computes from it. */
static void spread(struct nest *n, struct map *set, const struct region *region)
{
    for (bool changed = true; changed;) {
        changed = false;
        WALK(op, region)
            EACH(i, op->out) {
                n->budget--;
                if (!depends(set, op, i))
                    continue;
                changed |= map_add(&n->arena, set, op->out.at[i]);
                if (op->code == OP_LOOP)
                    changed |= map_add(&n->arena, set, op->arm[0]->params.at[i]);
            }
    }
}

static bool is_rewritten(const struct op *load, touch_list touches)
{
    struct touch read = {.op = load, .access = load->access, .effects = EFFECT_READ};
    EACH(i, touches) {
        const struct op *write = touches.at[i].op;
        const void *type = write->code == LLVMStore ? tbaa_type(write) : NULL;
        if (touches.at[i].effects != EFFECT_READ && touches_may_overlap(&read, &touches.at[i]) &&
            (!type || !tbaa_type(load) || type == tbaa_type(load)))
            return true;
    }
    return false;
}

static bool can_repeat(const struct op *op, touch_list touches)
{
    if (op->code == LLVMLoad)
        return op->access.plane == PLANE_PRIMAL && !is_rewritten(op, touches);
    return op->arm[0] || (ir_is_pure(op) && op->code != LLVMFreeze);
}

struct inspector inspector_start(struct nest *n, struct op *loop, touch_list touches)
{
    struct inspector in = {.n = n, .loop = loop};
    struct region *body = loop->arm[0];
    EACH(i, body->params)
        if (llvm_is_float(body->params.at[i]->type))
            map_add(&n->arena, &in.unknown, body->params.at[i]);
    WALK(op, body)
        EACH(i, op->out)
            if (llvm_is_float(op->out.at[i]->type) || op->out.at[i]->linear ||
                !can_repeat(op, touches)) {
                map_add(&n->arena, &in.unknown, op->out.at[i]);
                if (op->code == OP_LOOP)
                    map_add(&n->arena, &in.unknown, op->arm[0]->params.at[i]);
            }
    for (bool changed = true; changed;) {
        changed = false;
        spread(n, &in.unknown, body);
        EACH(i, loop->out)
            changed |= depends(&in.unknown, loop, i) &&
                       map_add(&n->arena, &in.unknown, body->params.at[i]);
    }
    return in;
}

/* Whether the set decides if the operation runs, within one run of `scope`. */
static bool is_controlled(const struct map *set, const struct op *op, const struct region *scope)
{
    for (const struct region *r = op->region; r != scope; r = ir_parent(r))
        if (controls(set, r->owner))
            return true;
    return false;
}

bool inspector_foresees(const struct inspector *in, const struct op *op,
                        const struct value *address)
{
    return !map_get(&in->unknown, address) && !is_controlled(&in->unknown, op, in->loop->region);
}

static bool is_linear_in(struct nest *n, struct value *address, const struct value *counter,
                         const struct map *moving)
{
    const struct poly *x = poly_of(&n->g, address);
    for (unsigned i = 0; i < x->count; i++)
        for (unsigned j = 0; j < POLY_DEGREE && x->terms[i].atoms[j]; j++)
            if (x->terms[i].atoms[j] != counter && map_get(moving, x->terms[i].atoms[j]))
                return false;
    return poly_slope(&n->g, x, counter);
}

static bool ends_suffice(struct inspector *in, const struct op *loop)
{
    const struct region *body = loop->arm[0];
    struct map moving = {0};
    for (unsigned i = 1; i < body->params.count; i++)
        if (!map_get(&in->unknown, body->params.at[i]))
            return false;
    map_add(&in->n->arena, &moving, body->params.at[0]);
    spread(in->n, &moving, body);
    WALK(op, body) {
        const struct probe *probe = map_get(&in->probes, op);
        if (probe && (is_controlled(&moving, op, body) ||
                      !is_linear_in(in->n, probe->address, body->params.at[0], &moving)))
            return false;
    }
    return loop->counted;
}

/* The inspector as it is being built. Its state is the starts, the ends and the bytes touched. */
struct walk {
    struct inspector *in;
    struct copier copier;
    unsigned state_count;
};

struct state {
    struct value *at[2 * MOST_EXTENTS + 1];
};

static void define(struct walk *w, const struct value *value, struct value *copy)
{
    map_put(w->copier.p->arena, &w->copier.copies, value, copy);
}

static void note_probe(struct walk *w, struct builder *b, const struct probe *probe,
                       struct state *state)
{
    struct value **start = &state->at[1 + 2 * probe->extent], **end = start + 1;
    struct value *address = build_reinterpret(b, copied(&w->copier, probe->address), b->p->i64),
                 *bytes = build_size(b, probe->bytes);
    *start = build_intrinsic(b, "llvm.umin", VALUES(*start, address));
    *end = build_intrinsic(b, "llvm.umax", VALUES(*end, build_binary(b, LLVMAdd, address, bytes)));
    if (probe->counts)
        state->at[0] = build_binary(b, LLVMAdd, state->at[0], bytes);
}

static struct state inspect_region(struct walk *w, const struct region *from, struct region *to,
                                   struct state state);

static void inspect_if(struct walk *w, struct builder *b, const struct op *op, struct state *state)
{
    struct op *branch = build_if(b, copied(&w->copier, op->in.at[0]));
    struct state first = inspect_region(w, op->arm[0], branch->arm[0], *state);
    struct state second = inspect_region(w, op->arm[1], branch->arm[1], *state);
    for (unsigned i = 0; i < w->state_count; i++)
        state->at[i] = build_merge(b, branch, first.at[i], second.at[i]);
    EACH(i, op->out)
        if (!map_get(&w->in->unknown, op->out.at[i]))
            define(w, op->out.at[i],
                   build_merge(b, branch, copied(&w->copier, op->arm[0]->yields.at[i]),
                               copied(&w->copier, op->arm[1]->yields.at[i])));
}

/* Runs the body with the state carried round it, after what the loop already carries. */
static void inspect_body(struct walk *w, struct builder *b, const struct region *from,
                         struct op *loop, struct state *state)
{
    unsigned first = loop->out.count;
    for (unsigned i = 0; i < w->state_count; i++)
        state->at[i] = build_carry(b, loop, state->at[i], false);
    *state = inspect_region(w, from, loop->arm[0], *state);
    for (unsigned i = 0; i < w->state_count; i++) {
        loop->arm[0]->yields.at[first + i] = state->at[i];
        state->at[i] = loop->out.at[first + i];
    }
}

static void inspect_ends(struct walk *w, struct builder *b, const struct op *op,
                         struct state *state)
{
    struct value *count = copied(&w->copier, op->in.at[0]), *one = build_size(b, 1);
    struct value *last = build_binary(b, LLVMSub, count, one), *earlier = state->at[0];
    struct op *loop = build_loop(b, build_size(b, 2));
    struct builder inside = build_at_end(b, loop->arm[0]);
    define(w, op->arm[0]->params.at[0],
           build_binary(&inside, LLVMMul, loop->arm[0]->params.at[0], last));
    define(w, op->out.at[0], count);
    state->at[0] = build_size(b, 0);
    inspect_body(w, b, op->arm[0], loop, state);
    struct value *each = build_binary(b, LLVMLShr, state->at[0], one);
    state->at[0] = build_binary(b, LLVMAdd, earlier, build_binary(b, LLVMMul, each, count));
}

static void inspect_loop(struct walk *w, struct builder *b, const struct op *op,
                         struct state *state)
{
    const struct region *from = op->arm[0];
    struct op *loop = build_loop(b, op->counted ? copied(&w->copier, op->in.at[0]) : NULL);
    value_list yields = {0};
    EACH(i, op->in) {
        if (map_get(&w->in->unknown, from->params.at[i]))
            continue;
        if (i)
            build_carry(b, loop, copied(&w->copier, op->in.at[i]), false);
        define(w, from->params.at[i], LAST(loop->arm[0]->params));
        define(w, op->out.at[i], LAST(loop->out));
        PUSH(b->p->arena, yields, from->yields.at[i]);
    }
    inspect_body(w, b, from, loop, state);
    EACH(i, yields)
        loop->arm[0]->yields.at[i] = copied(&w->copier, yields.at[i]);
}

static void inspect(struct walk *w, struct builder *b, const struct op *op, struct state *state)
{
    const struct probe *probe = map_get(&w->in->probes, op);
    if (probe)
        note_probe(w, b, probe, state);
    else if (op->arm[0] && controls(&w->in->unknown, op))
        return;
    else if (op->code == OP_IF)
        inspect_if(w, b, op, state);
    else if (op->code == OP_LOOP)
        (ends_suffice(w->in, op) ? inspect_ends : inspect_loop)(w, b, op, state);
    else if (op->out.count && !any_in(&w->in->unknown, &op->out))
        copy_op(&w->copier, b, op);
}

static struct state inspect_region(struct walk *w, const struct region *from, struct region *to,
                                   struct state state)
{
    struct builder b = {w->copier.p, to, NULL, NULL};
    EACH_OP(op, from)
        inspect(w, &b, op, &state);
    return state;
}

struct extents inspector_build(struct inspector *in, struct builder *b)
{
    struct walk w = {in, {.p = b->p}, 1 + 2 * in->extent_count};
    struct state state;
    for (unsigned i = 0; i < COUNT(state.at); i++)
        state.at[i] = build_size(b, i % 2 ? UINT64_MAX : 0);
    inspect(&w, b, in->loop, &state);
    struct extents found = {.touched = state.at[0]};
    for (unsigned i = 0; i < in->extent_count; i++) {
        found.start[i] = state.at[1 + 2 * i];
        found.end[i] = state.at[2 + 2 * i];
    }
    return found;
}
