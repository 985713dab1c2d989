/* The walk that applies the expansions, and those of LLVM's target-independent intrinsics. */
#include "prepare/expand.h"
#include "prepare/rewrite.h"
#include "support/map.h"

#include <string.h>

enum { STORE = 1, PACKED = 2 };

/* load(address, mask, others) and store(value, address, mask) */
static LLVMValueRef masked(struct expansion *x)
{
    unsigned at = x->variant & STORE ? 1 : 0;
    LLVMAttributeRef alignment = llvm_attribute(x->instruction, at + 1, "align");
    struct masked_access access = {
        .address = expand_operand(x, at),
        .mask = expand_operand(x, at + 1),
        .value = expand_operand(x, at ? 0 : 2),
        .alignment = alignment ? (unsigned)LLVMGetEnumAttributeValue(alignment) : 1,
        .store = x->variant & STORE,
        .packed = x->variant & PACKED,
    };
    return expand_masked_access(x, access);
}

static LLVMValueRef combine(struct expansion *x, LLVMValueRef a, LLVMValueRef b)
{
    return expand_flagged(x, LLVMBuildBinOp(x->builder, (LLVMOpcode)x->variant, a, b, ""));
}

/* reduce.fadd(start, vector) runs from the first lane to the last, unless it may reassociate. */
static LLVMValueRef reduce_arithmetic(struct expansion *x)
{
    LLVMValueRef total = expand_operand(x, 0), vector = expand_operand(x, 1);
    unsigned lanes = llvm_lanes(LLVMTypeOf(vector));
    if (LLVMGetFastMathFlags(x->instruction) & LLVMFastMathAllowReassoc)
        for (; lanes > 2 && lanes % 2 == 0; lanes /= 2) {
            LLVMValueRef low = expand_slice(x, vector, NULL, 0, 1, lanes / 2);
            vector = combine(x, low, expand_slice(x, vector, NULL, lanes / 2, 1, lanes / 2));
        }
    for (unsigned i = 0; i < lanes; i++)
        total = combine(x, total, expand_lane(x, vector, i));
    return total;
}

enum extreme { MAXNUM, MINNUM, MAXIMUM, MINIMUM };

static LLVMValueRef reduce_extreme(struct expansion *x)
{
    static const char *const names[] = {[MAXNUM] = "llvm.maxnum",
                                        [MINNUM] = "llvm.minnum",
                                        [MAXIMUM] = "llvm.maximum",
                                        [MINIMUM] = "llvm.minimum"};
    LLVMValueRef vector = expand_operand(x, 0), best = expand_lane(x, vector, 0);
    for (unsigned i = 1; i < llvm_lanes(LLVMTypeOf(vector)); i++)
        best =
            expand_call(x, names[x->variant], (LLVMValueRef[]){best, expand_lane(x, vector, i)}, 2);
    return best;
}

static LLVMValueRef reverse(struct expansion *x)
{
    unsigned lanes = llvm_lanes(x->type);
    return expand_slice(x, expand_operand(x, 0), NULL, lanes - 1, -1, lanes);
}

/* The variant is the direction in which the window over both vectors moves. */
static LLVMValueRef splice(struct expansion *x)
{
    if (!LLVMIsAConstantInt(expand_operand(x, 2)))
        return NULL;
    unsigned lanes = llvm_lanes(x->type);
    unsigned offset = (unsigned)LLVMConstIntGetZExtValue(expand_operand(x, 2));
    if (offset > lanes)
        return NULL;
    return expand_slice(x, expand_operand(x, 0), expand_operand(x, 1),
                        x->variant > 0 ? offset : lanes - offset, 1, lanes);
}

static LLVMValueRef interleave(struct expansion *x)
{
    unsigned parts = LLVMGetNumArgOperands(x->instruction);
    LLVMValueRef result = LLVMGetPoison(x->type);
    for (unsigned i = 0; i < llvm_lanes(x->type); i++)
        result =
            expand_set_lane(x, result, i, expand_lane(x, expand_operand(x, i % parts), i / parts));
    return result;
}

static LLVMValueRef deinterleave(struct expansion *x)
{
    unsigned parts = llvm_member_count(x->type), lanes = llvm_lanes(llvm_member_type(x->type, 0));
    LLVMValueRef result = LLVMGetPoison(x->type);
    for (unsigned i = 0; i < parts; i++) {
        LLVMValueRef part = expand_slice(x, expand_operand(x, 0), NULL, i, (int)parts, lanes);
        result = LLVMBuildInsertValue(x->builder, result, part, i, "");
    }
    return result;
}

static LLVMValueRef extract_part(struct expansion *x)
{
    unsigned first = (unsigned)LLVMConstIntGetZExtValue(expand_operand(x, 1));
    return expand_slice(x, expand_operand(x, 0), NULL, first, 1, llvm_lanes(x->type));
}

static LLVMValueRef insert_part(struct expansion *x)
{
    LLVMValueRef result = expand_operand(x, 0), part = expand_operand(x, 1);
    unsigned first = (unsigned)LLVMConstIntGetZExtValue(expand_operand(x, 2));
    for (unsigned i = 0; i < llvm_lanes(LLVMTypeOf(part)); i++)
        result = expand_set_lane(x, result, first + i, expand_lane(x, part, i));
    return result;
}

static LLVMValueRef pair(struct expansion *x, LLVMValueRef first, LLVMValueRef second)
{
    LLVMValueRef half = LLVMBuildInsertValue(x->builder, LLVMGetPoison(x->type), first, 0, "");
    return LLVMBuildInsertValue(x->builder, half, second, 1, "");
}

static LLVMValueRef sine_and_cosine(struct expansion *x)
{
    LLVMValueRef angle = expand_operand(x, 0), sine = expand_call(x, "llvm.sin", &angle, 1);
    return pair(x, sine, expand_call(x, "llvm.cos", &angle, 1));
}

/* The number comes from plain arithmetic, and a copy of the call gives only the flag. */
static LLVMValueRef checked_arithmetic(struct expansion *x)
{
    LLVMValueRef checked = LLVMInstructionClone(x->instruction);
    LLVMInsertIntoBuilder(x->builder, checked);
    LLVMValueRef number = LLVMBuildBinOp(x->builder, (LLVMOpcode)x->variant, expand_operand(x, 0),
                                         expand_operand(x, 1), "");
    return pair(x, number, LLVMBuildExtractValue(x->builder, checked, 1, ""));
}

/* The fraction has the derivative of the argument, and the whole part has none. */
static LLVMValueRef fraction_and_whole(struct expansion *x)
{
    if (!expand_can_detach(LLVMTypeOf(expand_operand(x, 0))))
        return NULL;
    LLVMValueRef value = expand_operand(x, 0), whole = expand_call(x, "llvm.trunc", &value, 1);
    LLVMValueRef exact = LLVMBuildFCmp(x->builder, LLVMRealOEQ, value, whole, "");
    LLVMValueRef rest = LLVMBuildSelect(x->builder, exact, LLVMConstNull(LLVMTypeOf(value)),
                                        LLVMBuildFSub(x->builder, value, whole, ""), "");
    LLVMValueRef fraction = expand_call(x, "llvm.copysign", (LLVMValueRef[]){rest, value}, 2);
    return pair(x, expand_attach(x, fraction, value), whole);
}

/* The mantissa is the argument scaled by a power of two, exactly. */
static LLVMValueRef mantissa_and_exponent(struct expansion *x)
{
    LLVMValueRef value = expand_operand(x, 0);
    if (!expand_can_detach(LLVMTypeOf(value)))
        return NULL;
    LLVMValueRef exponent = LLVMBuildExtractValue(x->builder, expand_detached_call(x), 1, "");
    LLVMTypeRef types[] = {LLVMTypeOf(value), LLVMTypeOf(exponent)};
    LLVMValueRef arguments[] = {value, LLVMBuildNeg(x->builder, exponent, "")};
    return pair(x, expand_call_overloaded(x, "llvm.ldexp", types, 2, arguments, 2), exponent);
}

/* The constrained intrinsics only tell the optimiser what it may assume of the rounding mode and
 * of exceptions; the plain operations compute the same. */
static LLVMValueRef constrained_arithmetic(struct expansion *x)
{
    return combine(x, expand_operand(x, 0), expand_operand(x, 1));
}

static LLVMValueRef constrained_cast(struct expansion *x)
{
    return LLVMBuildCast(x->builder, (LLVMOpcode)x->variant, expand_operand(x, 0), x->type, "");
}

static LLVMValueRef constrained_comparison(struct expansion *x)
{
    static const char spellings[][4] = {"",    "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                        "uno", "ueq", "ugt", "uge", "ult", "ule", "une"};
    unsigned length;
    const char *text = LLVMGetMDString(expand_operand(x, 2), &length);
    for (LLVMRealPredicate p = LLVMRealOEQ; p <= LLVMRealUNE; p++)
        if (length == 3 && !memcmp(text, spellings[p], 3))
            return LLVMBuildFCmp(x->builder, p, expand_operand(x, 0), expand_operand(x, 1), "");
    return NULL;
}

#define CONSTRAINED(name) " llvm.experimental.constrained." name ".* "

/* Where the result or the last argument has a type of its own, that is a second overload. */
static LLVMValueRef constrained_function(struct expansion *x)
{
    const char *stem =
        llvm_name(llvm_callee(x->instruction)) + strlen("llvm.experimental.constrained.");
    const char *name = arena_printf(x->arena, "llvm.%.*s", (int)strcspn(stem, "."), stem);
    LLVMValueRef arguments[3];
    unsigned count = 0;
    for (; LLVMGetTypeKind(LLVMTypeOf(expand_operand(x, count))) != LLVMMetadataTypeKind; count++)
        arguments[count] = expand_operand(x, count);
    LLVMTypeRef types[] = {x->type, LLVMTypeOf(arguments[count - 1])};
    return expand_call_overloaded(x, name, types, types[0] == types[1] ? 1 : 2, arguments, count);
}

static const struct expansion_rule rules[] = {
    {"llvm.masked.load.* llvm.masked.gather.*", masked, 0},
    {"llvm.masked.store.* llvm.masked.scatter.*", masked, STORE},
    {"llvm.masked.expandload.*", masked, PACKED},
    {"llvm.masked.compressstore.*", masked, STORE | PACKED},
    {"llvm.vector.reduce.fadd.*", reduce_arithmetic, LLVMFAdd},
    {"llvm.vector.reduce.fmul.*", reduce_arithmetic, LLVMFMul},
    {"llvm.vector.reduce.fmax.*", reduce_extreme, MAXNUM},
    {"llvm.vector.reduce.fmin.*", reduce_extreme, MINNUM},
    {"llvm.vector.reduce.fmaximum.*", reduce_extreme, MAXIMUM},
    {"llvm.vector.reduce.fminimum.*", reduce_extreme, MINIMUM},
    {"llvm.vector.reverse.*", reverse, 0},
    {"llvm.vector.splice.left.*", splice, 1},
    {"llvm.vector.splice.right.*", splice, -1},
    {"llvm.vector.interleave[2-8].*", interleave, 0},
    {"llvm.vector.deinterleave[2-8].*", deinterleave, 0},
    {"llvm.vector.extract.*", extract_part, 0},
    {"llvm.vector.insert.*", insert_part, 0},
    {"llvm.sincos.*", sine_and_cosine, 0},
    {"llvm.modf.*", fraction_and_whole, 0},
    {"llvm.frexp.*", mantissa_and_exponent, 0},
    {"llvm.[su]add.with.overflow.*", checked_arithmetic, LLVMAdd},
    {"llvm.[su]sub.with.overflow.*", checked_arithmetic, LLVMSub},
    {"llvm.[su]mul.with.overflow.*", checked_arithmetic, LLVMMul},
    {CONSTRAINED("fadd"), constrained_arithmetic, LLVMFAdd},
    {CONSTRAINED("fsub"), constrained_arithmetic, LLVMFSub},
    {CONSTRAINED("fmul"), constrained_arithmetic, LLVMFMul},
    {CONSTRAINED("fdiv"), constrained_arithmetic, LLVMFDiv},
    {CONSTRAINED("frem"), constrained_arithmetic, LLVMFRem},
    {CONSTRAINED("fpext"), constrained_cast, LLVMFPExt},
    {CONSTRAINED("fptrunc"), constrained_cast, LLVMFPTrunc},
    {CONSTRAINED("fptosi"), constrained_cast, LLVMFPToSI},
    {CONSTRAINED("fptoui"), constrained_cast, LLVMFPToUI},
    {CONSTRAINED("sitofp"), constrained_cast, LLVMSIToFP},
    {CONSTRAINED("uitofp"), constrained_cast, LLVMUIToFP},
    {CONSTRAINED("fcmp") CONSTRAINED("fcmps"), constrained_comparison, 0},
    {CONSTRAINED("*"), constrained_function, 0},
};

static LLVMValueRef extract_chosen_lane(struct expansion *x)
{
    LLVMValueRef vector = expand_operand(x, 0);
    return expand_pick(x, vector, expand_operand(x, 1), 0, llvm_lanes(LLVMTypeOf(vector)));
}

static LLVMValueRef insert_chosen_lane(struct expansion *x)
{
    unsigned lanes = llvm_lanes(x->type);
    LLVMValueRef *numbers = NEW_ARRAY(x->arena, LLVMValueRef, lanes);
    for (unsigned i = 0; i < lanes; i++)
        numbers[i] = expand_int32(x, i);
    LLVMValueRef index =
        LLVMBuildIntCast2(x->builder, expand_operand(x, 2), LLVMTypeOf(numbers[0]), false, "");
    LLVMValueRef chosen = LLVMBuildICmp(x->builder, LLVMIntEQ, expand_splat(x, index, x->type),
                                        LLVMConstVector(numbers, lanes), "");
    return LLVMBuildSelect(x->builder, chosen, expand_splat(x, expand_operand(x, 1), x->type),
                           expand_operand(x, 0), "");
}

/* A vector whose length only the run knows has no lanes to expand into. */
static bool is_scalable(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMScalableVectorTypeKind;
}

static bool has_scalable_part(LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (is_scalable(LLVMGetOperand(instruction, (unsigned)i)))
            return true;
    return is_scalable(instruction);
}

static const struct expansion_rule *rule_for(const struct map *by_callee, LLVMValueRef instruction)
{
    static const struct expansion_rule extract = {.expand = extract_chosen_lane},
                                       insert = {.expand = insert_chosen_lane},
                                       assembly = {.expand = expand_inline_asm};
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMExtractElement:
        return LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)) ? NULL : &extract;
    case LLVMInsertElement:
        return LLVMIsAConstantInt(LLVMGetOperand(instruction, 2)) ? NULL : &insert;
    case LLVMCall:
        return LLVMIsAInlineAsm(LLVMGetCalledValue(instruction))
                   ? &assembly
                   : map_get(by_callee, LLVMGetCalledValue(instruction));
    default:
        return NULL;
    }
}

static struct map find_rules(struct arena *arena, LLVMModuleRef module)
{
    static const char x86_prefix[] = "llvm.x86.";
    const struct names *common = NAMES_INDEX(arena, rules), *x86 = expand_x86_rules(arena);
    struct map by_callee = {0};
    EACH_FUNCTION(function, module) {
        if (!LLVMGetIntrinsicID(function))
            continue;
        const char *name = llvm_name(function);
        const void *rule = strncmp(name, x86_prefix, strlen(x86_prefix))
                               ? names_find(common, name)
                               : names_find(x86, name + strlen(x86_prefix));
        map_put(arena, &by_callee, function, (void *)rule);
    }
    return by_callee;
}

static void apply(struct expansion *x, const struct expansion_rule *rule, LLVMValueRef instruction)
{
    x->instruction = instruction;
    x->type = LLVMTypeOf(instruction);
    x->variant = rule->variant;
    LLVMPositionBuilderBefore(x->builder, instruction);
    LLVMValueRef replacement = rule->expand(x);
    if (!replacement)
        return;
    if (replacement != instruction)
        LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

/* An expansion goes in front of its instruction, blocks included, so the walk never meets it. */
void rewrite_intrinsics(struct arena *arena, LLVMModuleRef module)
{
    struct map by_callee = find_rules(arena, module);
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct expansion x = {arena, module, context, .builder = LLVMCreateBuilderInContext(context)};
    EACH_FUNCTION(function, module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block) {
                const struct expansion_rule *rule = rule_for(&by_callee, instruction);
                if (rule && !has_scalable_part(instruction))
                    apply(&x, rule, instruction);
            }
    LLVMDisposeBuilder(x.builder);
}
