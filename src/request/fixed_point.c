/* __enzyme_fixed_point(step, markers..., arguments...) becomes a call of a loop round the step.
 * Derivatives take instead a single step, which fixed/ puts in loops of its own. */
#include "request/registrations.h"

#include "analysis/models.h"
#include "fixed/operands.h"
#include "request/trace.h"
#include "request/vocabulary.h"

#include <string.h>

struct iteration {
    struct front *front;
    LLVMValueRef call, step;
    unsigned next; /* among the call's operands */
    LLVMValueRef reduction, most;
    value_list regions;   /* an address and a size for each */
    VEC(bool) converging; /* whether the region is part of the state */
    value_list arguments;
    bool has_state;
};

#define REJECT(it, ...) (diag_report((it)->front->diag, DIAG_ERROR, (it)->call, __VA_ARGS__), false)

/* NULL if the next operand is missing or of another kind. */
static LLVMValueRef take(struct iteration *it, bool (*is_kind)(LLVMTypeRef), LLVMTypeRef type)
{
    LLVMValueRef operand =
        it->next < LLVMGetNumArgOperands(it->call) ? LLVMGetOperand(it->call, it->next++) : NULL;
    return operand && is_kind(LLVMTypeOf(operand)) && operand_fits(it->front, operand, type)
               ? fit_operand(it->front, operand, type)
               : NULL;
}

static bool take_marker(struct iteration *it, const char *name)
{
    LLVMContextRef context = it->front->context;
    LLVMTypeRef size = LLVMInt64TypeInContext(context);
    bool state = strcmp(name, "enzyme_fp_state") == 0;
    if (strcmp(name, "enzyme_fp_reduction") == 0)
        return (it->reduction = take(it, llvm_is_float, LLVMDoubleTypeInContext(context))) ||
               REJECT(it, "'%s' must be followed by a floating-point number", name);
    if (strcmp(name, "enzyme_fp_max_iters") == 0)
        return (it->most = take(it, llvm_is_integer, size)) ||
               REJECT(it, "'%s' must be followed by an integer", name);
    if (!state && strcmp(name, "enzyme_checkpoint_region") != 0)
        return REJECT(it, "the marker '%s' is not supported in a fixed point", name);
    LLVMValueRef address = take(it, llvm_is_pointer, LLVMPointerTypeInContext(context, 0));
    LLVMValueRef bytes = take(it, llvm_is_integer, size);
    PUSH(it->front->arena, it->regions, address);
    PUSH(it->front->arena, it->regions, bytes);
    PUSH(it->front->arena, it->converging, state);
    it->has_state |= state;
    return (address && bytes) ||
           REJECT(it, "'%s' must be followed by a pointer and a number of bytes", name);
}

static bool take_arguments(struct iteration *it)
{
    unsigned count = LLVMCountParams(it->step);
    bool fits = count && llvm_is_integer(LLVMTypeOf(LLVMGetParam(it->step, 0))) &&
                llvm_is_integer(result_type(it->step)) &&
                it->next + count - 1 == LLVMGetNumArgOperands(it->call);
    for (unsigned i = 1; fits && i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(it->call, it->next++);
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(it->step, i));
        fits = operand_fits(it->front, operand, type);
        PUSH(it->front->arena, it->arguments, fits ? fit_operand(it->front, operand, type) : NULL);
    }
    return fits || REJECT(it,
                          "the step '%s' must take a counter and then the call's other operands, "
                          "and return whether to go on",
                          diag_name(it->front->arena, it->step));
}

static bool parse(struct iteration *it)
{
    unsigned count = LLVMGetNumArgOperands(it->call);
    it->step = count ? LLVMIsAFunction(trace_origin(it->front, LLVMGetOperand(it->call, 0))) : NULL;
    if (!it->step || LLVMGetFirstUse(it->call))
        return REJECT(it, "'" ENTRY_PREFIX
                          "fixed_point' takes a function by name, and returns nothing");
    for (const char *name;
         it->next < count &&
         (name = marker_spelled(it->front, LLVMGetOperand(it->call, it->next)));) {
        it->next++;
        if (!take_marker(it, name))
            return false;
    }
    if (!it->has_state)
        return REJECT(
            it, "a fixed point needs 'enzyme_fp_state', with a pointer and a number of bytes");
    return take_arguments(it);
}

static LLVMValueRef begin(struct iteration *it, const char *role, LLVMTypeRef result,
                          value_list operands)
{
    struct front *front = it->front;
    return helper_begin(front, it->step,
                        arena_printf(front->arena, "%s.%s", llvm_name(it->step), role), result,
                        helper_types(front, operands));
}

/* One step, which gives whether to go on. */
static LLVMValueRef define_once(struct iteration *it, LLVMValueRef counter)
{
    struct front *front = it->front;
    value_list operands = {0};
    PUSH(front->arena, operands, counter);
    EACH(i, it->arguments)
        PUSH(front->arena, operands, it->arguments.at[i]);
    LLVMValueRef once = begin(it, "once", LLVMInt1TypeInContext(front->context), operands);
    value_list arguments = helper_parameters(front, once);
    arguments.at[0] = fit_operand(front, arguments.at[0], LLVMTypeOf(LLVMGetParam(it->step, 0)));
    build_return(
        front, LLVMBuildIsNotNull(front->builder, build_abi_call(front, it->step, arguments), ""));
    mark_set(once, MARK_PINNED, "");
    return once;
}

static void watch_regions(struct iteration *it, LLVMValueRef helper)
{
    struct front *front = it->front;
    LLVMTypeRef flag = LLVMInt1TypeInContext(front->context),
                pointer = LLVMTypeOf(it->regions.at[0]);
    LLVMTypeRef types[] = {pointer, pointer, LLVMTypeOf(it->regions.at[1]), flag};
    LLVMValueRef watch = llvm_declare(
        front->module, FIXED_WATCH,
        LLVMFunctionType(LLVMVoidTypeInContext(front->context), types, COUNT(types), false));
    mark_set(watch, MARK_HELPER, "");
    llvm_add_attribute(watch, LLVMAttributeFunctionIndex, "nounwind");
    model_declare(watch, (struct model){"", ".", '.', MODEL_INACTIVE});
    EACH(i, it->converging) {
        LLVMValueRef in[] = {LLVMGetParam(helper, FIXED_CONTROL),
                             LLVMGetParam(helper, FIXED_REGIONS + 2 * i),
                             LLVMGetParam(helper, FIXED_REGIONS + 2 * i + 1),
                             LLVMConstInt(flag, it->converging.at[i], false)};
        fit_call(front, watch, (value_list){in, COUNT(in), COUNT(in)});
    }
}

static LLVMValueRef define_loop(struct iteration *it, LLVMValueRef once, value_list operands,
                                bool watched)
{
    LLVMBuilderRef b = it->front->builder;
    LLVMValueRef loop = begin(it, watched ? "watched" : "fixed_point",
                              LLVMTypeOf(operands.at[FIXED_COUNTER]), operands),
                 first = LLVMGetParam(loop, FIXED_COUNTER);
    if (watched)
        watch_regions(it, loop);
    LLVMBasicBlockRef from[] = {LLVMGetInsertBlock(b),
                                LLVMAppendBasicBlockInContext(it->front->context, loop, "")};
    LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(it->front->context, loop, "");
    LLVMBuildBr(b, from[1]);
    LLVMPositionBuilderAtEnd(b, from[1]);
    LLVMValueRef counter = LLVMBuildPhi(b, LLVMTypeOf(first), "");
    LLVMValueRef incoming[] = {
        first, LLVMBuildAdd(b, counter, LLVMConstInt(LLVMTypeOf(first), 1, false), "")};
    LLVMAddIncoming(counter, incoming, from, 2);
    value_list arguments = {0};
    PUSH(it->front->arena, arguments, counter);
    EACH(i, it->arguments)
        PUSH(it->front->arena, arguments,
             LLVMGetParam(loop, FIXED_REGIONS + it->regions.count + i));
    LLVMValueRef again = fit_call(it->front, once, arguments);
    LLVMBuildCondBr(b, LLVMBuildAnd(b, again, LLVMGetParam(loop, FIXED_WHOLE), ""), from[1], done);
    LLVMPositionBuilderAtEnd(b, done);
    LLVMValueRef steps = LLVMBuildSub(b, incoming[1], first, "");
    LLVMBuildRet(b, LLVMBuildSelect(b, again, steps, LLVMBuildNeg(b, steps, ""), ""));
    return loop;
}

void fixed_point_expand(struct front *front, LLVMValueRef call)
{
    LLVMValueRef zero = LLVMConstNull(LLVMInt64TypeInContext(front->context));
    struct iteration it = {.front = front,
                           .call = call,
                           .next = 1,
                           .most = zero,
                           .reduction = LLVMConstNull(LLVMDoubleTypeInContext(front->context))};
    LLVMPositionBuilderBefore(front->builder, call);
    if (!parse(&it))
        return;
    LLVMValueRef fixed[FIXED_REGIONS] = {
        [FIXED_CONTROL] = LLVMConstNull(LLVMTypeOf(it.regions.at[0])),
        [FIXED_COUNTER] = zero,
        [FIXED_REDUCTION] = it.reduction,
        [FIXED_MOST] = it.most,
        [FIXED_WHOLE] = LLVMConstAllOnes(LLVMInt1TypeInContext(front->context))};
    value_list operands = {fixed, FIXED_REGIONS, FIXED_REGIONS};
    EACH(i, it.regions)
        PUSH(front->arena, operands, it.regions.at[i]);
    EACH(i, it.arguments)
        PUSH(front->arena, operands, it.arguments.at[i]);
    LLVMValueRef once = define_once(&it, zero), watched = define_loop(&it, once, operands, true),
                 loop = define_loop(&it, once, operands, false);
    mark_set(loop, MARK_INSTEAD, llvm_name(watched));
    mark_set(loop, MARK_FIXED, arena_printf(front->arena, "%u", it.converging.count));
    mark_set(loop, MARK_PINNED, "");
    helper_redirect(front, call, loop, operands);
}
