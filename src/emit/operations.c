/* Operations that are neither control flow nor calls. */
#include "emit/emitter.h"

#include "analysis/objects.h"
#include "emit/lanes.h"
#include "spaces/julia.h"

#include <math.h>
#include <string.h>

/* What derivative arithmetic may do. It never assumes that there are no NaNs or infinities. */
enum {
    LINEAR_FLAGS = LLVMFastMathAllowReassoc | LLVMFastMathNoSignedZeros |
                   LLVMFastMathAllowReciprocal | LLVMFastMathAllowContract
};

LLVMValueRef emit_clone(struct emitter *e, LLVMValueRef instruction)
{
    static const char *const lapsed[] = {
        "alias.scope", "noalias", "invariant.load",    "invariant.group",
        "llvm.loop",   "noundef", "llvm.access.group", "dereferenceable",
    };
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (size_t i = 0; LLVMHasMetadata(copy) && i < COUNT(lapsed); i++)
        LLVMSetMetadata(copy, llvm_metadata_kind(copy, lapsed[i]), NULL);
    if (LLVMIsACallInst(copy))
        LLVMSetTailCall(copy, false);
    LLVMInsertIntoBuilder(e->builder, copy);
    return copy;
}

static LLVMValueRef with_flags(LLVMValueRef value, LLVMFastMathFlags flags)
{
    if (LLVMIsAInstruction(value) && LLVMCanValueUseFastMathFlags(value))
        LLVMSetFastMathFlags(value, flags);
    return value;
}

static LLVMValueRef index_of(struct emitter *e, int64_t index)
{
    return index < 0 ? LLVMGetPoison(e->p->i32) : LLVMConstInt(e->p->i32, (uint64_t)index, false);
}

/* The value as a vector of `lanes` lanes, of which it fills the first. */
static LLVMValueRef widened(struct emitter *e, LLVMValueRef value, unsigned lanes)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (llvm_scalar_type(type) == type)
        return LLVMBuildInsertElement(e->builder, LLVMGetPoison(LLVMVectorType(type, lanes)), value,
                                      index_of(e, 0), "");
    if (llvm_lanes(type) == lanes)
        return value;
    LLVMValueRef *mask = NEW_ARRAY(e->p->arena, LLVMValueRef, lanes);
    for (unsigned i = 0; i < lanes; i++)
        mask[i] = index_of(e, i < llvm_lanes(type) ? (int64_t)i : -1);
    return LLVMBuildShuffleVector(e->builder, value, LLVMGetPoison(type),
                                  LLVMConstVector(mask, lanes), "");
}

static LLVMValueRef emit_shuffle(struct emitter *e, const struct op *op, LLVMValueRef *in)
{
    LLVMTypeRef type = op->out.at[0]->type;
    int first = (int)llvm_lanes(op->in.at[0]->type), count = (int)llvm_lanes(type);
    if (llvm_scalar_type(type) == type) {
        bool second = op->mask[0] >= first;
        if (LLVMTypeOf(in[second]) == type)
            return in[second];
        return LLVMBuildExtractElement(e->builder, in[second],
                                       index_of(e, op->mask[0] - second * first), "");
    }
    int lanes = MAX(first, (int)llvm_lanes(LAST(op->in)->type));
    LLVMValueRef *mask = NEW_ARRAY(e->p->arena, LLVMValueRef, count),
                 *zeroing = NEW_ARRAY(e->p->arena, LLVMValueRef, count);
    bool has_zeros = false;
    for (int i = 0; i < count; i++) {
        mask[i] = index_of(e, op->mask[i] < first ? op->mask[i] : op->mask[i] - first + lanes);
        zeroing[i] = index_of(e, op->mask[i] < 0 ? count + i : i);
        has_zeros |= op->mask[i] < 0;
    }
    LLVMValueRef x = widened(e, in[0], (unsigned)lanes);
    LLVMValueRef y =
        op->in.count > 1 ? widened(e, in[1], (unsigned)lanes) : LLVMGetPoison(LLVMTypeOf(x));
    x = LLVMBuildShuffleVector(e->builder, x, y, LLVMConstVector(mask, (unsigned)count), "");
    return has_zeros ? LLVMBuildShuffleVector(e->builder, x, LLVMConstNull(type),
                                              LLVMConstVector(zeroing, (unsigned)count), "")
                     : x;
}

/* A NaN may count too, since it makes the product one anyway; that test is a shorter one. */
static LLVMValueRef is_zero(struct emitter *e, LLVMValueRef x)
{
    return LLVMBuildFCmp(e->builder, LLVMRealUEQ, x, LLVMConstNull(LLVMTypeOf(x)), "");
}

/* LLVM makes a branch of a scalar select that is seldom taken, so nothing waits for its test. */
static LLVMValueRef seldom(struct emitter *e, LLVMValueRef select)
{
    static const char name[] = "branch_weights";
    LLVMContextRef context = e->p->context;
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(context, name, sizeof name - 1),
                                 LLVMValueAsMetadata(LLVMConstInt(e->p->i32, 1, false)),
                                 LLVMValueAsMetadata(LLVMConstInt(e->p->i32, 2000, false))};
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, weights, COUNT(weights));
    if (LLVMIsASelectInst(select) && llvm_lanes(LLVMTypeOf(select)) == 1 && !e->p->spaces)
        LLVMSetMetadata(select, llvm_metadata_kind(select, "prof"),
                        LLVMMetadataAsValue(context, node));
    return select;
}

/* Zeroing the factor, and not the product, leaves the product free to join a sum, unless the
 * processor can mask that sum for nothing. A derivative that
 * is differentiated again needs a finite factor even where it is multiplied by zero. A tangent may
 * be infinite where the value has saturated, so there a zero partial guards it too. */
static LLVMValueRef emit_scale(struct emitter *e, const struct op *op, LLVMValueRef x,
                               LLVMValueRef by)
{
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(x)), factors[] = {by, x};
    bool masks = llvm_lanes(LLVMTypeOf(x)) > 1 && llvm_target_has(e->llvm, "+avx512vl");
    if (op->guarded && masks && !e->request->nested) {
        LLVMValueRef kept = LLVMBuildFCmp(e->builder, LLVMRealUNE, x, zero, "");
        if (e->request->mode == MODE_TANGENT)
            kept = LLVMBuildAnd(e->builder, kept,
                                LLVMBuildFCmp(e->builder, LLVMRealUNE, by, zero, ""), "");
        return LLVMBuildSelect(e->builder, kept,
                               with_flags(LLVMBuildFMul(e->builder, x, by, ""), LINEAR_FLAGS), zero,
                               "");
    }
    for (unsigned i = 0; op->guarded && i < 1U + (e->request->mode == MODE_TANGENT); i++) {
        LLVMValueRef drop = is_zero(e, i ? by : x);
        if (e->request->nested) {
            LLVMValueRef gap = LLVMBuildFSub(e->builder, factors[i], factors[i], "");
            drop = LLVMBuildAnd(e->builder, drop,
                                LLVMBuildFCmp(e->builder, LLVMRealUNO, gap, zero, ""), "");
        }
        factors[i] = seldom(e, LLVMBuildSelect(e->builder, drop, zero, factors[i], ""));
    }
    return LLVMBuildFMul(e->builder, factors[1], factors[0], "");
}

/* A store if there is a value, else a load. */
static LLVMValueRef emit_access(struct emitter *e, const struct op *op, LLVMValueRef value)
{
    LLVMValueRef address = emitted(e, ir_address(op)), access;
    LLVMTypeRef type = (op->out.count ? op->out : op->in).at[0]->type;
    if (op->masked) {
        const char *name = value ? "llvm.masked.store" : "llvm.masked.load";
        LLVMValueRef target =
            LLVMGetIntrinsicDeclaration(e->p->module, LLVMLookupIntrinsicID(name, strlen(name)),
                                        (LLVMTypeRef[]){type, e->p->ptr}, 2);
        LLVMValueRef operands[] = {value, address, emitted(e, LAST(op->in)), LLVMConstNull(type)};
        access = LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(target), target,
                                operands + !value, 3, "");
    } else {
        access = value ? LLVMBuildStore(e->builder, value, address)
                       : LLVMBuildLoad2(e->builder, type, address, "");
        LLVMSetAlignment(access, MAX(1, op->align));
    }
    emit_scopes(e, access, op->access);
    return access;
}

static LLVMValueRef emit_atomic_add(struct emitter *e, LLVMValueRef amount, LLVMValueRef address)
{
    LLVMTypeRef type = LLVMTypeOf(amount), element = llvm_scalar_type(type);
    for (unsigned i = 0; i < llvm_lanes(type); i++) {
        LLVMValueRef index = index_of(e, i);
        LLVMBuildAtomicRMW(e->builder, LLVMAtomicRMWBinOpFAdd,
                           LLVMBuildGEP2(e->builder, element, address, &index, 1, ""),
                           type == element ? amount
                                           : LLVMBuildExtractElement(e->builder, amount, index, ""),
                           LLVMAtomicOrderingMonotonic, false);
    }
    return NULL;
}

static LLVMValueRef size(struct emitter *e, uint64_t number)
{
    return LLVMConstInt(e->p->i64, number, false);
}

static void emit_segment(struct emitter *e, const struct op *op, const LLVMValueRef *in)
{
    struct segment s = op->segment;
    LLVMValueRef arguments[8], *next = arguments;
    EACH(i, op->in)
        *next++ = in[i];
    *next++ = size(e, s.offset);
    *next++ = size(e, MIN(s.length, INT64_MAX));
    *next++ = size(e, s.period);
    unsigned kind = s.element ? kind_of_type(s.element) & (KIND_FLOAT | KIND_DOUBLE | KIND_X87) : 0;
    *next++ = size(e, kind_width(kind));
    *next = size(e, op->apart);
    emit_runtime(e,
                 op->code == OP_ZERO   ? "adcc_zero"
                 : op->code == OP_COPY ? "adcc_copy"
                                       : "adcc_drain",
                 arguments);
}

/* Julia finds the roots in a stack slot by its type. */
static LLVMTypeRef slot_type(struct emitter *e, const struct op *op, uint64_t bytes)
{
    LLVMTypeRef type = LLVMIsAAllocaInst(op->source) ? LLVMGetAllocatedType(op->source) : e->p->i8;
    if (!julia_holds_reference(type))
        type = e->p->i8;
    return LLVMArrayType2(type, bytes / LLVMABISizeOfType(e->p->layout, type));
}

static LLVMValueRef emit_alloca(struct emitter *e, const struct op *op, LLVMValueRef bytes)
{
    int64_t count;
    LLVMValueRef slot = !op->region->owner && ir_integer(op->in.at[0], &count)
                            ? emit_stack_slot(e, slot_type(e, op, (uint64_t)count))
                            : LLVMBuildArrayAlloca(e->builder, e->p->i8, bytes, "");
    LLVMSetAlignment(slot, op->align);
    return LLVMBuildPointerCast(e->builder, slot, op->out.at[0]->type, "");
}

static LLVMValueRef emit_own(struct emitter *e, const struct op *op, LLVMValueRef *in)
{
    LLVMBuilderRef b = e->builder;
    LLVMTypeRef type = op->out.count ? op->out.at[0]->type : NULL;
    switch (op->code) {
    case LLVMFNeg:
        return LLVMBuildFNeg(b, in[0], "");
    case LLVMICmp:
        return LLVMBuildICmp(b, (LLVMIntPredicate)op->predicate, in[0], in[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(b, (LLVMRealPredicate)op->predicate, in[0], in[1], "");
    case LLVMSelect:
        return LLVMBuildSelect(b, in[0], in[1], in[2], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(b, in[0], "");
    case LLVMExtractElement:
        return LLVMBuildExtractElement(b, in[0], in[1], "");
    case LLVMInsertElement:
        return LLVMBuildInsertElement(b, in[0], in[1], in[2], "");
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(b, e->p->i8, in[0], &in[1], 1, "");
    case LLVMAlloca:
        return emit_alloca(e, op, in[0]);
    case LLVMLoad:
        return emit_access(e, op, NULL);
    case LLVMStore:
        return emit_access(e, op, in[0]);
    case OP_ACCUMULATE: {
        if (op->atomic)
            return emit_atomic_add(e, in[0], in[1]);
        LLVMValueRef old = emit_access(e, op, NULL);
        return emit_access(e, op, with_flags(LLVMBuildFAdd(b, old, in[0], ""), LINEAR_FLAGS));
    }
    case OP_SHUFFLE:
        return emit_shuffle(e, op, in);
    case OP_SCALE:
        return emit_scale(e, op, in[0], in[1]);
    case OP_ZERO:
    case OP_COPY:
    case OP_DRAIN:
        emit_segment(e, op, in);
        return NULL;
    case OP_RESERVE:
        return emit_runtime(e, e->request->nested ? "adcc_tape_allocate" : "adcc_tape_reserve",
                            (LLVMValueRef[]){in[1], in[0], size(e, op->align)});
    default:
        return op->in.count == 1 ? LLVMBuildCast(b, (LLVMOpcode)op->code, in[0], type, "")
                                 : LLVMBuildBinOp(b, (LLVMOpcode)op->code, in[0], in[1], "");
    }
}

void emit_operation(struct emitter *e, const struct op *op)
{
    LLVMValueRef *in = emitted_all(e, &op->in), result;
    if (op->verbatim) {
        result = emit_clone(e, op->source);
        EACH(i, op->in)
            LLVMSetOperand(result, i, in[i]);
        if (ir_address(op))
            emit_scopes(e, result, op->access);
    } else if (emit_is_scattered(e, op)) {
        result = emit_scattered(e, op);
    } else {
        result = emit_own(e, op, in);
        bool arithmetic = op->code == LLVMFAdd || op->code == LLVMFSub || op->code == OP_SCALE;
        if (op->linear && arithmetic)
            with_flags(result, LINEAR_FLAGS);
    }
    llvm_list leaves = {0};
    if (op->out.count)
        emit_disassemble(e, result, &leaves);
    EACH(i, op->out)
        e->values[op->out.at[i]->id] = leaves.at[i];
}
