/* Inline assembly whose meaning is certain: optimisation barriers, which hold no instruction, and
 * the single instructions with which Eigen pins down minima, maxima and fused products. */
#include "prepare/expand.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct output {
    LLVMValueRef address; /* NULL if the call returns it */
    LLVMValueRef tied;    /* the input that starts out in its place, if any */
};

struct operands {
    VEC(struct output) outputs;
    VEC(LLVMValueRef) inputs;
    bool clobbers_memory, indirect_input;
};

/* Constraints list outputs, inputs and clobbers, in that order. Inputs, and outputs marked `*`,
 * take the call's arguments in turn. A number ties an input to that output. */
static struct operands parse_constraints(struct expansion *x, LLVMValueRef assembly)
{
    size_t length;
    const char *text = LLVMGetInlineAsmConstraintString(assembly, &length);
    char *rest = arena_printf(x->arena, "%.*s", (int)length, text);
    struct operands operands = {0};
    unsigned argument = 0;
    for (char *code, *end; (code = strtok_r(rest, ",", &rest));) {
        if (code[0] == '~') {
            operands.clobbers_memory |= !strcmp(code, "~{memory}");
        } else if (code[0] == '=') {
            LLVMValueRef address = code[1] == '*' ? expand_operand(x, argument++) : NULL;
            PUSH(x->arena, operands.outputs, (struct output){address, NULL});
        } else {
            PUSH(x->arena, operands.inputs, expand_operand(x, argument++));
            operands.indirect_input |= code[0] == '*';
            unsigned long output = strtoul(code, &end, 10);
            if (end != code && output < operands.outputs.count)
                operands.outputs.at[output].tied = LAST(operands.inputs);
        }
    }
    return operands;
}

static bool holds_no_instruction(const char *text)
{
    text += strspn(text, " \t\n");
    return !*text || (*text == '#' && !strchr(text, '\n'));
}

/* With several outputs, the call returns a struct of them. */
static bool returns_only_its_inputs(const struct expansion *x, const struct operands *operands)
{
    unsigned member = 0;
    EACH(i, operands->outputs) {
        struct output output = operands->outputs.at[i];
        if (output.address)
            continue;
        LLVMTypeRef type =
            llvm_is_aggregate(x->type) ? llvm_member_type(x->type, member++) : x->type;
        if (!output.tied || LLVMTypeOf(output.tied) != type)
            return false;
    }
    return true;
}

/* What remains of a barrier is that arithmetic is not reassociated, or memory reordered, across. */
static LLVMValueRef barrier(struct expansion *x, const struct operands *operands)
{
    if (!returns_only_its_inputs(x, operands))
        return NULL;
    if (operands->clobbers_memory)
        LLVMBuildFence(x->builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
    LLVMValueRef result = llvm_is_void(x->type) ? x->instruction : LLVMGetPoison(x->type);
    unsigned member = 0;
    EACH(i, operands->outputs) {
        LLVMValueRef value = operands->outputs.at[i].tied,
                     address = operands->outputs.at[i].address;
        if (!value)
            continue;
        if (llvm_is_float(LLVMTypeOf(value)))
            value = expand_call(x, "llvm.arithmetic.fence", &value, 1);
        if (address)
            LLVMSetAlignment(LLVMBuildStore(x->builder, value, address), 1);
        else if (llvm_is_aggregate(x->type))
            result = LLVMBuildInsertValue(x->builder, result, value, member++, "");
        else
            result = value;
    }
    return result;
}

/* The value that `$number` has on entry, if it is a whole vector like the result. */
static LLVMValueRef source(const struct expansion *x, const struct operands *operands,
                           unsigned number)
{
    LLVMValueRef value = !number                            ? operands->outputs.at[0].tied
                         : number <= operands->inputs.count ? operands->inputs.at[number - 1]
                                                            : NULL;
    return value && LLVMTypeOf(value) == x->type ? value : NULL;
}

static bool is_mnemonic(const struct expansion *x, const char *mnemonic, const char *stem)
{
    LLVMTypeKind kind = LLVMGetTypeKind(llvm_scalar_type(x->type));
    const char *suffix = kind == LLVMDoubleTypeKind  ? "pd"
                         : kind == LLVMFloatTypeKind ? "ps"
                                                     : NULL;
    return suffix && !strcmp(mnemonic, arena_printf(x->arena, "%s%s", stem, suffix));
}

/* AT&T order: `op second, $0`, or `vop second, first, $0`. */
static LLVMValueRef single_instruction(struct expansion *x, const struct operands *operands,
                                       const char *text)
{
    char mnemonic[16];
    unsigned second_number, first_number = 0;
    int end = 0;
    if (sscanf(text, " %15s $%u , $0 %n", mnemonic, &second_number, &end) != 2)
        return NULL;
    if (*mnemonic == 'v') {
        end = 0;
        sscanf(text, " %*s $%*u , $%u , $0 %n", &first_number, &end);
    }
    LLVMValueRef first = source(x, operands, first_number), old = source(x, operands, 0);
    LLVMValueRef second = source(x, operands, second_number);
    if (!end || text[end] || !first || !second)
        return NULL;
    if (is_mnemonic(x, mnemonic, "min") || is_mnemonic(x, mnemonic, "vmin"))
        return expand_extreme(x, LLVMRealOLT, first, second);
    if (is_mnemonic(x, mnemonic, "max") || is_mnemonic(x, mnemonic, "vmax"))
        return expand_extreme(x, LLVMRealOGT, first, second);
    if (is_mnemonic(x, mnemonic, "vfmadd231") && old)
        return expand_call(x, "llvm.fma", (LLVMValueRef[]){first, second, old}, 3);
    return NULL;
}

LLVMValueRef expand_inline_asm(struct expansion *x)
{
    LLVMValueRef assembly = LLVMGetCalledValue(x->instruction);
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    text = arena_printf(x->arena, "%.*s", (int)length, text);
    struct operands operands = parse_constraints(x, assembly);
    if (holds_no_instruction(text))
        return barrier(x, &operands);
    bool in_registers = operands.outputs.count == 1 && !operands.indirect_input &&
                        !operands.clobbers_memory && llvm_lanes(x->type) > 1;
    if (!in_registers || LLVMGetInlineAsmDialect(assembly) != LLVMInlineAsmDialectATT)
        return NULL;
    return single_instruction(x, &operands, text);
}
