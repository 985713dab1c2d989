#include "lift/induction.h"

#include "ir/build.h"

/* first + counter * step; for a pointer the step counts bytes. */
struct progression {
    struct value *first, *step;
    bool may_wrap;
    bool fits; /* as a signed number */
};

static bool invariant(struct value *value, const struct op *loop)
{
    return !ir_inside(value, loop->arm[0]);
}

/* The value on the way round the loop: a way out of it leaves the variable undefined. */
static struct value *when_defined(struct value *value)
{
    for (struct op *branch; (branch = ir_defined_by(value, OP_IF));) {
        struct value *x = branch->arm[0]->yields.at[value->position];
        struct value *y = branch->arm[1]->yields.at[value->position];
        if (!ir_is_undefined(x) && !ir_is_undefined(y))
            break;
        value = ir_is_undefined(x) ? y : x;
    }
    return value;
}

static struct value *gep_bytes(struct builder *b, const struct op *gep)
{
    uint64_t size = ir_gep_scale(b->p, gep, 1, NULL);
    return build_binary(b, LLVMMul, build_resize(b, gep->in.at[1], b->p->i64, true),
                        build_size(b, size));
}

/* If the operation adds an invariant amount to one operand: that operand, and the amount. */
static struct value *match_increment(struct builder *b, const struct op *loop, const struct op *op,
                                     struct value **amount)
{
    if (!op || op->in.count != 2 || llvm_scalar_type(op->in.at[0]->type) != op->in.at[0]->type ||
        (op->code != LLVMAdd && op->code != LLVMSub && op->code != LLVMGetElementPtr) ||
        op->out.at[0]->type != op->in.at[0]->type)
        return NULL;
    bool swapped = op->code == LLVMAdd && invariant(op->in.at[0], loop);
    *amount = op->in.at[!swapped];
    if (!invariant(*amount, loop))
        return NULL;
    if (op->code == LLVMGetElementPtr)
        *amount = gep_bytes(b, op);
    if (op->code == LLVMSub)
        *amount = build_binary(b, LLVMSub, build_zero(b, (*amount)->type), *amount);
    return op->in.at[swapped];
}

static struct value *advance(struct builder *b, struct value *from, struct value *amount)
{
    return llvm_is_pointer(from->type) ? build_offset(b, from, amount)
                                       : build_binary(b, LLVMAdd, from, amount);
}

static struct value *term(struct builder *b, struct progression progression, struct value *counter)
{
    struct value *steps = build_resize(b, counter, progression.step->type, false);
    struct value *now =
        advance(b, progression.first, build_binary(b, LLVMMul, steps, progression.step));
    if (now->def && now != progression.first && now != counter)
        now->def->exact = progression.fits;
    return now;
}

/* No loop runs long enough for a 64-bit variable to wrap round. */
static bool may_wrap(const struct program *p, const struct op *increment)
{
    return ir_bytes(p, increment->out.at[0]->type) < 8 &&
           !(increment->verbatim &&
             (LLVMGetNSW(increment->source) || LLVMGetNUW(increment->source)));
}

static bool match_variable(struct builder *b, const struct op *loop, unsigned position,
                           struct progression *found)
{
    const struct region *body = loop->arm[0];
    const struct op *increment = when_defined(body->yields.at[position])->def;
    if (match_increment(b, loop, increment, &found->step) != body->params.at[position])
        return false;
    found->first = loop->in.at[position];
    found->fits = increment->verbatim && increment->code != LLVMGetElementPtr &&
                  LLVMGetNSW(increment->source);
    found->may_wrap = llvm_is_integer(found->first->type) && may_wrap(b->p, increment);
    return ir_bytes(b->p, found->step->type) <= 8;
}

static bool match(struct builder *b, const struct op *loop, struct value *value,
                  struct progression *found)
{
    if (!value->def)
        return value->region == loop->arm[0] && value->position > 0 &&
               match_variable(b, loop, value->position, found);
    if (value->def->code == LLVMTrunc && match(b, loop, value->def->in.at[0], found)) {
        *found = (struct progression){build_resize(b, found->first, value->type, true),
                                      build_resize(b, found->step, value->type, true), true, false};
        return true;
    }
    struct value *amount, *operand = match_increment(b, loop, value->def, &amount);
    if (!operand || !match(b, loop, operand, found))
        return false;
    found->first = advance(b, found->first, amount);
    found->fits &= value->def->verbatim && value->def->code != LLVMGetElementPtr &&
                   LLVMGetNSW(value->def->source);
    found->may_wrap |= llvm_is_integer(value->type) && may_wrap(b->p, value->def);
    return true;
}

/* A comparison as three facts. */
struct test {
    bool less, equal, greater, is_signed;
};

static struct test test_of(LLVMIntPredicate predicate, bool negated, bool swapped)
{
    static const struct test tests[] = {
        {0, 1, 0, 0}, {1, 0, 1, 0}, {0, 0, 1, 0}, {0, 1, 1, 0}, {1, 0, 0, 0},
        {1, 1, 0, 0}, {0, 0, 1, 1}, {0, 1, 1, 1}, {1, 0, 0, 1}, {1, 1, 0, 1},
    };
    struct test t = tests[predicate - LLVMIntEQ];
    return (struct test){(swapped ? t.greater : t.less) != negated, t.equal != negated,
                         (swapped ? t.less : t.greater) != negated, t.is_signed};
}

static struct value *as_integer(struct builder *b, struct value *value)
{
    return llvm_is_pointer(value->type) ? build_reinterpret(b, value, b->p->i64) : value;
}

/* How many terms of the progression pass the test against the bound before the first that fails. */
static struct value *passes(struct builder *b, struct progression x, struct test test,
                            struct value *bound)
{
    int64_t step = 0;
    bool known = ir_integer(x.step, &step), unequal = test.less && test.greater;
    bool upwards = known ? step > 0 : test.less, unit = step == 1 || step == -1;
    if ((known && step == 0) || (x.may_wrap && (!unit || test.equal)) ||
        (unequal ? !known : !(upwards ? test.less : test.greater)) || (!known && !test.is_signed))
        return NULL;
    struct value *low = as_integer(b, upwards ? x.first : bound);
    struct value *high = as_integer(b, upwards ? bound : x.first), *one = build_size(b, 1);
    bool exact = x.fits && !x.may_wrap && (unequal || test.is_signed);
    struct value *distance =
        exact ? build_binary(b, LLVMSub, build_resize(b, high, b->p->i64, true),
                             build_resize(b, low, b->p->i64, true))
              : build_resize(b, build_binary(b, LLVMSub, high, low), b->p->i64, false);
    struct value *stride = build_binary(b, LLVMMul, build_resize(b, x.step, b->p->i64, true),
                                        build_int(b, b->p->i64, upwards ? 1 : -1));
    if (!known)
        stride = build_intrinsic(b, "llvm.smax", VALUES(stride, one));
    if (unequal) {
        struct value *steps = build_binary(b, LLVMUDiv, distance, stride);
        if (steps != distance)
            steps->def->exact = true;
        return steps;
    }
    struct value *spare = test.equal ? stride : build_binary(b, LLVMSub, stride, one);
    struct value *count =
        build_binary(b, LLVMUDiv, build_binary(b, LLVMAdd, distance, spare), stride);
    unsigned below = (test.is_signed ? LLVMIntSLT : LLVMIntULT) + test.equal;
    return build_select(b, build_compare(b, below, low, high), count, build_size(b, 0));
}

static void count_trips(struct builder *b, struct op *loop)
{
    struct value **again = &loop->arm[0]->yields.at[0], *yes = build_int(b, b->p->i1, 1);
    struct op *negation = ir_defined_by(*again, LLVMXor);
    bool negated = negation && negation->in.at[1] == yes;
    struct op *compare = ir_defined_by(negated ? negation->in.at[0] : *again, LLVMICmp);
    if (!compare)
        return;
    bool swapped = invariant(compare->in.at[0], loop);
    struct value *bound = compare->in.at[!swapped];
    struct progression progression;
    if (!invariant(bound, loop) || !match(b, loop, compare->in.at[swapped], &progression))
        return;
    struct value *count =
        passes(b, progression, test_of(compare->predicate, negated, swapped), bound);
    if (count) {
        loop->counted = true;
        loop->in.at[0] = build_binary(b, LLVMAdd, count, build_size(b, 1));
        *again = yes;
    }
}

static void substitute(value_list *values, const struct value *old, struct value *new)
{
    EACH(i, *values)
        if (values->at[i] == old)
            values->at[i] = new;
}

/* An arm that is taken in all iterations or in none, and that leaves a carried value alone, sees
 * only its first state. LLVM makes such values, starting undefined, of loads that may find nothing.
 */
static void settle_in_arm(const struct op *loop, unsigned position)
{
    enum { LONGEST_ARM = 16 };
    const struct value *param = loop->arm[0]->params.at[position],
                       *next = loop->arm[0]->yields.at[position];
    const struct op *branch = ir_defined_by(next, OP_IF);
    for (unsigned i = 0; branch && invariant(branch->in.at[0], loop) && i < 2; i++) {
        unsigned length = 0;
        if (branch->arm[i]->yields.at[next->position] != param ||
            !ir_is_undefined(loop->in.at[position]))
            continue;
        substitute(&branch->arm[i]->yields, param, loop->in.at[position]);
        EACH_OP(op, branch->arm[i])
            if (length++ < LONGEST_ARM)
                substitute(&op->in, param, loop->in.at[position]);
    }
}

static void rewrite_loop(struct program *p, struct op *loop)
{
    struct region *body = loop->arm[0];
    struct builder before = build_before(p, loop), after = build_after(p, loop);
    struct builder inside = build_at_start(p, body);
    count_trips(&before, loop);
    for (unsigned i = 1; i < body->params.count; i++) {
        struct progression progression;
        settle_in_arm(loop, i);
        if (match_variable(&before, loop, i, &progression)) {
            struct value *now = term(&inside, progression, body->params.at[0]);
            ir_replace(body->params.at[i], now);
            progression.fits = false;
            ir_replace(loop->out.at[i], term(&after, progression, loop->out.at[0]));
        }
    }
}

void induction_rewrite(struct program *p, struct function *function)
{
    WALK(op, function->body)
        if (op->code == OP_LOOP)
            rewrite_loop(p, op);
}
