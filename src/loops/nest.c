#include "loops/nest.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "analysis/tbaa.h"

#include <stdlib.h>

static void number(struct nest *n, const struct region *region)
{
    EACH_OP(op, region) {
        n->times.at[op->id].first = ++n->now;
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            number(n, op->arm[i]);
        n->times.at[op->id].last = n->now;
    }
}

static void file_access(struct nest *n, struct op *op, const struct object *object)
{
    if (!object)
        return;
    if (!map_get(&n->accesses, object))
        map_put(&n->arena, &n->accesses, object, NEW(&n->arena, op_list));
    op_list *list = map_get(&n->accesses, object);
    PUSH(&n->arena, *list, op);
}

/* A library call is filed under each object that it is given. */
static void file_op(struct nest *n, struct op *op)
{
    file_access(n, op, op->access.object);
    if (op->source_access.object != op->access.object)
        file_access(n, op, op->source_access.object);
    EACH(i, op->arguments)
        file_access(n, op, op->arguments.at[i]);
}

void nest_survey(struct nest *n, struct function *function)
{
    n->function = function;
    n->g = (struct algebra){.p = n->p, .arena = &n->arena};
    n->accesses = n->loaded = (struct map){0};
    while (n->times.count < n->p->op_count)
        PUSH(&n->arena, n->times, {0});
    n->began = n->now;
    number(n, function->body);
    for (unsigned i = 0; !function->id && i < n->p->functions.count; i++)
        WALK(op, n->p->functions.at[i]->body)
            file_op(n, op);
}

struct span nest_span(const struct nest *n, const struct op *op)
{
    if (!op || op->id >= n->times.count || n->times.at[op->id].first <= n->began)
        return (struct span){0};
    struct span span = n->times.at[op->id];
    return (struct span){span.first - n->began, span.last - n->began};
}

bool nest_owns(const struct object *object)
{
    return !object->reach && !object->dynamic && !object->transient && !object->globals.count;
}

bool nest_is_ordered(const struct op *access)
{
    return access->verbatim && (LLVMGetVolatile(access->source) || LLVMGetOrdering(access->source));
}

bool nest_in_scope(const struct nest *n, const struct poly *x, const struct op *before)
{
    for (unsigned i = 0; x && i < x->count; i++)
        for (unsigned j = 0; j < POLY_DEGREE && x->terms[i].atoms[j]; j++) {
            const struct value *atom = x->terms[i].atoms[j];
            if (atom->region &&
                (!ir_within(before->region, atom->region) ||
                 (atom->def && nest_span(n, atom->def).last >= nest_span(n, before).first)))
                return false;
        }
    return x;
}

static unsigned effects_of(const struct op *op)
{
    switch (op->code) {
    case LLVMLoad:
        return ir_has_effect(op) ? EFFECT_UNKNOWN : EFFECT_READ;
    case LLVMStore:
        return nest_is_ordered(op) ? EFFECT_UNKNOWN : EFFECT_WRITE;
    case OP_ZERO:
    case OP_COPY:
        return EFFECT_WRITE;
    case OP_DRAIN:
        return EFFECT_READ | EFFECT_WRITE;
    case OP_ACCUMULATE:
        return EFFECT_ADD;
    case LLVMCall:
        if (op->pure || op->callee || call_is(op, MODEL_ALLOCATE) || ir_marks_stack(op))
            return 0;
        return op->access.object ? EFFECT_WRITE : EFFECT_UNKNOWN;
    case OP_IF:
    case OP_LOOP:
    case OP_KEEP:
    case OP_ABANDON:
    case OP_RESERVE:
    case LLVMAlloca:
        return 0;
    default:
        return ir_is_pure(op) ? 0 : EFFECT_UNKNOWN;
    }
}

static void collect(struct nest *n, const struct op *op, touch_list *touches, struct map *called)
{
    unsigned effects = effects_of(op);
    n->budget--;
    if (effects)
        PUSH(&n->arena, *touches,
             {op, op->access, op->access.plane ? effects : EFFECT_UNKNOWN, false,
              effects == EFFECT_READ && llvm_is_pointer(op->out.at[0]->type)});
    if (op->source_access.plane)
        PUSH(&n->arena, *touches,
             {op, op->source_access, op->code == OP_DRAIN ? EFFECT_ADD : EFFECT_READ, true, false});
    for (unsigned i = 0; i < 2 && op->arm[i]; i++)
        EACH_OP(inner, op->arm[i])
            collect(n, inner, touches, called);
    if (op->code == LLVMCall && op->callee && map_add(&n->arena, called, op->callee))
        EACH_OP(inner, op->callee->body)
            collect(n, inner, touches, called);
}

void nest_touches(struct nest *n, const struct op *op, touch_list *touches)
{
    struct map called = {0};
    collect(n, op, touches, &called);
}

bool touches_may_overlap(const struct touch *x, const struct touch *y)
{
    struct access a = x->access, b = y->access;
    if ((x->effects | y->effects) & EFFECT_UNKNOWN)
        return true;
    if (a.plane == PLANE_TAPE || b.plane == PLANE_TAPE)
        return a.plane == b.plane;
    return a.object->group == b.object->group &&
           (a.plane == b.plane || a.plane == PLANE_EITHER || b.plane == PLANE_EITHER);
}

bool touch_may_clobber(const struct touch *write, const struct touch *read)
{
    if (write->effects & EFFECT_UNKNOWN)
        return read->access.object->reach || read->access.object->globals.count ||
               write->op->arguments.count;
    const void *written = tbaa_type(write->op), *wanted = tbaa_type(read->op);
    return write->access.object->group == read->access.object->group &&
           (write->op->code != LLVMStore || !written || !wanted || written == wanted);
}

bool loop_may_clobber(struct nest *n, struct loop_writes *known, const struct op *loop,
                      op_list loads)
{
    touch_list *touches = map_get(&known->by_loop, loop);
    if (!touches) {
        map_put(&n->arena, &known->by_loop, loop, touches = NEW(&n->arena, touch_list));
        nest_touches(n, loop, touches);
    }
    for (unsigned i = 0; i < touches->count && --n->budget >= 0; i++) {
        const struct touch *write = &touches->at[i];
        if (write->effects & EFFECT_UNKNOWN)
            return true;
        if (write->effects == EFFECT_READ || write->access.plane == PLANE_TAPE)
            continue;
        n->budget -= loads.count;
        EACH(j, loads) {
            struct touch read = {.op = loads.at[j], .access = loads.at[j]->access};
            if (touches_may_overlap(write, &read) && touch_may_clobber(write, &read))
                return true;
        }
    }
    return n->budget < 0;
}

static struct map *count_loaded(struct nest *n, const struct region *region)
{
    struct map *by_base = NEW(&n->arena, struct map);
    EACH_OP(op, region) {
        if (op->code != LLVMLoad)
            continue;
        uint64_t *bytes = map_get(by_base, ir_base(op->in.at[0]));
        if (!bytes)
            map_put(&n->arena, by_base, ir_base(op->in.at[0]), bytes = NEW(&n->arena, uint64_t));
        *bytes += ir_bytes(n->p, op->out.at[0]->type);
    }
    return by_base;
}

bool nest_is_unrolled(struct nest *n, const struct op *load, int64_t step)
{
    struct map *by_base = map_get(&n->loaded, load->region);
    if (!by_base)
        map_put(&n->arena, &n->loaded, load->region, by_base = count_loaded(n, load->region));
    const uint64_t *bytes = map_get(by_base, ir_base(load->in.at[0]));
    return bytes && *bytes > (uint64_t)llabs(step) / 2;
}

struct op *nest_loop_around(const struct op *op)
{
    const struct region *region = op->region;
    while (region->owner && !ir_is_loop_body(region))
        region = ir_parent(region);
    return region->owner;
}

bool nest_may_leave(struct nest *n, const struct op *loop)
{
    WALK(op, loop->arm[0])
        if (op->code == OP_ABANDON || op->callee || --n->budget < 0)
            return true;
    return false;
}

bool nest_afford(struct nest *n, const struct region *region)
{
    WALK(op, region)
        if (--n->budget < 0)
            break;
    return n->budget >= 0;
}

bool nest_has_room(const struct nest *n, unsigned operations)
{
    enum { SMALL_PROGRAM = 20000 };
    return n->p->op_count - n->first_count <
           operations + (uint64_t)operations * n->first_count / SMALL_PROGRAM;
}

void nest_remark(struct nest *n, struct region *body, const char *text)
{
    PUSH(n->p->arena, n->p->remarks, {body->owner->source, text});
}

bool has_inner_loop(const struct region *body)
{
    WALK(op, body)
        if (op->code == OP_LOOP)
            return true;
    return false;
}

const struct poly *allocation_bytes(struct nest *n, const struct op *allocation)
{
    const struct poly *bytes = poly_number(&n->g, 1);
    EACH(i, allocation->in)
        if (allocation->code == LLVMAlloca || model_argument(call_model(allocation), i) == 'n')
            bytes = poly_multiply(&n->g, bytes, poly_of(&n->g, allocation->in.at[i]));
    return bytes;
}

struct value *allocation_size(struct builder *b, const struct op *allocation)
{
    return allocation->code == LLVMAlloca ? allocation->in.at[0] : call_size(b, allocation);
}

static bool adds_to(const struct op *op, unsigned operand)
{
    if (ir_calls(op, "llvm.umax."))
        return true;
    if (op->code == LLVMCall)
        return operand == 2 && (ir_calls(op, "llvm.fmuladd.") || ir_calls(op, "llvm.fma."));
    return op->code == LLVMFAdd || (op->code == LLVMFSub && !operand);
}

static bool follow_sum(struct nest *n, const struct region *region, struct map *sum);

/* The sum goes through every way of an `if` on which it matters, and round a loop in one place. */
static bool follow_structure(struct nest *n, const struct op *op, struct map *sum)
{
    const struct region *first = op->arm[0];
    if (map_get(sum, op->in.at[0]))
        return false;
    for (unsigned i = 1; i < op->in.count; i++)
        if (map_get(sum, op->in.at[i]))
            map_add(&n->arena, sum, first->params.at[i]);
    if (!follow_sum(n, first, sum) || (op->arm[1] && !follow_sum(n, op->arm[1], sum)))
        return false;
    EACH(i, op->out) {
        bool yields = map_get(sum, first->yields.at[i]);
        const struct value *other = op->arm[1] ? op->arm[1]->yields.at[i] : first->params.at[i];
        bool partly =
            op->arm[1] && (ir_is_undefined(other) || ir_is_undefined(first->yields.at[i]));
        if (!partly && yields != (map_get(sum, other) != NULL))
            return false;
        if (yields || map_get(sum, other))
            map_add(&n->arena, sum, op->out.at[i]);
    }
    return true;
}

static bool follow_sum(struct nest *n, const struct region *region, struct map *sum)
{
    EACH_OP(op, region) {
        n->budget--;
        if (op->arm[0] && !follow_structure(n, op, sum))
            return false;
        unsigned count = 0, last = 0;
        for (unsigned i = 0; !op->arm[0] && i < op->in.count; i++)
            if (map_get(sum, op->in.at[i])) {
                count++;
                last = i;
            }
        if (count && !(op->code == LLVMSelect ? count == 2 : count == 1 && adds_to(op, last)))
            return false;
        if (count)
            map_add(&n->arena, sum, op->out.at[0]);
    }
    return n->budget >= 0;
}

bool is_sum(struct nest *n, const struct op *loop, unsigned position, struct map *sum)
{
    const struct region *body = loop->arm[0];
    map_add(&n->arena, sum, body->params.at[position]);
    const struct value *param = body->params.at[position];
    if ((param->linear && !llvm_is_float(param->type)) || !follow_sum(n, body, sum))
        return false;
    EACH(i, body->yields)
        if ((map_get(sum, body->yields.at[i]) != NULL) != (i == position))
            return false;
    return true;
}
