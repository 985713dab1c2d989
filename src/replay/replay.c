/* Indices and addresses are computed again. Any other value that is needed is written where it is
 * defined, and read at the same place in the replay. */
#include "replay/replay.h"

#include "ir/build.h"
#include "ir/simplify.h"

struct replayer {
    struct program *p;
    struct replays replays;
    struct builder b;
    struct map needed;
    struct map copies;            /* a value -> the replay's */
    struct value *writes, *reads; /* the stream, in the function and in its replay */
};

static bool is_recomputed(const struct op *op)
{
    if (!op || op->linear || !ir_is_pure(op) || op->code == LLVMCall || op->code == LLVMFreeze ||
        llvm_is_float(op->out.at[0]->type))
        return false;
    EACH(i, op->in)
        if (llvm_is_float(op->in.at[i]->type))
            return false;
    return true;
}

static void need(struct replayer *r, struct value *value)
{
    if (value->constant || value->linear || !map_add(r->p->arena, &r->needed, value) ||
        !is_recomputed(value->def))
        return;
    EACH(i, value->def->in)
        need(r, value->def->in.at[i]);
}

static bool calls_derivative(const struct op *op)
{
    return op->callee && op->callee->active;
}

/* Whether the region has linear work. Loops and branches without any are left out of the replay. */
static bool find_needed(struct replayer *r, const struct region *region)
{
    bool any = false;
    EACH_OP(op, region) {
        bool linear = op->linear;
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            linear |= find_needed(r, op->arm[i]);
        EACH(i, op->out)
            linear |= op->out.at[i]->linear;
        if (!linear)
            continue;
        any = map_add(r->p->arena, &r->needed, op);
        if (op->code == OP_LOOP)
            need(r, op->arm[0]->yields.at[0]);
        for (unsigned i = 0; !calls_derivative(op) && i < (op->arm[0] ? 1 : op->in.count); i++)
            need(r, op->in.at[i]);
    }
    return any;
}

static struct value *copy_of(struct replayer *r, struct value *value)
{
    return value->constant ? value : map_get(&r->copies, value);
}

static void set_copy(struct replayer *r, const struct value *value, struct value *copy)
{
    map_put(r->p->arena, &r->copies, value, copy);
}

static void record(struct replayer *r, const value_list *values, unsigned from,
                   struct builder forward)
{
    for (unsigned i = from; i < values->count; i++) {
        struct value *value = values->at[i],
                     *bytes = build_size(&r->b, ir_bytes(r->p, value->type));
        if (!map_get(&r->needed, value))
            continue;
        build_store(&forward, value,
                    build_runtime(&forward, "adcc_stream_write",
                                  VALUES(build_tape(&forward), r->writes, bytes)),
                    1);
        set_copy(r, value,
                 build_load(&r->b, value->type,
                            build_runtime(&r->b, "adcc_stream_read", VALUES(r->reads, bytes)), 1));
    }
}

static void replay_region(struct replayer *r, struct region *region, struct region *into);

static void replay_if(struct replayer *r, const struct op *op)
{
    struct op *branch = build_if(&r->b, copy_of(r, op->in.at[0]));
    for (unsigned i = 0; i < 2; i++)
        replay_region(r, op->arm[i], branch->arm[i]);
    EACH(i, op->out)
        if (op->out.at[i]->linear)
            set_copy(r, op->out.at[i],
                     build_merge(&r->b, branch, copy_of(r, op->arm[0]->yields.at[i]),
                                 copy_of(r, op->arm[1]->yields.at[i])));
}

static void replay_loop(struct replayer *r, const struct op *op)
{
    struct region *body = op->arm[0];
    struct op *loop = build_loop(&r->b, op->counted ? copy_of(r, op->in.at[0]) : NULL);
    set_copy(r, body->params.at[0], loop->arm[0]->params.at[0]);
    EACH(i, body->params)
        if (body->params.at[i]->linear) {
            set_copy(r, body->params.at[i],
                     build_carry(&r->b, loop, copy_of(r, op->in.at[i]), true));
            set_copy(r, op->out.at[i], LAST(loop->out));
        }
    replay_region(r, body, loop->arm[0]);
    EACH(i, body->params)
        if (!i || body->params.at[i]->linear)
            loop->arm[0]->yields.at[copy_of(r, body->params.at[i])->position] =
                copy_of(r, body->yields.at[i]);
}

static void replay_call(struct replayer *r, struct op *op)
{
    struct op *call = build_op(&r->b, LLVMCall, NULL, 0);
    call->callee = r->replays.of[op->callee->id];
    EACH(i, op->in)
        if (op->callee->body->params.at[i]->linear)
            PUSH(r->p->arena, call->in, copy_of(r, op->in.at[i]));
    EACH(i, op->out)
        if (op->out.at[i]->linear)
            set_copy(r, op->out.at[i], ir_result(r->p, call, op->out.at[i]->type, true));
    PUSH(r->p->arena, call->in, r->reads);
    PUSH(r->p->arena, op->in, r->writes);
}

static void repeat(struct replayer *r, const struct op *op)
{
    struct op *copy = build_clone(&r->b, op);
    EACH(i, op->in)
        copy->in.at[i] = copy_of(r, op->in.at[i]);
    EACH(i, op->out)
        set_copy(r, op->out.at[i], copy->out.at[i]);
}

static void replay_op(struct replayer *r, struct op *op)
{
    if (op->code == OP_IF)
        replay_if(r, op);
    else if (op->code == OP_LOOP)
        replay_loop(r, op);
    else if (calls_derivative(op))
        replay_call(r, op);
    else
        repeat(r, op);
}

static void replay_region(struct replayer *r, struct region *region, struct region *into)
{
    struct builder start = build_at_start(r->p, region);
    struct op *first = region->first;
    r->b = build_at_end(&r->b, into);
    record(r, &region->params, ir_is_loop_body(region), start);
    for (struct op *op = first, *next; op; op = next) {
        next = op->next;
        if (is_recomputed(op) && map_get(&r->needed, op->out.at[0])) {
            repeat(r, op);
            continue;
        }
        if (map_get(&r->needed, op))
            replay_op(r, op);
        r->b = build_at_end(&r->b, into);
        record(r, &op->out, 0, build_after(r->p, op));
    }
}

/* The tape holds addresses in the shadows that it was made with. */
static void check_shadow(struct replayer *r, struct value *recorded, struct value *given)
{
    struct builder *b = &r->b;
    struct value *moved = build_compare(b, LLVMIntNE, recorded, given);
    LLVMTypeRef bits = LLVMIntTypeInContext(r->p->context, llvm_lanes(moved->type));
    build_stop(
        b,
        build_compare(b, LLVMIntNE, build_cast(b, LLVMBitCast, moved, bits), build_zero(b, bits)),
        "'__enzyme_fwdsplit' must be given the shadows that '__enzyme_augmentfwd' was");
}

/* Parameters from `shadows` on are the replay's too, be they linear or not. */
static void replay_function(struct replayer *r, struct function *f, unsigned shadows)
{
    struct region *body = f->body, *into = r->replays.of[f->id]->body;
    unsigned first_yield = f->id ? body->yields.count - f->linear_yields : 0;
    value_list mirrors = {0};
    r->writes = LAST(body->params);
    for (unsigned i = 0; i + 1 < body->params.count; i++) {
        struct value *param = body->params.at[i];
        if (param->linear) {
            set_copy(r, param, ir_param(r->p, into, param->type, true));
        } else if (i >= shadows) {
            need(r, param);
            PUSH(r->p->arena, mirrors, ir_param(r->p, into, param->type, false));
        }
    }
    r->reads = ir_param(r->p, into, r->p->ptr, false);
    for (unsigned i = first_yield; i < body->yields.count; i++)
        need(r, body->yields.at[i]);
    find_needed(r, body);
    replay_region(r, body, into);
    for (unsigned i = first_yield; i < body->yields.count; i++)
        PUSH(r->p->arena, into->yields, copy_of(r, body->yields.at[i]));
    r->b = build_at_end(&r->b, into);
    EACH(i, mirrors)
        check_shadow(r, copy_of(r, body->params.at[shadows + i]), mirrors.at[i]);
}

static bool can_replay(const struct op *op)
{
    if (op->code == LLVMCall)
        return !op->forks && (!op->linear || calls_derivative(op) || (op->opaque && op->target));
    return op->code != OP_UNDO;
}

const char *replays_obstacle(struct program *p)
{
    if (p->spaces)
        return "'__enzyme_fwdsplit' is not supported for collected objects or devices";
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (p->functions.at[i]->active && !can_replay(op))
                return arena_printf(p->arena, "'__enzyme_fwdsplit' is not supported for %s",
                                    diag_operation(p->arena, op->source));
    return NULL;
}

struct replays replays_build(struct program *p, struct boundary boundary, unsigned primal_params)
{
    unsigned count = p->functions.count;
    struct replayer r = {
        .p = p, .replays = {NEW_ARRAY(p->arena, struct function *, count), count}, .b = {.p = p}};
    for (unsigned i = 0; i < count; i++) {
        struct function *f = p->functions.at[i];
        if (!f->active)
            continue;
        r.replays.of[i] = ir_function(p, arena_printf(p->arena, "%s.replay", f->name), f->source);
        r.replays.of[i]->forward = f;
        ir_param(p, f->body, p->ptr, false);
    }
    p->functions.count = count;
    for (unsigned i = 0; i < count; i++)
        if (r.replays.of[i])
            replay_function(&r, p->functions.at[i], i ? UINT32_MAX : primal_params);
    if (boundary.uses_table) {
        struct builder start = build_at_start(p, r.replays.of[0]->body),
                       end = build_at_end(&start, start.region);
        build_runtime(&start, "adcc_table_prime", VALUES(build_tape(&start)));
        build_runtime(&end, "adcc_table_commit", VALUES(build_tape(&end), build_size(&end, 1)));
    }
    return r.replays;
}

struct function *replays_join(struct program *p, struct replays replays)
{
    for (unsigned i = 0; i < replays.count; i++) {
        struct function *f = replays.of[i];
        if (!f)
            continue;
        f->id = p->functions.count;
        f->active = true;
        PUSH(p->arena, p->functions, f);
        ir_simplify(p, f);
    }
    return replays.of[0];
}
