/* What activity analysis leaves that has no derivative. */
#include "analysis/shadows.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "analysis/opaque.h"
#include "analysis/provenance.h"
#include "linearize/rules.h"
#include "parallel/parallel.h"

#include <string.h>

struct refusal {
    const char *what, *help;
    unsigned cause;
};

static const char *function_name(struct activities *a, const struct op *call)
{
    return diag_name(a->p->arena, call->target);
}

static const char *assembly_text(struct arena *arena, const struct op *call)
{
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LAST(call->in)->constant, &length);
    return arena_printf(arena, "%.*s", (int)length, text);
}

static unsigned cause_of(struct activities *a, const struct op *op)
{
    EACH(i, op->in)
        for (unsigned j = 0; j < types_value(a->t, op->in.at[i]).object->size; j++)
            if (value_cell(a, op->in.at[i], j)->cause)
                return value_cell(a, op->in.at[i], j)->cause;
    return 0;
}

static struct refusal check_unseen(struct activities *a, const struct op *call)
{
    struct arena *arena = a->p->arena;
    const struct cell *in = map_get(&a->inputs, call);
    if (!cell_active(in))
        return (struct refusal){0};
    if (call_sort(call) == CALL_INDIRECT)
        return (struct refusal){"active data reaches a function pointer that is not in the input",
                                NULL, in->cause};
    if (!call->target)
        return (struct refusal){
            arena_printf(arena, "active data reaches the inline assembly \"%s\"",
                         assembly_text(arena, call)),
            "write it with intrinsics, or register a rule for its function", in->cause};
    const char *name = function_name(a, call);
    if (LLVMGetIntrinsicID(call->target))
        return (struct refusal){arena_printf(arena, "no derivative is known for '%s'", name), NULL,
                                in->cause};
    if (!LLVMIsDeclaration(call->target))
        return (struct refusal){
            arena_printf(arena, "'%s' has a computed goto, or is called with the wrong type", name),
            NULL, in->cause};
    return (struct refusal){
        arena_printf(arena, "active data reaches '%s', whose body is not in the input", name),
        "give adcc the IR that defines it too, or register it as inactive or with a rule",
        in->cause};
}

static bool has_types(const struct object *object)
{
    EACH(i, object->cells)
        if (cell_kinds(object->cells.at[i]))
            return true;
    return false;
}

/* An atomic sum has a derivative unless what it returns is needed. */
static bool is_plain_sum(struct activities *a, const struct op *op)
{
    LLVMAtomicRMWBinOp update = LLVMGetAtomicRMWBinOp(op->source);
    return (update == LLVMAtomicRMWBinOpFAdd || update == LLVMAtomicRMWBinOpFSub) &&
           !activity_kinds(a, op->out.at[0]) && !types_pointee(a->t, op->in.at[0]).object->dynamic;
}

/* A compare-and-swap that steps a count or the state of a lock is harmless, even if floats share
 * its object. */
static bool steps_state(struct activities *a, const struct op *op)
{
    int64_t number;
    struct value *next = op->in.at[2];
    if (next->constant)
        return op->in.at[1]->constant && ir_integer(next, &number) && number > 0 &&
               number <= UINT8_MAX;
    const struct op *step = next->def;
    return step && (step->code == LLVMAdd || step->code == LLVMOr) &&
           ir_integer(step->in.at[1], &number) && !is_float_bits(a, next) &&
           (ir_bytes(a->p, next->type) < sizeof(void *) ||
            (step->code == LLVMAdd && step->in.at[0] == op->in.at[1]));
}

/* A shadow is exchanged in several steps, which other threads of the request could come between. */
static bool loses_update(struct activities *a, const struct op *op, unsigned kinds)
{
    struct place place = types_pointee(a->t, op->in.at[0]);
    struct cell *cell = place_cell(place);
    bool real = llvm_is_float(LAST(op->in)->type);
    kinds |= activity_kinds(a, op->out.at[0]) | (real ? cell_active(cell) : 0);
    bool active = kinds & ~KIND_OPAQUE && cell_kinds(cell) != KIND_INTEGER;
    if (is_exchange(op))
        return active && (op->region->function->threaded || a->p->spaces) &&
               (op->code == LLVMAtomicRMW || !steps_state(a, op));
    if (real)
        return active && !is_plain_sum(a, op);
    int64_t step;
    bool counts = ir_integer(op->in.at[1], &step) && (step == 1 || step == -1);
    return !counts && op->in.at[1]->type == a->p->i64 && cell_active(cell) == KIND_POINTER &&
           !place.object->period;
}

static struct refusal check_write(struct activities *a, const struct op *op)
{
    struct place place = types_pointee(a->t, written_address(op));
    const struct flow *flow = map_get(&a->t->flow_of, op);
    unsigned kinds =
        flow ? 0 : activity_kinds(a, op->code == LLVMStore ? op->in.at[0] : LAST(op->in));
    run_list runs = flow ? shadows_copy_runs(a, flow, true) : (run_list){0};
    EACH(i, runs)
        kinds |= runs.at[i].kinds;
    if (op->code != LLVMStore && !flow && loses_update(a, op, kinds))
        return (struct refusal){"an atomic update of active data has no derivative", NULL,
                                cause_of(a, op)};
    if (kinds == KIND_OPAQUE && a->request->mode != MODE_TANGENT &&
        place.object->reach & REACH_SEEDED && !has_types(place.object))
        return (struct refusal){"nothing tells the type of the bytes that this copies",
                                "compile with -g, so that the declared types are in the IR",
                                cause_of(a, op)};
    return (struct refusal){0};
}

/* Whether it may undo the compression of an address with a shadow, which nothing has followed. */
static bool rebuilds_address(struct activities *a, const struct op *op)
{
    const struct op *source = op->code == LLVMIntToPtr ? op->in.at[0]->def : NULL;
    return a->scaled.carries && source && is_integer_arithmetic(source) &&
           role_of(a->p, source) == ROLE_OTHER &&
           has_types(types_pointee(a->t, op->out.at[0]).object);
}

static struct refusal check_computation(struct activities *a, const struct op *op)
{
    static const struct refusal scaled = {
        "the address of active data is multiplied, divided or shifted", NULL, 0};
    if (rebuilds_address(a, op))
        return scaled;
    if (provenance_links_blocks(a, op))
        return (struct refusal){ACROSS_BLOCKS, "keep a pointer, or an offset within one block", 0};
    enum role role = role_of(a->p, op);
    unsigned kinds = activity_kinds(a, op->out.at[0]);
    if (!kinds || role == ROLE_MOVE || role == ROLE_ADDRESS || op->code == LLVMSelect ||
        op->code == LLVMFPExt || op->code == LLVMFPTrunc || rule_for(op) ||
        (role == ROLE_BITS && (kinds == KIND_POINTER || shadows_is_bit_trick(a, op))))
        return (struct refusal){0};
    if (kinds == KIND_POINTER)
        return scaled;
    if (op->code == LLVMCall && !is_integer_arithmetic(op))
        return (struct refusal){
            arena_printf(a->p->arena, "no derivative is known for '%s'", function_name(a, op)),
            NULL, cause_of(a, op)};
    /* Bits from memory may be integers that merely share an object with floats: the run tells. */
    EACH(i, op->in)
        if (activity_kinds(a, op->in.at[i]) &&
            (kinds == KIND_OPAQUE || is_float_bits(a, op->in.at[i])))
            return (struct refusal){
                "integer arithmetic on the bits of an active float has no derivative",
                "use the float operation that it stands for", cause_of(a, op)};
    return (struct refusal){0};
}

static struct refusal check(struct activities *a, const struct op *op)
{
    if (op->code == LLVMCall && op->verbatim && !call_model(op) &&
        llvm_attribute(op->source, LLVMAttributeFunctionIndex, "returns_twice"))
        return (struct refusal){"a call that returns twice cannot be reversed", NULL, 0};
    const char *of_threads = parallel_refusal(a, op);
    if (of_threads)
        return (struct refusal){of_threads, NULL, 0};
    struct refusal opaque = {0};
    opaque.what = opaque_refusal(a, op, &opaque.help);
    if (opaque.what || call_is_ruled(op))
        return opaque;
    const struct cell *back = map_get(&a->read_back, op);
    if (cell_active(back))
        return (struct refusal){
            arena_printf(a->p->arena, "active data is written out and comes back through '%s'",
                         function_name(a, op)),
            "keep the numbers in memory, or register the function that reads them as inactive",
            back->cause};
    if (map_get(&a->inputs, op))
        return check_unseen(a, op);
    if (written_address(op))
        return check_write(a, op);
    if (ir_is_pure(op) && op->out.count == 1)
        return check_computation(a, op);
    return (struct refusal){0};
}

static void explain_cause(struct activities *a, unsigned cause)
{
    const struct value *param = a->p->functions.at[0]->body->params.at[cause - 1];
    unsigned index = (unsigned)(types_parameter(a->t, param) - a->request->parameters);
    const char *name = llvm_name(LLVMGetParam(a->request->primal, index));
    diag_report(a->p->diag, DIAG_NOTE, NULL,
                "the data is active because it depends on argument %u%s",
                diag_argument(a->request->primal, index),
                *name ? arena_printf(a->p->arena, " ('%s')", name) : "");
}

/* The calls that were not inlined, from the operation's function up to the request. */
static void explain_calls(struct activities *a, const struct function *function)
{
    for (unsigned i = 0; i < function->id; i++)
        WALK(op, a->p->functions.at[i]->body)
            if (op->callee == function) {
                diag_report(a->p->diag, DIAG_NOTE,
                            LLVMGetDebugLocLine(op->source) ? op->source : NULL,
                            "'%s' is called from '%s'", function_name(a, op),
                            diag_source_function(a->p->arena, op->source));
                explain_calls(a, a->p->functions.at[i]);
                return;
            }
}

static void report(struct activities *a, const struct op *op, struct refusal refusal)
{
    const struct request *request = a->request;
    const char *name = diag_name(a->p->arena, request->primal);
    if (request->optional && a->refused)
        return;
    diag_report(a->p->diag, request->optional ? DIAG_WARNING : DIAG_ERROR, op->source,
                "%s '%s': %s", request->optional ? "skipping" : "cannot differentiate", name,
                refusal.what);
    a->refused = true;
    if (request->optional)
        return;
    if (refusal.cause)
        explain_cause(a, refusal.cause);
    explain_calls(a, op->region->function);
    if (request->site && LLVMGetDebugLocLine(request->site))
        diag_report(a->p->diag, DIAG_NOTE, request->site, "the derivative is requested here");
    if (refusal.help)
        diag_report(a->p->diag, DIAG_HELP, NULL, "%s", refusal.help);
}

void refusals_check(struct activities *a)
{
    struct map reported = {0}; /* inlining and unrolling repeat a call */
    provenance_stop_at_strays(a);
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body) {
            struct refusal refusal = check(a, op);
            if (!refusal.what || (op_is_constant(op) && !a->p->functions.at[i]->active))
                continue;
            bool may_never_run = a->p->functions.at[i]->speculative ||
                                 map_get(&a->t->guessed, op) ||
                                 (op->code == LLVMCall && call_sort(op) == CALL_INDIRECT);
            if (may_never_run)
                map_put(a->p->arena, &a->stops, op, (void *)refusal.what);
            else if (map_add(a->p->arena, &reported,
                             op->target ? (void *)op->target : refusal.what))
                report(a, op, refusal);
        }
}
