/* The x86 intrinsics that compute or move floats, from SSE to AVX-512, in portable operations.
 * Most instructions repeat one pattern in each 128-bit group of lanes. Forms with an explicit
 * rounding mode are left as they are. */
#include "prepare/expand.h"

/* A rounding operand that asks for nothing special. */
enum { CURRENT_ROUNDING = 4 };
/* Added to a variant: only the lowest lane is computed, and the first operand gives the rest. */
enum { LOWEST = 1 << 8 };
enum { MOST_LANES = 64 };

static unsigned immediate(const struct expansion *x, unsigned index)
{
    return (unsigned)LLVMConstIntGetZExtValue(expand_operand(x, index));
}

static unsigned lane_bits(const struct expansion *x, LLVMTypeRef type)
{
    return (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(x->module),
                                          llvm_scalar_type(type));
}

static unsigned group_lanes(const struct expansion *x)
{
    return 128 / lane_bits(x, x->type);
}

/* Whether operand `index` is absent or leaves the rounding alone. */
static bool rounds_as_usual(const struct expansion *x, unsigned index)
{
    return index >= LLVMGetNumArgOperands(x->instruction) ||
           immediate(x, index) == CURRENT_ROUNDING;
}

static LLVMValueRef source(struct expansion *x, unsigned index)
{
    LLVMValueRef operand = expand_operand(x, index);
    return x->variant & LOWEST ? expand_lane(x, operand, 0) : operand;
}

static LLVMValueRef finish(struct expansion *x, LLVMValueRef value)
{
    return x->variant & LOWEST ? expand_set_lane(x, expand_operand(x, 0), 0, value) : value;
}

static LLVMValueRef constant_like(struct expansion *x, LLVMValueRef like, uint64_t value)
{
    LLVMTypeRef type = LLVMTypeOf(like), scalar = llvm_scalar_type(type);
    return expand_splat(x,
                        llvm_is_float(type) ? LLVMConstReal(scalar, (double)value)
                                            : LLVMConstInt(scalar, value, false),
                        type);
}

/* Which of the first `lanes` lanes a mask chooses: by their sign bits, or by an integer's bits. */
static LLVMValueRef chosen_lanes(struct expansion *x, LLVMValueRef mask, unsigned lanes)
{
    LLVMTypeRef type = LLVMTypeOf(mask), truth = LLVMInt1TypeInContext(x->context);
    unsigned bits = lane_bits(x, type);
    if (llvm_lanes(type) == 1) {
        mask = LLVMBuildBitCast(x->builder, mask, LLVMVectorType(truth, bits), "");
    } else if (bits > 1) {
        LLVMTypeRef integers = llvm_shaped_like(type, LLVMIntTypeInContext(x->context, bits));
        mask =
            LLVMBuildICmp(x->builder, LLVMIntSLT, LLVMBuildBitCast(x->builder, mask, integers, ""),
                          LLVMConstNull(integers), "");
    }
    return llvm_lanes(LLVMTypeOf(mask)) == lanes ? mask : expand_slice(x, mask, NULL, 0, 1, lanes);
}

/* AVX-512 forms take a vector for the lanes they skip, as operand `index`, and then a mask. */
static LLVMValueRef merge_masked(struct expansion *x, LLVMValueRef value, unsigned index)
{
    LLVMValueRef chosen = chosen_lanes(x, expand_operand(x, index + 1), llvm_lanes(x->type));
    return LLVMBuildSelect(x->builder, chosen, value, expand_operand(x, index), "");
}

static LLVMValueRef extreme(struct expansion *x)
{
    LLVMValueRef a = source(x, 0), b = source(x, 1);
    return finish(x, expand_extreme(x, (LLVMRealPredicate)(x->variant & ~LOWEST), a, b));
}

static LLVMValueRef arithmetic(struct expansion *x)
{
    if (!rounds_as_usual(x, 2))
        return NULL;
    return LLVMBuildBinOp(x->builder, (LLVMOpcode)x->variant, source(x, 0), source(x, 1), "");
}

static LLVMValueRef square_root(struct expansion *x)
{
    LLVMValueRef operand = expand_operand(x, 0);
    return rounds_as_usual(x, 1) ? expand_call(x, "llvm.sqrt", &operand, 1) : NULL;
}

static LLVMValueRef fuse(struct expansion *x, LLVMValueRef addend)
{
    return expand_call(x, "llvm.fma", (LLVMValueRef[]){source(x, 0), source(x, 1), addend}, 3);
}

static LLVMValueRef multiply_add(struct expansion *x)
{
    return rounds_as_usual(x, 3) ? fuse(x, expand_operand(x, 2)) : NULL;
}

static LLVMValueRef negate_even_lanes(struct expansion *x, LLVMValueRef vector)
{
    unsigned picks[MOST_LANES], lanes = llvm_lanes(x->type);
    for (unsigned i = 0; i < lanes; i++)
        picks[i] = i % 2 ? i : lanes + i;
    return expand_shuffle(x, vector, LLVMBuildFNeg(x->builder, vector, ""), picks, lanes);
}

static LLVMValueRef add_subtract(struct expansion *x)
{
    return LLVMBuildFAdd(x->builder, source(x, 0), negate_even_lanes(x, source(x, 1)), "");
}

static LLVMValueRef multiply_add_subtract(struct expansion *x)
{
    return rounds_as_usual(x, 3) ? fuse(x, negate_even_lanes(x, source(x, 2))) : NULL;
}

/* A group holds the results for the neighbouring pairs of the first operand, then the second's. */
static LLVMValueRef horizontal(struct expansion *x)
{
    unsigned lanes = llvm_lanes(x->type), group = group_lanes(x), half = group / 2;
    LLVMValueRef sides[2];
    for (unsigned side = 0; side < 2; side++) {
        unsigned picks[MOST_LANES];
        for (unsigned i = 0; i < lanes; i++)
            picks[i] = (i % group / half) * lanes + i / group * group + 2 * (i % half) + side;
        sides[side] = expand_shuffle(x, source(x, 0), source(x, 1), picks, lanes);
    }
    return LLVMBuildBinOp(x->builder, (LLVMOpcode)x->variant, sides[0], sides[1], "");
}

/* Zeroes the lanes whose bit in `kept` is clear, in each group. */
static LLVMValueRef keep_lanes(struct expansion *x, LLVMValueRef vector, unsigned kept)
{
    unsigned picks[MOST_LANES], lanes = llvm_lanes(x->type);
    for (unsigned i = 0; i < lanes; i++)
        picks[i] = kept >> i % group_lanes(x) & 1 ? i : lanes;
    return expand_shuffle(x, vector, LLVMConstNull(x->type), picks, lanes);
}

/* The products that the immediate's high half picks are summed in pairs, and go to the lanes that
 * its low half picks. */
static LLVMValueRef dot_product(struct expansion *x)
{
    LLVMValueRef products = LLVMBuildFMul(x->builder, source(x, 0), source(x, 1), "");
    LLVMValueRef sum = keep_lanes(x, products, immediate(x, 2) >> 4);
    unsigned picks[MOST_LANES], lanes = llvm_lanes(x->type);
    for (unsigned distance = 1; distance < group_lanes(x); distance *= 2) {
        for (unsigned i = 0; i < lanes; i++)
            picks[i] = i ^ distance;
        sum = LLVMBuildFAdd(x->builder, sum, expand_shuffle(x, sum, NULL, picks, lanes), "");
    }
    return keep_lanes(x, sum, immediate(x, 2));
}

static LLVMValueRef insert_single(struct expansion *x)
{
    unsigned control = immediate(x, 2);
    LLVMValueRef moved = expand_lane(x, source(x, 1), control >> 6 & 3);
    return keep_lanes(x, expand_set_lane(x, source(x, 0), control >> 4 & 3, moved), ~control);
}

static LLVMValueRef blend(struct expansion *x)
{
    LLVMValueRef chosen = chosen_lanes(x, source(x, 2), llvm_lanes(x->type));
    return LLVMBuildSelect(x->builder, chosen, source(x, 1), source(x, 0), "");
}

enum reach { IN_GROUP, IN_VECTOR, IN_TWO_VECTORS };

static LLVMValueRef permute(struct expansion *x)
{
    unsigned lanes = llvm_lanes(x->type), reach = x->variant == IN_GROUP ? group_lanes(x) : lanes;
    LLVMValueRef table = source(x, 0), indices = source(x, 1), result = LLVMGetPoison(x->type);
    if (x->variant == IN_TWO_VECTORS)
        table = expand_slice(x, table, source(x, 2), 0, 1, reach *= 2);
    /* vpermilpd reads bit 1 of its indices, not bit 0. */
    if (x->variant == IN_GROUP && reach == 2)
        indices = LLVMBuildLShr(x->builder, indices, constant_like(x, indices, 1), "");
    indices = LLVMBuildAnd(x->builder, indices, constant_like(x, indices, reach - 1), "");
    for (unsigned i = 0; i < lanes; i++) {
        LLVMValueRef index = expand_lane(x, indices, i);
        result = expand_set_lane(x, result, i, expand_pick(x, table, index, i - i % reach, reach));
    }
    return result;
}

static LLVMValueRef round_as(struct expansion *x, LLVMValueRef value, unsigned mode)
{
    static const char *const names[] = {"llvm.roundeven", "llvm.floor", "llvm.ceil", "llvm.trunc"};
    return expand_call(x, mode & CURRENT_ROUNDING ? "llvm.nearbyint" : names[mode & 3], &value, 1);
}

static LLVMValueRef round_whole(struct expansion *x)
{
    unsigned at = x->variant & LOWEST ? 1 : 0;
    return finish(x, round_as(x, source(x, at), immediate(x, at + 1)));
}

/* The immediate's high half is the number of fraction bits to keep. */
static LLVMValueRef round_scaled(struct expansion *x)
{
    unsigned mode = immediate(x, 1);
    return mode >> 4 ? NULL : merge_masked(x, round_as(x, source(x, 0), mode), 2);
}

/* The estimates of 1/x and 1/sqrt(x) keep their value, and get the exact function's derivative. */
static LLVMValueRef estimate(struct expansion *x)
{
    LLVMValueRef divisor = source(x, 0);
    if (x->variant & ~LOWEST)
        divisor = expand_call(x, "llvm.sqrt", &divisor, 1);
    LLVMValueRef like =
        finish(x, LLVMBuildFDiv(x->builder, constant_like(x, divisor, 1), divisor, ""));
    if (LLVMGetNumArgOperands(x->instruction) > 1)
        like = merge_masked(x, like, 1);
    return expand_attach(x, expand_detached_call(x), like);
}

/* a * 2^floor(b) */
static LLVMValueRef scale(struct expansion *x)
{
    LLVMValueRef power = source(x, 1);
    power = expand_call(x, "llvm.floor", &power, 1);
    power = expand_call(x, "llvm.exp2", &power, 1);
    LLVMValueRef like = merge_masked(x, LLVMBuildFMul(x->builder, source(x, 0), power, ""), 2);
    return expand_attach(x, expand_detached_call(x), like);
}

/* Results that are fewer than the lanes are followed by zeros. */
static LLVMValueRef convert(struct expansion *x)
{
    LLVMValueRef from = source(x, x->variant & LOWEST ? 1 : 0);
    LLVMTypeRef type = llvm_shaped_like(LLVMTypeOf(from), llvm_scalar_type(x->type));
    LLVMValueRef result = finish(x, LLVMBuildFPCast(x->builder, from, type, ""));
    if (LLVMTypeOf(result) == x->type)
        return result;
    return expand_slice(x, result, LLVMConstNull(type), 0, 1, llvm_lanes(x->type));
}

static LLVMValueRef convert_masked(struct expansion *x)
{
    return rounds_as_usual(x, 3) ? merge_masked(x, convert(x), 1) : NULL;
}

/* Bit 4 of the immediate only chooses whether quiet NaNs signal. */
static LLVMValueRef compare(struct expansion *x)
{
    static const LLVMRealPredicate predicates[] = {
        LLVMRealOEQ, LLVMRealOLT, LLVMRealOLE, LLVMRealUNO,
        LLVMRealUNE, LLVMRealUGE, LLVMRealUGT, LLVMRealORD,
        LLVMRealUEQ, LLVMRealULT, LLVMRealULE, LLVMRealPredicateFalse,
        LLVMRealONE, LLVMRealOGE, LLVMRealOGT, LLVMRealPredicateTrue,
    };
    LLVMValueRef a = source(x, 0), b = source(x, 1);
    LLVMValueRef holds = LLVMBuildFCmp(x->builder, predicates[immediate(x, 2) & 15], a, b, "");
    LLVMTypeRef integer = LLVMIntTypeInContext(x->context, lane_bits(x, x->type));
    LLVMValueRef bits =
        LLVMBuildSExt(x->builder, holds, llvm_shaped_like(LLVMTypeOf(a), integer), "");
    return finish(x, LLVMBuildBitCast(x->builder, bits, LLVMTypeOf(a), ""));
}

/* A count past the width shifts every bit out. */
static LLVMValueRef shift(struct expansion *x)
{
    if (!LLVMIsAConstantInt(expand_operand(x, 1)))
        return NULL;
    unsigned count = immediate(x, 1), bits = lane_bits(x, x->type);
    if (count >= bits && x->variant != LLVMAShr)
        return LLVMConstNull(x->type);
    LLVMValueRef value = expand_operand(x, 0);
    return LLVMBuildBinOp(x->builder, (LLVMOpcode)x->variant, value,
                          constant_like(x, value, MIN(count, bits - 1)), "");
}

static LLVMValueRef load_unaligned(struct expansion *x)
{
    LLVMValueRef load = LLVMBuildLoad2(x->builder, x->type, expand_operand(x, 0), "");
    LLVMSetAlignment(load, 1);
    return load;
}

/* maskload(address, mask) and maskstore(address, mask, value) */
static LLVMValueRef masked(struct expansion *x)
{
    bool store = llvm_is_void(x->type);
    LLVMValueRef value = store ? expand_operand(x, 2) : LLVMConstNull(x->type);
    LLVMValueRef mask = chosen_lanes(x, expand_operand(x, 1), llvm_lanes(LLVMTypeOf(value)));
    return expand_masked_access(
        x, (struct masked_access){expand_operand(x, 0), mask, value, 1, .store = store});
}

/* gather(others, base, indices, mask, scale) and scatter(base, mask, indices, value, scale).
 * Lanes with no index are zeroed. */
static LLVMValueRef indexed(struct expansion *x)
{
    bool store = llvm_is_void(x->type);
    LLVMValueRef value = expand_operand(x, store ? 3 : 0), indices = expand_operand(x, 2);
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned lanes = MIN(llvm_lanes(type), llvm_lanes(LLVMTypeOf(indices)));
    for (unsigned i = lanes; i < llvm_lanes(type); i++)
        value = expand_set_lane(x, value, i, LLVMConstNull(llvm_scalar_type(type)));
    LLVMTypeRef step = LLVMArrayType2(LLVMInt8TypeInContext(x->context), immediate(x, 4));
    LLVMValueRef addresses =
        LLVMBuildGEP2(x->builder, step, expand_operand(x, store ? 0 : 1), &indices, 1, "");
    LLVMValueRef mask = chosen_lanes(x, expand_operand(x, store ? 1 : 3), lanes);
    return expand_masked_access(x,
                                (struct masked_access){addresses, mask, value, 1, .store = store});
}

#define WIDTHS(stem) " sse." stem ".ps sse2." stem ".pd avx." stem ".p[sd].256 "
#define SCALARS(stem) " sse." stem ".ss sse2." stem ".sd "
#define SHIFTS(stem) " sse2." stem ".[wdq] avx2." stem ".[wdq] avx512." stem ".[wdq].* "

static const struct expansion_rule rules[] = {
    {WIDTHS("min") "avx512.min.p[sd].512", extreme, LLVMRealOLT},
    {WIDTHS("max") "avx512.max.p[sd].512", extreme, LLVMRealOGT},
    {SCALARS("min"), extreme, LLVMRealOLT | LOWEST},
    {SCALARS("max"), extreme, LLVMRealOGT | LOWEST},
    {WIDTHS("cmp"), compare, 0},
    {SCALARS("cmp"), compare, LOWEST},
    {"avx512.add.p[sd].512", arithmetic, LLVMFAdd},
    {"avx512.sub.p[sd].512", arithmetic, LLVMFSub},
    {"avx512.mul.p[sd].512", arithmetic, LLVMFMul},
    {"avx512.div.p[sd].512", arithmetic, LLVMFDiv},
    {"avx512.sqrt.p[sd].512", square_root, 0},
    {"avx512.vfmadd.p[sd].512 avx512.vfmadd.f32 avx512.vfmadd.f64", multiply_add, 0},
    {"fma.vfmaddsub.p[sd]* avx512.vfmaddsub.p[sd].512", multiply_add_subtract, 0},
    {"sse3.addsub.p[sd] avx.addsub.p[sd].256", add_subtract, 0},
    {"sse3.hadd.p[sd] avx.hadd.p[sd].256", horizontal, LLVMFAdd},
    {"sse3.hsub.p[sd] avx.hsub.p[sd].256", horizontal, LLVMFSub},
    {"sse41.dpp[sd] avx.dp.ps.256", dot_product, 0},
    {"sse41.insertps", insert_single, 0},
    {"sse41.blendvp[sd] avx.blendv.p[sd].256 sse41.pblendvb avx2.pblendvb", blend, 0},
    {"avx.vpermilvar.* avx512.vpermilvar.*", permute, IN_GROUP},
    {"avx2.permps avx2.permd avx512.permvar.[sd][fi].*", permute, IN_VECTOR},
    {"avx512.vpermi2var.p[sd].* avx512.vpermi2var.[dq].*", permute, IN_TWO_VECTORS},
    {"sse41.round.p[sd] avx.round.p[sd].256", round_whole, 0},
    {"sse41.round.s[sd]", round_whole, LOWEST},
    {"avx512.mask.rndscale.p[sd].*", round_scaled, 0},
    {WIDTHS("rcp") "avx512.rcp14.p[sd].*", estimate, false},
    {WIDTHS("rsqrt") "avx512.rsqrt14.p[sd].*", estimate, true},
    {"sse.rcp.ss", estimate, false | LOWEST},
    {"sse.rsqrt.ss", estimate, true | LOWEST},
    {"avx512.mask.scalef.p[sd].*", scale, 0},
    {"sse2.cvtpd2ps avx.cvt.pd2.ps.256", convert, 0},
    {"sse2.cvtsd2ss", convert, LOWEST},
    {"avx512.mask.cvtpd2ps.512 avx512.mask.cvtps2pd.512", convert_masked, 0},
    {SHIFTS("pslli"), shift, LLVMShl},
    {SHIFTS("psrli"), shift, LLVMLShr},
    {SHIFTS("psrai"), shift, LLVMAShr},
    {"sse3.ldu.dq avx.ldu.dq.256", load_unaligned, 0},
    {"avx.maskload.* avx2.maskload.* avx.maskstore.* avx2.maskstore.*", masked, 0},
    {"avx2.gather.* avx512.mask.gather* avx512.mask.scatter*", indexed, 0},
    /* These give integers, which have no derivative. */
    {WIDTHS("movmsk") SCALARS("comi*")
         SCALARS("ucomi*") "sse*.cvt*s[sd]2si* sse2.cvt*p[sd]2dq "
                           "avx.cvt*.p[sd]2dq.256 avx.vtest* avx512.*cvt*s[sd]2*si* "
                           "avx512.mask.cvt*p[sd]2*[dq]q.* "
                           "avx512.mask.cmp.[ps][sd]* avx512.*fpclass.[ps][sd]* avx512.vcomi.*",
     expand_detached_call, 0},
};

const struct names *expand_x86_rules(struct arena *arena)
{
    return NAMES_INDEX(arena, rules);
}
