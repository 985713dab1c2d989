/* LLVM's passes, in the order that turns any input into scalar loops with few calls. None of them
 * may change a signature, since inactive calls go to the host's originals. */
#include "prepare/prepare.h"

#include "lift/cfg.h"
#include "request/marks.h"
#include "support/debuginfo.h"

#include <string.h>

#define COMBINE "instcombine<no-verify-fixpoint>"
#define TIDY "sroa<modify-cfg>,early-cse<memssa>,simplifycfg," COMBINE

/* Inlining is what makes the analyses sensitive to
 * context, so it is eager until the calls together could add INLINING_BUDGET. */
enum { LEAST_THRESHOLD = 100, MOST_THRESHOLD = 5000, INLINING_BUDGET = 20000000 };
enum { LIBRARY_FACTOR = 4, INSTRUCTION_COST = 5 };
/* In instructions. The loop passes and GVN take more than linear time on longer functions. */
enum { LONG_FUNCTION = 12000, MOST_MEMBERS = 128 };

/* SROA takes time quadratic in the list of members that a struct's copy carries. */
static void drop_long_layout(LLVMValueRef call)
{
    LLVMValueRef members = llvm_metadata(call, "tbaa.struct");
    if (members && LLVMGetMDNodeNumOperands(members) > 3 * MOST_MEMBERS)
        LLVMSetMetadata(call, llvm_metadata_kind(call, "tbaa.struct"), NULL);
}

unsigned prepare_length(LLVMValueRef function, unsigned *calls)
{
    unsigned count = 0;
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block) {
            LLVMValueRef callee = llvm_is_call(instruction) ? llvm_callee(instruction) : NULL;
            *calls += callee && !LLVMIsDeclaration(callee);
            count++;
        }
    return count;
}

static void allow_inlining(struct scratch *s, LLVMValueRef function, unsigned threshold)
{
    bool from_library = strncmp(llvm_name(function), "adcc_lib", strlen("adcc_lib")) == 0;
    mark_set(function, "function-inline-threshold",
             arena_printf(s->arena, "%u", threshold * (from_library ? LIBRARY_FACTOR : 1)));
    llvm_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    llvm_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    EACH_USE(use, function)
        if (llvm_is_call(LLVMGetUser(use)))
            llvm_remove_attribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, "noinline");
}

static bool is_vector(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

/* LLVM's scalarizer puts the lanes of a value, or their addresses, straight after it, even if that
 * is after a terminator. */
static bool would_be_split(LLVMValueRef value)
{
    EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_vector(LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : user))
            return true;
    }
    return is_vector(value) || llvm_is_aggregate(LLVMTypeOf(value));
}

/* Vectors that fill only part of a register hold the members of points and the like. As scalars
 * they take no shuffles to transpose, and leave the lanes free for whole iterations. */
static bool has_only_short_vectors(LLVMValueRef function)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
    uint64_t widest = 0;
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block) {
            LLVMTypeRef type = LLVMTypeOf(instruction);
            if (LLVMIsAInvokeInst(instruction) && would_be_split(instruction))
                return false;
            if (is_vector(instruction) && llvm_is_float(type) && LLVMIsABinaryOperator(instruction))
                widest = MAX(widest, LLVMStoreSizeOfType(layout, type));
        }
    return widest && widest < llvm_vector_bytes(function);
}

/* GVN's partial redundancy elimination would carry loads round loops, where they must be cached. */
static void simplify_loops(LLVMValueRef function)
{
    unsigned calls = 0;
    if (prepare_length(function, &calls) > LONG_FUNCTION)
        return;
    if (has_only_short_vectors(function))
        llvm_run_function_passes(function,
                                 "scalarizer<load-store>,sroa<modify-cfg>,early-cse<memssa>");
    /* Inputs are best made without unrolling, which leaves a ban on it in each loop. Short loops of
     * fixed length must go all the same, or their arrays stay in memory. */
    struct arena arena = {0};
    EACH_BLOCK(block, function)
        if (!loop_is_vectorised(&arena, LLVMGetBasicBlockTerminator(block)))
            LLVMSetMetadata(LLVMGetBasicBlockTerminator(block),
                            llvm_metadata_kind(function, "llvm.loop"), NULL);
    arena_release(&arena);
    llvm_run_function_passes(
        function, "jump-threading,correlated-propagation,simplifycfg,"
                  "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg," COMBINE
                  ",loop(indvars,loop-deletion,loop-unroll-full),sroa<modify-cfg>,"
                  "gvn<no-pre;no-load-pre>,sccp," COMBINE
                  ",jump-threading,dse,loop-mssa(licm),adce,simplifycfg," COMBINE);
}

void prepare_simplify_function(LLVMValueRef function)
{
    simplify_loops(function);
    llvm_run_function_passes(function, "sccp," TIDY
                                       ",loop-unroll<O3;no-partial;no-peeling;no-runtime>," TIDY);
    simplify_loops(function);
}

/* C++ lets its own calls of new and delete be left out, so no program can see what they change. */
static void declare_allocations(LLVMValueRef function)
{
    enum { OWN_STATE = 0xc, ARGUMENTS = 0x3 };
    bool frees = strncmp(llvm_name(function), "_Zd", 3) == 0;
    if (!LLVMIsDeclaration(function) || (!frees && strncmp(llvm_name(function), "_Zn", 3) != 0))
        return;
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (llvm_is_call(call) && llvm_attribute(call, LLVMAttributeFunctionIndex, "builtin"))
            llvm_add_number(call, LLVMAttributeFunctionIndex, "memory",
                            OWN_STATE | (frees ? ARGUMENTS : 0));
    }
}

static bool has_variable_array(LLVMValueRef function)
{
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block)
            if (LLVMIsAAllocaInst(instruction) && !LLVMIsConstant(LLVMGetOperand(instruction, 0)))
                return true;
    return false;
}

/* LLVM inlines a function with an array of variable length only if it is told to. */
static void inline_variable_arrays(struct scratch *s, unsigned longest)
{
    bool any = false;
    EACH_FUNCTION(function, s->module) {
        unsigned calls = 0;
        if (!mark_of(function, "function-inline-threshold") ||
            llvm_attribute(function, LLVMAttributeFunctionIndex, "noinline") ||
            !has_variable_array(function) || prepare_length(function, &calls) > longest || calls)
            continue;
        EACH_USE(use, function)
            if (llvm_is_call(LLVMGetUser(use)) && llvm_callee(LLVMGetUser(use)) == function) {
                llvm_add_attribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, "alwaysinline");
                any = true;
            }
    }
    if (any)
        llvm_run_passes(s->module, "always-inline");
}

void prepare_simplify(struct scratch *s, bool optimize)
{
    unsigned calls = 1;
    EACH_FUNCTION(function, s->module) {
        prepare_length(function, &calls);
        EACH_USE(use, function)
            if (LLVMGetIntrinsicID(function))
                drop_long_layout(LLVMGetUser(use));
    }
    unsigned threshold = MAX(LEAST_THRESHOLD, MIN(MOST_THRESHOLD, INLINING_BUDGET / calls));
    EACH_FUNCTION(function, s->module) {
        declare_allocations(function);
        if (!LLVMIsDeclaration(function))
            allow_inlining(s, function, threshold);
    }
    if (!optimize) {
        llvm_run_passes(s->module, "always-inline,function(sroa<modify-cfg>,simplifycfg)");
        return;
    }
    llvm_run_passes(s->module, "inferattrs,function(lower-expect,sroa<modify-cfg>,simplifycfg),"
                               "always-inline,"
                               "cgscc(devirt<4>(inline,function(" TIDY "),function-attrs))");
    inline_variable_arrays(s, threshold / INSTRUCTION_COST);
    EACH_FUNCTION(function, s->module)
        if (!LLVMIsDeclaration(function))
            simplify_loops(function);
    prepare_recursions(s);
}

/* A short memmove goes through a buffer, so that its bytes may be handled in any order. */
static void buffer_move(LLVMBuilderRef builder, LLVMValueRef call)
{
    enum { SHORT_MOVE = 512 };
    LLVMValueRef callee = llvm_callee(call);
    if (!callee || strncmp(llvm_name(callee), "llvm.memmove.", strlen("llvm.memmove.")) != 0)
        return;
    LLVMValueRef size = LLVMGetOperand(call, 2);
    if (!LLVMIsAConstantInt(size) || LLVMConstIntGetZExtValue(size) > SHORT_MOVE)
        return;
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetTypeContext(LLVMTypeOf(size)));
    LLVMPositionBuilderBefore(
        builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(llvm_function_of(call))));
    LLVMValueRef buffer = LLVMBuildArrayAlloca(builder, byte, size, "");
    LLVMPositionBuilderBefore(builder, call);
    LLVMBuildMemCpy(builder, buffer, 1, LLVMGetOperand(call, 1), 1, size);
    LLVMBuildMemCpy(builder, LLVMGetOperand(call, 0), 1, buffer, 1, size);
    LLVMInstructionEraseFromParent(call);
}

/* Their lanes are packed closer than long doubles are in memory, which no analysis expects. */
static void split_long_doubles(LLVMValueRef function)
{
    bool found = false;
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block) {
            if (LLVMIsAInvokeInst(instruction) && would_be_split(instruction))
                return;
            found |=
                is_vector(instruction) &&
                LLVMGetTypeKind(llvm_scalar_type(LLVMTypeOf(instruction))) == LLVMX86_FP80TypeKind;
        }
    if (found)
        llvm_run_function_passes(function, "scalarizer");
}

void prepare_canonicalize(struct scratch *s)
{
    EACH_FUNCTION(function, s->module)
        split_long_doubles(function);
    /* Without a target, LLVM simplifies a target's intrinsics only once they have been expanded. */
    bool expanded = false;
    EACH_FUNCTION(function, s->module)
        expanded |= strncmp(llvm_name(function), "llvm.x86.ss", strlen("llvm.x86.ss")) == 0 ||
                    strncmp(llvm_name(function), "llvm.x86.avx", strlen("llvm.x86.avx")) == 0;
    llvm_run_passes(s->module, expanded ? "function(sroa<preserve-cfg>," COMBINE ")"
                                        : "function(sroa<preserve-cfg>)");
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(s->module));
    EACH_FUNCTION(function, s->module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block)
                if (LLVMIsACallInst(instruction))
                    buffer_move(builder, instruction);
    LLVMDisposeBuilder(builder);
    llvm_run_passes(s->module, "function(unreachableblockelim,lower-switch)");
    /* fix-irreducible loses a phi's value if a block branches to two entries of one cycle. */
    EACH_FUNCTION(function, s->module)
        if (!LLVMIsDeclaration(function) && cfg_build(s->arena, function, true)->irreducible)
            llvm_run_function_passes(function, "break-crit-edges");
    llvm_run_passes(s->module, "function(fix-irreducible,lcssa)");
}
