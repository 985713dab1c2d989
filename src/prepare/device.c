#include "prepare/device.h"

#include "linearize/rules.h"
#include "runtime/device.h"
#include "spaces/device.h"
#include "support/names.h"

#include <string.h>

enum { SHUFFLE_OPERANDS = 5, USE_DEPTH = 5, WORD_BITS = 32 };

/* A body from the library works on the bits of its argument. */
static void hide_body(LLVMValueRef function)
{
    LLVMValueRef bin =
        LLVMAddFunction(LLVMGetGlobalParent(function), "", LLVMGlobalGetValueType(function));
    llvm_move_body(function, bin);
    if (!rule_for_function(function))
        llvm_move_body(bin, function);
    else
        LLVMSetLinkage(function, LLVMExternalLinkage);
    LLVMDeleteFunction(bin);
}

/* libdevice's sincos stores what its sin and cos return. */
static void split_sincos(struct arena *arena, LLVMBuilderRef builder, LLVMValueRef function)
{
    const char *name = llvm_name(function), *stem = strstr(name, "sincos");
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!LLVMIsACallInst(call) || LLVMGetCalledValue(call) != function)
            continue;
        LLVMValueRef x = LLVMGetOperand(call, 0);
        LLVMTypeRef real = LLVMTypeOf(x), type = LLVMFunctionType(real, &real, 1, false);
        LLVMPositionBuilderBefore(builder, call);
        for (unsigned i = 0; i < 2; i++) {
            const char *part = arena_printf(arena, "%.*s%s%s", (int)(stem - name), name,
                                            i ? "cos" : "sin", stem + strlen("sincos"));
            LLVMValueRef callee = llvm_declare(LLVMGetGlobalParent(function), part, type);
            LLVMBuildStore(builder, LLVMBuildCall2(builder, type, callee, &x, 1, ""),
                           LLVMGetOperand(call, i + 1));
        }
        LLVMInstructionEraseFromParent(call);
    }
}

void rewrite_device_calls(struct arena *arena, LLVMModuleRef module)
{
    static const char *const sincos[] = {"__nv_sincos __nv_sincosf __nv_fast_sincosf"};
    if (!device_is_target(module))
        return;
    const struct names *both = NAMES_INDEX(arena, sincos);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    EACH_FUNCTION(function, module) {
        char stem[RULE_NAME_BYTES];
        if (names_find(both, llvm_name(function)))
            split_sincos(arena, builder, function);
        if (!LLVMIsDeclaration(function) && device_math_stem(function, stem, sizeof stem))
            hide_body(function);
        if (LLVMIsDeclaration(function))
            continue;
        llvm_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    }
    LLVMDisposeBuilder(builder);
}

struct shuffler {
    struct arena *arena;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    struct map halves; /* two words -> the shuffle of both, of which one word has been taken */
};

static bool is_opcode(LLVMValueRef value, LLVMOpcode opcode)
{
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode;
}

static bool comes_from(LLVMValueRef bits, LLVMTypeRef real)
{
    return is_opcode(bits, LLVMBitCast) && LLVMTypeOf(LLVMGetOperand(bits, 0)) == real;
}

static bool becomes(LLVMValueRef bits, LLVMTypeRef real, unsigned depth)
{
    EACH_USE(use, bits) {
        LLVMValueRef user = LLVMGetUser(use);
        bool packs = is_opcode(user, LLVMZExt) || is_opcode(user, LLVMShl) ||
                     is_opcode(user, LLVMOr) || is_opcode(user, LLVMInsertElement);
        if (is_opcode(user, LLVMBitCast) ? LLVMTypeOf(user) == real
                                         : packs && depth && becomes(user, real, depth - 1))
            return true;
    }
    return false;
}

static LLVMValueRef build_move(struct shuffler *s, LLVMValueRef *operands, LLVMTypeRef real)
{
    LLVMTypeRef word = LLVMTypeOf(operands[1]), types[] = {real, word, word, word, word};
    LLVMTypeRef type = LLVMFunctionType(real, types, SHUFFLE_OPERANDS, false);
    bool single = LLVMGetTypeKind(real) == LLVMFloatTypeKind;
    LLVMValueRef callee = llvm_declare(
        s->module, single ? "adcc.device.shuffle_float" : "adcc.device.shuffle_double", type);
    llvm_add_attribute(callee, LLVMAttributeFunctionIndex, "convergent");
    llvm_add_attribute(callee, LLVMAttributeFunctionIndex, "nounwind");
    operands[0] = LLVMBuildBitCast(s->builder, operands[0], real, "");
    return LLVMBuildCall2(s->builder, type, callee, operands, SHUFFLE_OPERANDS, "");
}

/* The 64 bits of which the word is one half, or NULL. */
static LLVMValueRef pair_of(const struct shuffler *s, LLVMValueRef word, bool *high)
{
    LLVMValueRef pair = is_opcode(word, LLVMTrunc) || is_opcode(word, LLVMExtractElement)
                            ? LLVMGetOperand(word, 0)
                            : NULL;
    if (!pair || LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(s->module), LLVMTypeOf(pair)) != 64)
        return NULL;
    if (is_opcode(word, LLVMExtractElement)) {
        *high = !LLVMIsNull(LLVMGetOperand(word, 1));
        return LLVMIsAConstantInt(LLVMGetOperand(word, 1)) ? pair : NULL;
    }
    *high = is_opcode(pair, LLVMLShr) &&
            LLVMGetOperand(pair, 1) == LLVMConstInt(LLVMTypeOf(pair), WORD_BITS, false);
    return *high ? LLVMGetOperand(pair, 0) : pair;
}

static LLVMValueRef move_half(struct shuffler *s, LLVMValueRef call, LLVMValueRef *operands)
{
    LLVMTypeRef real = LLVMDoubleTypeInContext(s->context),
                bits = LLVMInt64TypeInContext(s->context);
    bool high = false;
    LLVMValueRef pair = pair_of(s, operands[0], &high);
    if (!pair || (!comes_from(pair, real) && !becomes(call, real, USE_DEPTH)))
        return NULL;
    LLVMValueRef whole = map_get(&s->halves, pair);
    bool same = whole && LLVMGetInstructionParent(whole) == LLVMGetInstructionParent(call);
    for (unsigned i = 1; same && i < SHUFFLE_OPERANDS; i++)
        same = LLVMGetOperand(whole, i) == operands[i];
    operands[0] = pair;
    whole = same ? whole : build_move(s, operands, real);
    map_put(s->arena, &s->halves, pair, same ? NULL : whole);
    LLVMValueRef shift = LLVMConstInt(bits, high ? WORD_BITS : 0, false);
    return LLVMBuildTrunc(
        s->builder,
        LLVMBuildLShr(s->builder, LLVMBuildBitCast(s->builder, whole, bits, ""), shift, ""),
        LLVMTypeOf(call), "");
}

static bool rewrite_shuffle(struct shuffler *s, LLVMValueRef call, enum shuffle how)
{
    LLVMTypeRef word = LLVMInt32TypeInContext(s->context),
                real = LLVMFloatTypeInContext(s->context);
    LLVMValueRef zero = LLVMConstNull(word);
    LLVMValueRef operands[] = {LLVMGetOperand(call, 1), LLVMConstInt(word, how, false), zero,
                               LLVMGetOperand(call, 0), zero};
    for (unsigned i = 2; how != SHUFFLE_PERMUTE && i < SHUFFLE_OPERANDS; i++)
        operands[i] = LLVMGetOperand(call, i == 2 ? 0 : i - 1);
    LLVMPositionBuilderBefore(s->builder, call);
    bool single =
        LLVMTypeOf(call) == real || comes_from(operands[0], real) || becomes(call, real, 0);
    LLVMValueRef moved =
        single ? LLVMBuildBitCast(s->builder, build_move(s, operands, real), LLVMTypeOf(call), "")
               : move_half(s, call, operands);
    if (moved) {
        LLVMReplaceAllUsesWith(call, moved);
        LLVMInstructionEraseFromParent(call);
    }
    return moved;
}

void rewrite_shuffles(struct arena *arena, LLVMModuleRef module)
{
    static const struct row {
        const char *names;
        enum shuffle how;
    } rows[] = {
        {"llvm.nvvm.shfl.sync.idx.[if]32", SHUFFLE_INDEX},
        {"llvm.nvvm.shfl.sync.up.[if]32", SHUFFLE_UP},
        {"llvm.nvvm.shfl.sync.down.[if]32", SHUFFLE_DOWN},
        {"llvm.nvvm.shfl.sync.bfly.[if]32", SHUFFLE_XOR},
        {"llvm.amdgcn.ds.bpermute", SHUFFLE_PERMUTE},
    };
    if (!device_is_target(module))
        return;
    const struct names *index = NAMES_INDEX(arena, rows);
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct shuffler s = {arena, module, context, LLVMCreateBuilderInContext(context), {0}};
    EACH_FUNCTION(function, module) {
        bool changed = false;
        s.halves = (struct map){0};
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(call, block) {
                const struct row *row = LLVMIsAIntrinsicInst(call)
                                            ? names_find(index, llvm_name(llvm_callee(call)))
                                            : NULL;
                changed |= row && rewrite_shuffle(&s, call, row->how);
            }
        /* This puts the two words of a double together again. */
        if (changed)
            llvm_run_function_passes(function, "early-cse,instcombine<no-verify-fixpoint>");
    }
    LLVMDisposeBuilder(s.builder);
}
