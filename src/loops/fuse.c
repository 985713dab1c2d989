/* Reverses each iteration of a loop right after running it, so that its tape is never longer than
 * one iteration's. That needs iterations that share only sums, whose adjoints can be had before the
 * loop starts, and scratch memory that is private. What the reverse sweep would have done in
 * between must commute with the iterations' own accumulations. */
#include "loops/nest.h"

#include "analysis/calls.h"
#include "ir/simplify.h"
#include "reverse/plan.h"

#include <fnmatch.h>

struct fusion {
    struct nest *n;
    struct op *loop, *twin;
    struct copier early; /* values of the reverse sweep -> the same, computed before the loop */
    struct builder before;
};

static bool precedes(const struct fusion *f, const struct value *value)
{
    unsigned time = value->def ? nest_span(f->n, value->def).last : 0;
    return plan_in_scope(value, f->loop->region) &&
           (!value->def || (time && time < nest_span(f->n, f->loop).first));
}

/* NULL if the value cannot be had before the loop. What is built in vain is dead code. */
static struct value *early(struct fusion *f, struct value *value)
{
    struct value *known = map_get(&f->early.copies, value);
    const struct op *op = value->def;
    if (known || precedes(f, value))
        return known ? known : value;
    if (!op || --f->n->budget < 0)
        return NULL;
    if (op->code == OP_IF) {
        struct value *condition = early(f, op->in.at[0]);
        struct value *x = condition ? early(f, op->arm[0]->yields.at[value->position]) : NULL;
        struct value *y = x ? early(f, op->arm[1]->yields.at[value->position]) : NULL;
        known = y ? build_select(&f->before, condition, x, y) : NULL;
        map_put(f->n->p->arena, &f->early.copies, value, known);
        return known;
    }
    if (!ir_is_pure(op) || ir_may_trap(op))
        return NULL;
    EACH(i, op->in)
        if (!early(f, op->in.at[i]))
            return NULL;
    copy_op(&f->early, &f->before, op);
    return copied(&f->early, value);
}

static bool find_early(struct fusion *f, const value_list *values)
{
    EACH(i, *values) {
        struct value *value = values->at[i];
        if (value->region && !ir_inside(value, f->loop->arm[0]) &&
            !ir_inside(value, f->twin->arm[0]) && !early(f, value))
            return false;
    }
    return true;
}

static void use_early(struct fusion *f, value_list *values)
{
    EACH(i, *values)
        values->at[i] = copied(&f->early, values->at[i]);
}

static bool has_early_operands(struct fusion *f)
{
    WALK(op, f->twin->arm[0]) {
        bool found = find_early(f, &op->in);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            found = found && find_early(f, &op->arm[i]->yields);
        if (!found)
            return false;
    }
    return find_early(f, &f->twin->arm[0]->yields);
}

/* What runs after the loop and before its twin. */
static touch_list touches_between(struct fusion *f)
{
    touch_list touches = {0};
    const struct op *from = f->loop, *to = f->twin;
    while (from->region != to->region) {
        for (const struct op *op = from->next; op; op = op->next)
            nest_touches(f->n, op, &touches);
        for (const struct op *op = to->previous; op; op = op->previous)
            nest_touches(f->n, op, &touches);
        from = from->region->owner;
        to = to->region->owner;
    }
    for (const struct op *op = from->next; op != to; op = op->next)
        nest_touches(f->n, op, &touches);
    return touches;
}

/* A call of the primal's knows nothing of adjoints. */
static bool concerns_adjoints(const struct touch *touch)
{
    return touch->effects & EFFECT_UNKNOWN ? !touch->op->verbatim : touch->op->linear;
}

static const char *memory_objection(struct fusion *f)
{
    struct nest *n = f->n;
    touch_list own = {0};
    struct map checked = {0}, summed = {0};
    nest_touches(n, f->twin, &own);
    EACH(i, own) {
        struct object *object = own.at[i].access.object;
        if (own.at[i].effects & EFFECT_UNKNOWN)
            return "it calls a function with a rule of its own, or uses the table of origins";
        if (own.at[i].effects != EFFECT_ADD && !own.at[i].op->undoes &&
            map_add(&n->arena, &checked, object) && !is_private(n, object, f->loop))
            return "it writes active memory that outlives an iteration";
    }
    EACH(i, own)
        if (own.at[i].effects == EFFECT_ADD && !map_get(&checked, own.at[i].access.object))
            map_add(&n->arena, &summed, (char *)n + own.at[i].access.object->group);
    touch_list between = touches_between(f);
    EACH(i, between) {
        const struct touch *touch = &between.at[i];
        if (concerns_adjoints(touch) && touch->effects != EFFECT_ADD &&
            (touch->effects & EFFECT_UNKNOWN ||
             map_get(&summed, (char *)n + touch->access.object->group)))
            return "what it reads may be overwritten afterwards";
    }
    return n->budget < 0 ? "the function is too large" : NULL;
}

static bool lives_in_iteration(struct fusion *f, const struct object *object)
{
    return object->allocation && !object->dynamic &&
           (object->allocation->region->function != f->n->function ||
            ir_within(object->allocation->region, f->loop->arm[0]));
}

/* An iteration gives back its tape. With it go the shadows of what it allocated, and the blocks
 * that it freed, which the reverse of earlier code may read. */
static bool releases_too_much(struct fusion *f, const struct region *region, struct map *called)
{
    WALK(op, region) {
        const struct object *object = NULL;
        if ((op->code == OP_RESERVE && op->access.plane != PLANE_TAPE) || call_is(op, MODEL_FREE))
            object = op->access.object;
        else if (call_frees_later(op))
            object = types_pointee(f->n->a->t, op->in.at[2]).object;
        f->n->budget--;
        if (object && !lives_in_iteration(f, object))
            return true;
        if (op->code == LLVMCall && op->callee && map_add(&f->n->arena, called, op->callee) &&
            releases_too_much(f, op->callee->body, called))
            return true;
    }
    return false;
}

static const char *objection(struct fusion *f)
{
    for (unsigned i = 1; i < f->twin->in.count; i++)
        if (!is_sum(f->n, f->twin, i, &(struct map){0}))
            return "each iteration depends on the one before";
    const char *why = memory_objection(f);
    if (!why && releases_too_much(f, f->loop->arm[0], &(struct map){0}))
        why = "it allocates or frees memory that is used outside the iteration";
    if (!why && !has_early_operands(f))
        why = "the adjoint of its sum depends on the sum";
    return why;
}

/* An undo log would take back what later iterations of the primal are to see. */
static void drop_shared_logs(struct fusion *f)
{
    touch_list own = {0};
    nest_touches(f->n, f->twin, &own);
    EACH(i, own)
        if (own.at[i].op->undoes && own.at[i].access.object->logged &&
            !is_private(f->n, own.at[i].access.object, f->loop))
            drop_undo_log(f->n, own.at[i].access.object);
}

static void fuse(struct fusion *f)
{
    struct program *p = f->n->p;
    struct region *body = f->loop->arm[0], *reverse = f->twin->arm[0];
    struct builder after = build_before(p, f->twin);
    drop_shared_logs(f);
    for (unsigned i = 1; i < f->twin->in.count; i++) {
        struct value *zero = build_zero(&after, f->twin->in.at[i]->type);
        struct value *param = build_carry(&after, f->loop, zero, true);
        ir_replace(reverse->params.at[i], param);
        LAST(body->yields) = copied(&f->early, reverse->yields.at[i]);
        ir_replace(f->twin->out.at[i],
                   build_binary(&after, LLVMFAdd, f->twin->in.at[i], LAST(f->loop->out)));
    }
    WALK(op, reverse) {
        use_early(f, &op->in);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            use_early(f, &op->arm[i]->yields);
    }
    EACH_OP(op, reverse) {
        ir_remove(op);
        ir_insert(op, body, NULL);
    }
    ir_remove(f->twin);
    body->undone_by = NULL;
    body->releases = body->fused = true;
}

/* Fuses the loops that no other loop of the region holds, and lists them. */
static void fuse_in(struct nest *n, struct region *region, op_list *fused)
{
    op_list candidates = {0};
    EACH_OP(op, region)
        if (op->arm[0] && !op->arm[0]->twin)
            PUSH(&n->arena, candidates, op);
    for (unsigned i = candidates.count; i-- > 0 && n->budget >= 0;) {
        struct op *op = candidates.at[i];
        for (unsigned j = 0; op->code == OP_IF && j < 2; j++)
            fuse_in(n, op->arm[j], fused);
        if (op->code != OP_LOOP || !op->arm[0]->undone_by)
            continue;
        struct fusion f = {
            n, op, op->arm[0]->undone_by->owner, {.p = n->p}, build_before(n->p, op)};
        const char *why = objection(&f);
        nest_remark(n, op->arm[0],
                    why ? arena_printf(n->p->arena, "not fused: %s", why)
                        : "fused with its reverse");
        if (!why) {
            fuse(&f);
            PUSH(&n->arena, *fused, op);
        }
    }
}

static bool throws_only_for_memory(LLVMValueRef callee)
{
    const struct model *model = model_find(callee);
    return (model && model->kind != MODEL_INACTIVE) ||
           fnmatch("_ZSt*__throw_[bl][ae][dn][_g][at][lrh]*", llvm_name(callee), 0) == 0;
}

/* An exception must not find half of a gradient in the caller's shadows. */
static bool may_throw(const struct nest *n)
{
    if (llvm_attribute(n->a->request->primal, LLVMAttributeFunctionIndex, "nounwind"))
        return false;
    EACH(i, n->p->functions)
        EACH_BLOCK(block, n->p->functions.at[i]->source)
            EACH_INSTRUCTION(call, block) {
                LLVMValueRef callee = llvm_is_call(call) ? llvm_callee(call) : NULL;
                bool cxx = callee && (fnmatch("_Z*", llvm_name(callee), 0) == 0 ||
                                      fnmatch("__cxa_*throw", llvm_name(callee), 0) == 0);
                if (llvm_is_call(call) &&
                    !llvm_attribute(call, LLVMAttributeFunctionIndex, "nounwind") &&
                    (!callee || (!map_get(&n->p->lifted, callee) &&
                                 !throws_only_for_memory(callee) && (cxx || !model_find(callee)))))
                    return true;
            }
    return false;
}

void fuse_loops(struct nest *n)
{
    struct function *entry = n->p->functions.at[0];
    if (may_throw(n))
        return;
    take_seeds_early(n);
    VEC(struct region *) level = {0};
    PUSH(&n->arena, level, entry->body);
    while (level.count && nest_afford(n, entry->body)) {
        op_list fused = {0};
        plan_link_twins(n->p);
        nest_survey(n, entry);
        EACH(i, level)
            fuse_in(n, level.at[i], &fused);
        level.count = 0;
        EACH(i, fused)
            PUSH(&n->arena, level, fused.at[i]->arm[0]);
        if (fused.count)
            ir_simplify(n->p, entry);
    }
}
