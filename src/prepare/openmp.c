/* OpenMP's reductions and atomic updates, as plain code under a lock. The library would call a
 * reduction's combiner out of sight, and a float and its tangent cannot change in one instruction.
 * With no parallel regions, updates become loops round a compare-and-swap. */
#include "lift/cfg.h"
#include "prepare/prepare.h"
#include "prepare/rewrite.h"
#include "spaces/spaces.h"

#include <stdlib.h>
#include <string.h>

struct rewriter {
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
};

static struct rewriter open_rewriter(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    return (struct rewriter){module, context, LLVMCreateBuilderInContext(context)};
}

static void call(struct rewriter *r, const char *name, LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef types[count + 1];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(r->context), types, count, false);
    LLVMValueRef made =
        LLVMBuildCall2(r->builder, type, llvm_declare(r->module, name, type), arguments, count, "");
    llvm_add_attribute(made, LLVMAttributeFunctionIndex, "nounwind");
}

/* Each of these takes a place and a thread first, and a lock last. A result of 1 tells the thread
 * to combine its own copy with the original. */
void rewrite_reductions(LLVMModuleRef module)
{
    static const struct {
        const char *name, *replacement;
        bool waits;
    } steps[] = {
        {"__kmpc_reduce", "__kmpc_critical", false},
        {"__kmpc_reduce_nowait", "__kmpc_critical", false},
        {"__kmpc_end_reduce", "__kmpc_end_critical", true},
        {"__kmpc_end_reduce_nowait", "__kmpc_end_critical", false},
    };
    struct rewriter r = open_rewriter(module);
    for (size_t i = 0; i < COUNT(steps); i++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, steps[i].name);
        if (!function)
            continue;
        EACH_USE(use, function) {
            LLVMValueRef old = LLVMGetUser(use);
            if (!LLVMIsACallInst(old) || LLVMGetNumArgOperands(old) < 3)
                continue;
            LLVMValueRef arguments[] = {LLVMGetOperand(old, 0), LLVMGetOperand(old, 1),
                                        LLVMGetOperand(old, LLVMGetNumArgOperands(old) - 1)};
            LLVMPositionBuilderBefore(r.builder, old);
            call(&r, steps[i].replacement, arguments, 3);
            if (steps[i].waits)
                call(&r, "__kmpc_barrier", arguments, 2);
            if (!llvm_is_void(LLVMTypeOf(old)))
                LLVMReplaceAllUsesWith(old, LLVMConstInt(LLVMTypeOf(old), 1, false));
            LLVMInstructionEraseFromParent(old);
        }
    }
    LLVMDisposeBuilder(r.builder);
}

static bool is_sum(LLVMValueRef instruction)
{
    return LLVMIsAAtomicRMWInst(instruction) && !LLVMGetFirstUse(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingMonotonic &&
           (LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpFAdd ||
            LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpFSub);
}

/* Sums commute, so they need no lock unless something may look at one that is under way. */
static bool may_observe_sum(LLVMValueRef instruction)
{
    if (LLVMIsAAtomicRMWInst(instruction))
        return LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg ||
               (llvm_is_float(LLVMTypeOf(instruction)) && !is_sum(instruction));
    LLVMValueRef data =
        LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0) : instruction;
    bool narrow = llvm_is_integer(LLVMTypeOf(data)) && llvm_lanes(LLVMTypeOf(data)) == 1 &&
                  LLVMGetIntTypeWidth(LLVMTypeOf(data)) < 16;
    return LLVMIsAtomic(instruction) && !LLVMIsAFenceInst(instruction) && !narrow;
}

static LLVMValueRef extreme(struct rewriter *r, const char *name, LLVMValueRef x, LLVMValueRef y)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef function =
        LLVMGetIntrinsicDeclaration(r->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(r->builder, LLVMGlobalGetValueType(function), function,
                          (LLVMValueRef[]){x, y}, 2, "");
}

static LLVMValueRef updated(struct rewriter *r, LLVMValueRef update, LLVMValueRef old)
{
    LLVMValueRef operand = LLVMGetOperand(update, 1);
    switch (LLVMGetAtomicRMWBinOp(update)) {
    case LLVMAtomicRMWBinOpAdd:
        return LLVMBuildAdd(r->builder, old, operand, "");
    case LLVMAtomicRMWBinOpSub:
        return LLVMBuildSub(r->builder, old, operand, "");
    case LLVMAtomicRMWBinOpAnd:
        return LLVMBuildAnd(r->builder, old, operand, "");
    case LLVMAtomicRMWBinOpOr:
        return LLVMBuildOr(r->builder, old, operand, "");
    case LLVMAtomicRMWBinOpXor:
        return LLVMBuildXor(r->builder, old, operand, "");
    case LLVMAtomicRMWBinOpFAdd:
        return LLVMBuildFAdd(r->builder, old, operand, "");
    case LLVMAtomicRMWBinOpFSub:
        return LLVMBuildFSub(r->builder, old, operand, "");
    case LLVMAtomicRMWBinOpFMax:
        return extreme(r, "llvm.maxnum", old, operand);
    case LLVMAtomicRMWBinOpFMin:
        return extreme(r, "llvm.minnum", old, operand);
    case LLVMAtomicRMWBinOpFMaximum:
        return extreme(r, "llvm.maximum", old, operand);
    case LLVMAtomicRMWBinOpFMinimum:
        return extreme(r, "llvm.minimum", old, operand);
    default:
        return operand;
    }
}

static bool holds_float(LLVMValueRef value)
{
    return llvm_is_float(LLVMTypeOf(LLVMIsABitCastInst(value) ? LLVMGetOperand(value, 0) : value));
}

static void finish_update(struct rewriter *r, LLVMValueRef update, LLVMValueRef stored,
                          LLVMValueRef result)
{
    LLVMSetAlignment(LLVMBuildStore(r->builder, stored, LLVMGetOperand(update, 0)),
                     LLVMGetAlignment(update));
    call(r, "adcc_atomic_end", NULL, 0);
    LLVMReplaceAllUsesWith(update, result);
    LLVMInstructionEraseFromParent(update);
}

static void lock_update(struct rewriter *r, LLVMValueRef update)
{
    LLVMPositionBuilderBefore(r->builder, update);
    call(r, "adcc_atomic_begin", NULL, 0);
    LLVMValueRef old =
        LLVMBuildLoad2(r->builder, LLVMTypeOf(update), LLVMGetOperand(update, 0), "");
    LLVMSetAlignment(old, LLVMGetAlignment(update));
    finish_update(r, update, updated(r, update, old), old);
}

static bool only_computes(LLVMValueRef first, LLVMValueRef end)
{
    for (LLVMValueRef i = first; i != end; i = LLVMGetNextInstruction(i))
        if (LLVMIsAtomic(i) || (llvm_is_call(i) && !LLVMIsAIntrinsicInst(i)))
            return false;
    return true;
}

static bool is_result(LLVMValueRef value, LLVMValueRef exchange, unsigned index)
{
    return LLVMIsAExtractValueInst(value) && LLVMGetOperand(value, 0) == exchange &&
           LLVMGetIndices(value)[0] == index;
}

/* The load that starts `old = load p; while (!compare_exchange(p, &old, f(old)));`, or NULL. */
static LLVMValueRef retried_load(LLVMValueRef exchange)
{
    LLVMBasicBlockRef loop = LLVMGetInstructionParent(exchange);
    LLVMValueRef old = LLVMGetOperand(exchange, 1), latch = LLVMGetBasicBlockTerminator(loop);
    if (!LLVMIsAPHINode(old) || LLVMGetInstructionParent(old) != loop ||
        LLVMCountIncoming(old) != 2 || !LLVMIsABranchInst(latch) || !LLVMIsConditional(latch) ||
        !is_result(LLVMGetCondition(latch), exchange, 1) || LLVMGetSuccessor(latch, 1) != loop)
        return NULL;
    unsigned entry = LLVMGetIncomingBlock(old, 0) == loop;
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetIncomingValue(old, entry));
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(old, entry));
    bool straight = load && LLVMGetInstructionParent(load) == LLVMGetInstructionParent(jump) &&
                    LLVMGetNumSuccessors(jump) == 1 &&
                    only_computes(LLVMGetNextInstruction(load), jump) &&
                    only_computes(old, exchange);
    return straight && LLVMGetOperand(load, 0) == LLVMGetOperand(exchange, 0) ? load : NULL;
}

/* The whole loop is locked: a value that compares equal may have had its tangent changed. */
static void lock_retry_loop(struct rewriter *r, LLVMValueRef exchange)
{
    LLVMValueRef load = retried_load(exchange);
    if (!load)
        return;
    LLVMPositionBuilderBefore(r->builder, load);
    call(r, "adcc_atomic_begin", NULL, 0);
    LLVMSetOrdering(load, LLVMAtomicOrderingNotAtomic);
    LLVMPositionBuilderBefore(r->builder, exchange);
    LLVMValueRef result = LLVMBuildInsertValue(r->builder, LLVMGetPoison(LLVMTypeOf(exchange)),
                                               LLVMGetOperand(exchange, 1), 0, "");
    result = LLVMBuildInsertValue(r->builder, result,
                                  LLVMConstAllOnes(LLVMInt1TypeInContext(r->context)), 1, "");
    finish_update(r, exchange, LLVMGetOperand(exchange, 2), result);
}

static void lock_updates(struct rewriter *r, LLVMValueRef function, bool sums_too)
{
    struct arena arena = {0};
    const struct cfg *returning = cfg_build(&arena, function, true);
    bool had_loop = false;
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(i, block)
            if (!cfg_block(returning, block)) {
                break;
            } else if (LLVMIsAAtomicRMWInst(i) && holds_float(LLVMGetOperand(i, 1)) &&
                       (sums_too || !is_sum(i))) {
                lock_update(r, i);
            } else if (LLVMIsAAtomicCmpXchgInst(i) && holds_float(LLVMGetOperand(i, 2))) {
                lock_retry_loop(r, i);
                had_loop = true;
            }
    arena_release(&arena);
    if (had_loop)
        llvm_run_function_passes(function, "instsimplify,simplifycfg,instsimplify");
}

/* Whether it computes with a float, or with what may be an address. */
static bool needs_exchange(LLVMValueRef update)
{
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    LLVMValueRef operand = LLVMGetOperand(update, 1);
    bool sums = operation == LLVMAtomicRMWBinOpFAdd || operation == LLVMAtomicRMWBinOpFSub;
    if (llvm_is_float(LLVMTypeOf(update)))
        return operation != LLVMAtomicRMWBinOpXchg && llvm_lanes(LLVMTypeOf(update)) == 1 &&
               (!sums || LLVMGetFirstUse(update));
    if (!llvm_is_integer(LLVMTypeOf(update)) || LLVMGetIntTypeWidth(LLVMTypeOf(update)) != 64)
        return false;
    if (operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub)
        return !LLVMIsAConstantInt(operand) || llabs(LLVMConstIntGetSExtValue(operand)) != 1;
    return operation == LLVMAtomicRMWBinOpAnd || operation == LLVMAtomicRMWBinOpOr ||
           operation == LLVMAtomicRMWBinOpXor;
}

/* The loop is a function to be inlined, since LLVM-C cannot split a block. */
static void retry_update(struct rewriter *r, LLVMValueRef update)
{
    LLVMBuilderRef b = r->builder;
    LLVMValueRef operands[] = {LLVMGetOperand(update, 0), LLVMGetOperand(update, 1)};
    LLVMTypeRef type = LLVMTypeOf(update), types[] = {LLVMTypeOf(operands[0]), type};
    LLVMTypeRef signature = LLVMFunctionType(type, types, 2, false),
                bits = LLVMIntTypeInContext(
                    r->context, LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(r->module), type));
    LLVMValueRef helper = LLVMAddFunction(r->module, "adcc.retry", signature);
    LLVMSetLinkage(helper, LLVMInternalLinkage);
    llvm_add_attribute(helper, LLVMAttributeFunctionIndex, "alwaysinline");
    LLVMPositionBuilderBefore(b, update);
    LLVMReplaceAllUsesWith(update, LLVMBuildCall2(b, signature, helper, operands, 2, ""));
    LLVMSetOperand(update, 1, LLVMGetParam(helper, 1));
    LLVMSetCurrentDebugLocation2(b, NULL);
    LLVMBasicBlockRef blocks[3];
    for (size_t i = 0; i < COUNT(blocks); i++)
        blocks[i] = LLVMAppendBasicBlockInContext(r->context, helper, "");
    LLVMPositionBuilderAtEnd(b, blocks[0]);
    LLVMBuildBr(b, blocks[1]);
    LLVMPositionBuilderAtEnd(b, blocks[1]);
    LLVMValueRef address = LLVMGetParam(helper, 0), seen = LLVMBuildLoad2(b, bits, address, "");
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    LLVMSetAlignment(seen, LLVMGetAlignment(update));
    LLVMValueRef old = LLVMBuildBitCast(b, seen, type, "");
    LLVMValueRef exchange = LLVMBuildAtomicCmpXchg(
        b, address, seen, LLVMBuildBitCast(b, updated(r, update, old), bits, ""),
        LLVMGetOrdering(update), LLVMAtomicOrderingMonotonic, false);
    LLVMBuildCondBr(b, LLVMBuildExtractValue(b, exchange, 1, ""), blocks[2], blocks[1]);
    LLVMPositionBuilderAtEnd(b, blocks[2]);
    LLVMBuildRet(b, old);
    LLVMInstructionEraseFromParent(update);
}

static void retry_updates(struct scratch *s)
{
    struct rewriter r = open_rewriter(s->module);
    bool found = false;
    EACH_FUNCTION(function, s->module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block)
                if (LLVMIsAAtomicRMWInst(instruction) && needs_exchange(instruction)) {
                    retry_update(&r, instruction);
                    found = true;
                }
    LLVMDisposeBuilder(r.builder);
    if (found)
        llvm_run_passes(s->module, "always-inline");
}

void rewrite_atomics(struct scratch *s)
{
    if (!LLVMGetNamedFunction(s->module, "__kmpc_fork_call") &&
        !LLVMGetNamedFunction(s->module, "__kmpc_fork_call_if")) {
        if (spaces_platform(s->module) == PLATFORM_HOST)
            retry_updates(s);
        return;
    }
    struct rewriter r = open_rewriter(s->module);
    bool observed = false;
    EACH_FUNCTION(function, s->module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block)
                observed |= may_observe_sum(instruction);
    /* Any other function may reach the output as it is here. */
    EACH_FUNCTION(function, s->module)
        if (!LLVMIsDeclaration(function) && scratch_original(s, function))
            lock_updates(&r, function, observed);
    EACH(i, s->entries)
        lock_updates(&r, s->entries.at[i], observed);
    LLVMDisposeBuilder(r.builder);
}
