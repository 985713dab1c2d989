/* Repeating the derivative of the last step is right only if every step works on the same memory.
 */
#include "fixed/fixed.h"

#include "analysis/moves.h"
#include "analysis/opaque.h"
#include "fixed/operands.h"
#include "request/marks.h"

static const char moves_pointer[] =
    "the step of a fixed point changes a pointer to active data; update the state in place";

bool fixed_is_step(const struct op *op)
{
    return op->code == LLVMCall && op->callee && op->callee->active &&
           mark_of(op->callee->source, MARK_FIXED);
}

bool fixed_points_exist(const struct program *p)
{
    EACH(i, p->functions)
        if (p->functions.at[i]->active && mark_of(p->functions.at[i]->source, MARK_FIXED))
            return true;
    return false;
}

/* The functions that `root` leads to, short of those in `seen`, which gains them. */
static function_list called_from(struct program *p, struct function *root, struct map *seen)
{
    function_list found = {0};
    PUSH(p->arena, found, root);
    map_add(p->arena, seen, root);
    EACH(i, found)
        WALK(op, found.at[i]->body)
            if (op->callee && op->callee->active && map_add(p->arena, seen, op->callee))
                PUSH(p->arena, found, op->callee);
    return found;
}

function_list fixed_functions(struct program *p, struct function *step)
{
    return called_from(p, step, &(struct map){0});
}

/* Those that run nowhere but in the step. */
static function_list own_functions(struct program *p, struct function *step)
{
    struct map others = {0};
    map_add(p->arena, &others, step);
    called_from(p, p->functions.at[0], &others);
    return called_from(p, step, &others);
}

static void add_reachable(struct arena *arena, struct map *set, struct object *object)
{
    if (object && map_add(arena, set, object))
        EACH(i, object->cells)
            add_reachable(arena, set, cell_target(object->cells.at[i]));
}

struct map fixed_lasting_objects(struct activities *a, const struct op *step)
{
    struct map set = {0};
    for (unsigned i = FIXED_REGIONS; i < LLVMGetNumArgOperands(step->source); i++)
        if (llvm_is_pointer(step->in.at[i]->type))
            add_reachable(a->p->arena, &set, types_pointee(a->t, step->in.at[i]).object);
    EACH(i, a->t->objects.memory)
        if (!a->t->objects.memory.at[i]->merged.object && a->t->objects.memory.at[i]->globals.count)
            add_reachable(a->p->arena, &set, a->t->objects.memory.at[i]);
    return set;
}

static bool leaves_pointer(struct activities *a, const struct map *lasting, const struct op *op)
{
    if (op->access.plane != PLANE_PRIMAL || !written_address(op) ||
        !map_get(lasting, op->access.object))
        return false;
    if (!is_memory_copy(op))
        return activity_kinds(a, op->code == LLVMStore ? op->in.at[0] : LAST(op->in)) &
               KIND_POINTER;
    run_list runs = shadows_copy_runs(a, map_get(&a->t->flow_of, op), true);
    EACH(i, runs)
        if (runs.at[i].kinds & KIND_POINTER)
            return true;
    return false;
}

/* A container that is assigned to stores the pointers that it already has, so the run must tell. */
static void guard(struct program *p, struct op *store)
{
    struct builder b = build_before(p, store);
    struct value *stored = store->in.at[0];
    LLVMTypeRef bits = LLVMIntTypeInContext(p->context, 8 * ir_bytes(p, stored->type));
    struct value *old = build_load(&b, bits, store->in.at[1], store->align);
    build_stop(
        &b, build_compare(&b, LLVMIntNE, old, build_reinterpret(&b, stored, bits)),
        arena_printf(p->arena, "%s: %s", diag_place(p->arena, store->source), moves_pointer));
}

void fixed_guard_pointers(struct activities *a, const struct op *step)
{
    struct map lasting = fixed_lasting_objects(a, step);
    function_list functions = own_functions(a->p, step->callee);
    EACH(i, functions)
        WALK(op, functions.at[i]->body)
            if (op->code == LLVMStore && leaves_pointer(a, &lasting, op))
                guard(a->p, op);
}

static bool has_own_tape(const struct op *call)
{
    LLVMValueRef reverse = call_adapter(call, MARK_REVERSE),
                 augment = call_adapter(call, MARK_AUGMENT);
    unsigned seeds = 0;
    EACH(i, call->out)
        seeds += llvm_is_float(call->out.at[i]->type);
    for (unsigned i = LLVMCountParams(augment); reverse && i + seeds < LLVMCountParams(reverse);
         i++)
        if (llvm_is_pointer(LLVMTypeOf(LLVMGetParam(reverse, i))))
            return true;
    return false;
}

static const char *check_op(struct activities *a, const struct map *lasting, const struct op *op,
                            bool guarded)
{
    if (op->forks)
        return "the step of a fixed point may not hold a parallel region";
    if (leaves_pointer(a, lasting, op) && !(guarded && op->code == LLVMStore))
        return moves_pointer;
    if (ir_calls(op, FIXED_WATCH) && types_pointee(a->t, op->in.at[WATCH_ADDRESS]).object->dynamic)
        return "the state of a fixed point needs a shadow, and must be floats of one type";
    if (a->request->mode != MODE_TANGENT && call_is_ruled(op) && has_own_tape(op))
        return "a custom rule in the step of a fixed point may not have a pointer in its tape";
    return NULL;
}

static const char *check_step(struct activities *a, struct op *step)
{
    const struct request *request = a->request;
    if (request->nested || request->width > 1 || request->replays)
        return "a fixed point has first derivatives only, in one lane and not by "
               "'__enzyme_fwdsplit'";
    if (step->catches || step->region->function->threaded || a->p->spaces)
        return "a fixed point may not be under a handler, in a parallel region or on a device";
    struct map lasting = fixed_lasting_objects(a, step);
    function_list functions = fixed_functions(a->p, step->callee),
                  own = own_functions(a->p, step->callee);
    struct map guarded = {0};
    EACH(i, own)
        map_add(a->p->arena, &guarded, own.at[i]);
    EACH(i, functions)
        WALK(op, functions.at[i]->body) {
            const char *why = check_op(a, &lasting, op, map_get(&guarded, functions.at[i]));
            if (why)
                return why;
        }
    enum fixed_variation variation = fixed_variation(a, step);
    step->in.at[FIXED_WHOLE] =
        ir_constant(a->p, LLVMConstInt(a->p->i1, variation != FIXED_STEADY, false));
    return variation == FIXED_ACCUMULATES
               ? "the step of a fixed point adds up active data outside its state"
               : NULL;
}

const char *fixed_points_obstacle(struct activities *a)
{
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body) {
            const char *why = fixed_is_step(op) ? check_step(a, op) : NULL;
            if (why)
                return arena_printf(a->p->arena, "%s (%s)", why,
                                    diag_place(a->p->arena, op->source));
        }
    return NULL;
}
