/* Repeating the last step needs every step to be the same map of the state. One that chooses what
 * to update, by the counter or by what earlier steps left, is not; but all the steps together are
 * a contraction with the same fixed point. runtime/fixed.c catches what this search misses. */
#include "fixed/fixed.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "fixed/operands.h"

struct search {
    struct activities *a;
    struct map lasting, state; /* objects */
    struct map written;        /* cells, and objects that are copied to */
    struct map varying;        /* values that may differ from step to step */
    struct map steered;        /* regions that only some steps may run */
    struct map touched;        /* cells and objects, in program order */
    bool grew;
};

static void add(struct search *s, struct map *set, const void *key)
{
    s->grew |= map_add(s->a->p->arena, set, key);
}

static bool varies(const struct search *s, const struct value *value)
{
    return map_get(&s->varying, value);
}

static void pass(struct search *s, const struct value *from, const struct value *to)
{
    if (varies(s, from))
        add(s, &s->varying, to);
}

static struct value *destination(const struct op *op)
{
    return is_memory_set(op) ? op->in.at[0] : written_address(op);
}

/* What an access through the address is filed under. */
static const void *key_of(struct search *s, const struct op *op, struct value *address)
{
    struct place place = types_pointee(s->a->t, address);
    return op->code == LLVMCall ? (void *)place.object : place_cell(place);
}

static bool is_among(struct search *s, const struct map *set, struct value *address)
{
    struct place place = types_pointee(s->a->t, address);
    return map_get(set, place.object) || map_get(set, place_cell(place));
}

static bool is_state(struct search *s, struct value *address)
{
    return is_among(s, &s->state, address) && types_pointee(s->a->t, address).object->needs_shadow;
}

/* A step that changes a pointer is dealt with in obstacles.c. */
static bool has_own_variation(struct search *s, const struct op *op)
{
    if (!op->out.count || llvm_is_pointer(op->out.at[0]->type))
        return false;
    if (op->code == LLVMCall)
        return !op->pure && !(op->callee && op->callee->active) && call_may_write(op);
    return (op->code == LLVMLoad || written_address(op)) && is_among(s, &s->written, op->in.at[0]);
}

static void follow_structure(struct search *s, struct op *op, bool steered)
{
    const struct region *body = op->callee ? op->callee->body : op->arm[0];
    bool chosen = !op->callee && (op->code == OP_IF || op->counted) && varies(s, op->in.at[0]);
    for (unsigned i = 0; i < 2 && body; body = op->arm[1], i++) {
        if (steered || chosen)
            add(s, &s->steered, body);
        for (unsigned j = op->code == OP_LOOP; j < body->params.count; j++) {
            pass(s, op->in.at[j], body->params.at[j]);
            if (op->code == OP_LOOP)
                pass(s, body->yields.at[j], body->params.at[j]);
        }
        for (unsigned j = 0; j < MIN(op->out.count, body->yields.count); j++)
            pass(s, chosen ? op->in.at[0] : body->yields.at[j], op->out.at[j]);
    }
}

static void follow(struct search *s, struct op *op)
{
    if (op->arm[0] || (op->callee && op->callee->active)) {
        follow_structure(s, op, map_get(&s->steered, op->region));
        return;
    }
    bool varying = has_own_variation(s, op);
    EACH(i, op->in)
        varying |= varies(s, op->in.at[i]);
    for (unsigned i = 0; varying && i < op->out.count; i++)
        add(s, &s->varying, op->out.at[i]);
}

/* Whether some steps store what was there already. */
static bool may_be_old(struct search *s, const struct value *value)
{
    const struct op *choice = value->def;
    if (!choice || (choice->code != LLVMSelect && choice->code != OP_IF) ||
        !varies(s, choice->in.at[0]))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        const struct op *load = ir_defined_by(
            choice->arm[i] ? choice->arm[i]->yields.at[value->position] : choice->in.at[i + 1],
            LLVMLoad);
        if (load && is_state(s, load->in.at[0]))
            return true;
    }
    return false;
}

static bool chooses_update(struct search *s, const struct op *op)
{
    struct value *address = destination(op);
    return address && is_state(s, address) &&
           (varies(s, address) || map_get(&s->steered, op->region) ||
            (op->code == LLVMStore && may_be_old(s, op->in.at[0])));
}

/* Whether the load takes active data that the step before left outside the state. */
static bool reads_other_state(struct search *s, const struct op *load)
{
    struct value *address = load->in.at[0];
    return activity_kinds(s->a, load->out.at[0]) & KIND_REAL && !is_state(s, address) &&
           is_among(s, &s->lasting, address) && is_among(s, &s->written, address) &&
           !is_among(s, &s->touched, address);
}

static bool is_added_to(const struct op *load)
{
    WALK(op, load->region) {
        const struct op *sum = op->code == LLVMStore ? op->in.at[0]->def : NULL;
        if (sum && op->in.at[1] == load->in.at[0] &&
            (sum->code == LLVMFAdd || ir_calls(sum, "llvm.fmuladd.")) &&
            (LAST(sum->in) == load->out.at[0] ||
             (sum->code == LLVMFAdd && sum->in.at[0] == load->out.at[0])))
            return true;
    }
    return false;
}

/* Goes through the step in the order in which it runs. */
static enum fixed_variation inspect(struct search *s, const struct function *function)
{
    enum fixed_variation found = FIXED_STEADY;
    WALK(op, function->body) {
        enum fixed_variation here = chooses_update(s, op) ? FIXED_VARIES : FIXED_STEADY;
        if (op->code == LLVMLoad && reads_other_state(s, op))
            here = is_added_to(op) ? FIXED_ACCUMULATES : FIXED_VARIES;
        else if (destination(op))
            add(s, &s->touched, key_of(s, op, destination(op)));
        else if (op->callee && op->callee->active &&
                 map_add(s->a->p->arena, &s->touched, op->callee))
            here = inspect(s, op->callee);
        else if (op->code == LLVMCall && !op->pure && !op->callee)
            EACH(i, op->arguments)
                add(s, &s->touched, op->arguments.at[i]);
        found = MAX(found, here);
    }
    return found;
}

enum fixed_variation fixed_variation(struct activities *a, const struct op *step)
{
    struct search s = {.a = a, .lasting = fixed_lasting_objects(a, step)};
    struct function *once = NULL;
    WALK(op, step->callee->body) {
        if (ir_calls(op, FIXED_WATCH) && !ir_is_zero(op->in.at[WATCH_IS_STATE]))
            add(&s, &s.state, types_pointee(a->t, op->in.at[WATCH_ADDRESS]).object);
        once = op->callee ? op->callee : once;
    }
    if (!once || !once->active)
        return FIXED_STEADY;
    function_list functions = fixed_functions(a->p, once);
    EACH(i, functions)
        WALK(op, functions.at[i]->body)
            if (destination(op) && (is_among(&s, &s.lasting, destination(op)) ||
                                    types_pointee(a->t, destination(op)).object->needs_shadow))
                add(&s, &s.written, key_of(&s, op, destination(op)));
    add(&s, &s.varying, once->body->params.at[0]);
    while (s.grew) {
        s.grew = false;
        EACH(i, functions)
            WALK(op, functions.at[i]->body)
                follow(&s, op);
    }
    return inspect(&s, once);
}
