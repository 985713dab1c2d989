/* A registration is lost wherever the front end's optimiser has inlined its function. Debug
 * information says where that is. Without it, what a request reaches is searched for the function's
 * calls, and for the library calls and the numbers that its body would have brought along. */
#include "request/registrations.h"

#include "support/debuginfo.h"
#include "support/map.h"

#include <llvm-c/DebugInfo.h>
#include <math.h>

typedef VEC(LLVMValueRef) function_list;

/* Front ends give every parameter a stack slot, which the first of LLVM's passes takes away. */
static bool was_optimised(LLVMValueRef function)
{
    if (!mark_of(function, "target-cpu") ||
        llvm_attribute(function, LLVMAttributeFunctionIndex, "optnone"))
        return false;
    EACH_INSTRUCTION(instruction, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAStoreInst(instruction) && LLVMIsAArgument(LLVMGetOperand(instruction, 0)) &&
            LLVMIsAAllocaInst(LLVMGetOperand(instruction, 1)) &&
            !LLVMGetNextUse(LLVMGetFirstUse(LLVMGetOperand(instruction, 0))))
            return false;
    return true;
}

static bool was_in_sight(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && LLVMCountParams(function) &&
           !mark_of(function, MARK_HELPER) && LLVMGetLinkage(function) != LLVMWeakAnyLinkage &&
           was_optimised(function);
}

/* Even without inlining, callers use the argument in place of a result that is known to equal it.
 */
static bool returns_argument(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (llvm_is_float(result_type(function)) && llvm_attribute(function, i + 1, "returned"))
            return true;
    return false;
}

/* Nor do they compute an argument that the body ignores, though a rule may not. */
static bool drops_argument(LLVMValueRef function, LLVMValueRef caller)
{
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!llvm_is_call(call) || llvm_function_of(call) != caller)
            continue;
        for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
            if (LLVMIsPoison(LLVMGetOperand(call, i)) &&
                !llvm_is_integer(LLVMTypeOf(LLVMGetOperand(call, i))))
                return registered_with_rule(function);
    }
    return false;
}

static bool is_replaced(LLVMValueRef function, const struct request *request)
{
    return mark_of(function, mark_of_rule(request)) || mark_of(function, MARK_INACTIVE) ||
           mark_of(function, MARK_LIKE);
}

static void reach(struct arena *arena, LLVMValueRef value, struct map *seen, function_list *found)
{
    if (!value || !LLVMIsAConstant(value) || !map_add(arena, seen, value))
        return;
    if (LLVMIsAFunction(value))
        PUSH(arena, *found, value);
    else
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            reach(arena, LLVMGetOperand(value, (unsigned)i), seen, found);
}

/* Adds the constants that the function names to `seen`, and the new functions to `found`. */
static void scan(struct arena *arena, LLVMValueRef function, struct map *seen, function_list *found)
{
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block)
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
                reach(arena, LLVMGetOperand(instruction, (unsigned)i), seen, found);
}

static bool holds_scope(struct arena *arena, LLVMValueRef caller, LLVMValueRef subprogram)
{
    EACH_BLOCK(block, caller)
        EACH_INSTRUCTION(instruction, block)
            for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction); at;
                 at = LLVMDILocationGetInlinedAt(at))
                if (debug_subprogram_at(arena, instruction, at) == subprogram)
                    return true;
    return false;
}

/* LLVM rewrites some calls of libm, such as those of pow and sqrt, when it learns their operands.
 */
static bool is_lasting_call(LLVMValueRef value)
{
    return LLVMIsAFunction(value) && LLVMIsDeclaration(value) && !LLVMGetIntrinsicID(value) &&
           !llvm_attribute(value, LLVMAttributeFunctionIndex, "noreturn") &&
           !llvm_attribute(value, LLVMAttributeFunctionIndex, "memory");
}

static bool is_unusual_number(LLVMValueRef value)
{
    LLVMBool rounded;
    double number = LLVMIsAConstantFP(value) ? 16 * LLVMConstRealGetDouble(value, &rounded) : 0;
    return number != trunc(number);
}

struct traces {
    unsigned all, found;
};

static struct traces count_traces(LLVMValueRef function, bool (*is_trace)(LLVMValueRef),
                                  const struct map *named)
{
    struct traces traces = {0};
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block)
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
                LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
                traces.all += is_trace(operand);
                traces.found += is_trace(operand) && map_get(named, operand);
            }
    return traces;
}

/* An optimiser that left a call which nothing told it to leave has declined to inline the function,
 * or has not seen its body. */
static bool has_plain_call(LLVMValueRef function)
{
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (llvm_is_call(call) && llvm_callee(call) == function &&
            !llvm_attribute(llvm_function_of(call), LLVMAttributeFunctionIndex, "optnone") &&
            !llvm_attribute(call, LLVMAttributeFunctionIndex, "noinline"))
            return true;
    }
    return false;
}

/* What the compiler is taken to have done to the function in `caller`; NULL if nothing. */
static const char *evidence(struct arena *arena, LLVMValueRef function, LLVMValueRef caller,
                            bool called)
{
    if (returns_argument(function) && was_optimised(caller))
        return "may have bypassed it";
    if (drops_argument(function, caller))
        return "has dropped an argument of it";
    if (llvm_attribute(function, LLVMAttributeFunctionIndex, "noinline"))
        return NULL;
    LLVMValueRef subprogram = debug_subprogram(function);
    bool leaves_code =
        !LLVMIsAReturnInst(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    if (subprogram && debug_subprogram(caller) && leaves_code)
        return holds_scope(arena, caller, subprogram) ? "has inlined it" : NULL;
    struct map named = {0};
    scan(arena, caller, &named, &(function_list){0});
    struct traces traces =
        count_traces(function, called ? is_unusual_number : is_lasting_call, &named);
    bool suspect = called ? traces.all && traces.found == traces.all : !traces.all || traces.found;
    return suspect && was_optimised(caller) ? "may have inlined it" : NULL;
}

static bool check_function(struct front *front, const struct request *request,
                           LLVMValueRef function, function_list callers)
{
    bool called = has_plain_call(function);
    EACH(i, callers) {
        const char *verb = evidence(front->arena, function, callers.at[i], called);
        if (!verb)
            continue;
        diag_report(front->diag, request->optional ? DIAG_WARNING : DIAG_ERROR, function,
                    "%s '%s': '%s' is registered, but the compiler %s in '%s'",
                    request->optional ? "skipping" : "cannot differentiate",
                    diag_name(front->arena, request->primal), diag_name(front->arena, function),
                    verb, diag_name(front->arena, callers.at[i]));
        diag_report(
            front->diag, DIAG_HELP, NULL,
            "declare it 'ADCC_CUSTOM' or '__attribute__((noinline, optnone))', or make the IR with "
            "'-Xclang -disable-llvm-passes'");
        return false;
    }
    return true;
}

bool registrations_survive(struct front *front, const struct request *request)
{
    function_list suspects = {0}, found = {0}, callers = {0};
    EACH_FUNCTION(function, front->module)
        if (is_replaced(function, request) && was_in_sight(function))
            PUSH(front->arena, suspects, function);
    struct map reached = {0};
    reach(front->arena, suspects.count ? request->primal : NULL, &reached, &found);
    EACH(i, found)
        if (!LLVMIsDeclaration(found.at[i]) && !is_replaced(found.at[i], request)) {
            scan(front->arena, found.at[i], &reached, &found);
            PUSH(front->arena, callers, found.at[i]);
        }
    bool survive = true;
    EACH(i, suspects)
        survive &= check_function(front, request, suspects.at[i], callers);
    return survive;
}
