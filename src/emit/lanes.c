/* Accesses to shadows that lie apart are calls of small functions, one for each type. So the code
 * does not grow with the width, and LLVM still ends up with a plain access for each lane, which is
 * faster than a processor's gathers and scatters and stays right when lanes share an address. */
#include "emit/lanes.h"

#include "prepare/prepare.h"
#include "request/marks.h"

enum { MOST_INLINED_LANES = 32 };

static unsigned width_of(const struct emitter *e)
{
    return MAX(1, e->request->width);
}

static LLVMValueRef number(const struct emitter *e, uint64_t value)
{
    return LLVMConstInt(e->p->i64, value, false);
}

bool emit_is_scattered(const struct emitter *e, const struct op *op)
{
    return width_of(e) > 1 && ir_address(op) && llvm_lanes(ir_address(op)->type) > 1;
}

static LLVMValueRef unaligned(LLVMValueRef access)
{
    LLVMSetAlignment(access, 1);
    return access;
}

/* The type of one of a vector's `width` lanes. */
static LLVMTypeRef lane_type(LLVMTypeRef vector, unsigned width)
{
    unsigned count = llvm_lanes(vector) / width;
    return count > 1 ? LLVMVectorType(llvm_scalar_type(vector), count) : llvm_scalar_type(vector);
}

/* One vector of the lanes' values. Halving transposes them with one shuffle of two registers for
 * each register and level. */
static LLVMValueRef weave(const struct emitter *e, LLVMBuilderRef b, const LLVMValueRef *lanes,
                          unsigned width)
{
    LLVMTypeRef one = LLVMTypeOf(lanes[0]);
    unsigned count = llvm_lanes(one) * width, half = width / 2;
    if (width == 1)
        return lanes[0];
    if (count == width || width % 2) {
        LLVMValueRef vector = LLVMGetPoison(LLVMVectorType(llvm_scalar_type(one), count));
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef part = lanes[i % width];
            if (count > width)
                part = LLVMBuildExtractElement(b, part, number(e, i / width), "");
            vector = LLVMBuildInsertElement(b, vector, part, number(e, i), "");
        }
        return vector;
    }
    LLVMValueRef *mask = NEW_ARRAY(e->p->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        mask[i] = LLVMConstInt(e->p->i32,
                               i % width / half * (count / 2) + i / width * half + i % half, false);
    LLVMValueRef low = weave(e, b, lanes, half);
    return LLVMBuildShuffleVector(b, low, weave(e, b, lanes + half, half),
                                  LLVMConstVector(mask, count), "");
}

static void unweave(const struct emitter *e, LLVMBuilderRef b, LLVMValueRef vector,
                    LLVMValueRef *lanes, unsigned width)
{
    unsigned count = llvm_lanes(LLVMTypeOf(vector)), parts = width % 2 ? width : 2;
    unsigned each = width / parts;
    for (unsigned lane = 0; count == width && lane < width; lane++)
        lanes[lane] = LLVMBuildExtractElement(b, vector, number(e, lane), "");
    for (unsigned part = 0; count > width && part < parts; part++) {
        LLVMValueRef *mask = NEW_ARRAY(e->p->arena, LLVMValueRef, count / parts);
        for (unsigned i = 0; i < count / parts; i++)
            mask[i] = LLVMConstInt(e->p->i32, i / each * width + part * each + i % each, false);
        LLVMValueRef *own = lanes + (size_t)part * each;
        *own = LLVMBuildShuffleVector(b, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                      LLVMConstVector(mask, count / parts), "");
        if (each > 1)
            unweave(e, b, *own, own, each);
    }
}

/* Stores the sum only where the amount is not zero. */
static void store_changed(const struct emitter *e, LLVMBuilderRef b, LLVMValueRef sum,
                          LLVMValueRef amount, LLVMValueRef at)
{
    static const char name[] = "llvm.masked.store";
    LLVMTypeRef one = LLVMTypeOf(sum),
                types[] = {LLVMVectorType(llvm_scalar_type(one), llvm_lanes(one)), LLVMTypeOf(at)};
    LLVMValueRef store = LLVMGetIntrinsicDeclaration(
        e->p->module, LLVMLookupIntrinsicID(name, sizeof name - 1), types, COUNT(types));
    LLVMValueRef changed = LLVMBuildFCmp(b, LLVMRealUNE, LLVMBuildBitCast(b, amount, types[0], ""),
                                         LLVMConstNull(types[0]), "");
    LLVMValueRef arguments[] = {LLVMBuildBitCast(b, sum, types[0], ""), at, changed};
    LLVMBuildCall2(b, LLVMGlobalGetValueType(store), store, arguments, COUNT(arguments), "");
}

/* It takes the bases, an offset from them all, and the data unless it loads. */
static void define_accessor(struct emitter *e, LLVMValueRef function, const struct op *op,
                            LLVMTypeRef type)
{
    LLVMBuilderRef b = LLVMCreateBuilderInContext(e->p->context);
    LLVMValueRef *lanes = NEW_ARRAY(e->p->arena, LLVMValueRef, width_of(e));
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(e->p->context, function, ""));
    if (op->code != LLVMLoad)
        unweave(e, b, LLVMGetParam(function, 2), lanes, width_of(e));
    for (unsigned i = 0; i < width_of(e); i++) {
        LLVMValueRef at = LLVMBuildExtractElement(b, LLVMGetParam(function, 0), number(e, i), "");
        at = LLVMBuildGEP2(b, e->p->i8, at, &(LLVMValueRef){LLVMGetParam(function, 1)}, 1, "");
        LLVMValueRef old = op->code == LLVMStore
                               ? NULL
                               : unaligned(LLVMBuildLoad2(b, lane_type(type, width_of(e)), at, ""));
        if (op->code == LLVMLoad)
            lanes[i] = old;
        else if (op->guarded)
            store_changed(e, b, LLVMBuildFAdd(b, old, lanes[i], ""), lanes[i], at);
        else
            unaligned(LLVMBuildStore(b, old ? LLVMBuildFAdd(b, old, lanes[i], "") : lanes[i], at));
    }
    if (op->code == LLVMLoad)
        LLVMBuildRet(b, weave(e, b, lanes, width_of(e)));
    else
        LLVMBuildRetVoid(b);
    LLVMDisposeBuilder(b);
}

static LLVMValueRef accessor(struct emitter *e, const struct op *op, LLVMTypeRef type)
{
    struct program *p = e->p;
    bool loads = op->code == LLVMLoad;
    char *element = LLVMPrintTypeToString(llvm_scalar_type(type));
    const char *name = arena_printf(p->arena, "%s.%s.%u.%s", e->request->name,
                                    loads                   ? "gather"
                                    : op->code == LLVMStore ? "scatter"
                                    : op->guarded           ? "update"
                                                            : "accumulate",
                                    llvm_lanes(type), element);
    LLVMDisposeMessage(element);
    LLVMTypeRef params[] = {ir_address(op)->type, p->i64, type};
    LLVMTypeRef result = loads ? type : LLVMVoidTypeInContext(p->context);
    LLVMValueRef function =
        llvm_declare(p->module, name, LLVMFunctionType(result, params, loads ? 2 : 3, false));
    if (!LLVMIsDeclaration(function))
        return function;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    llvm_copy_target(p->functions.at[0]->source, function);
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    if (width_of(e) <= MOST_INLINED_LANES)
        mark_set(function, "function-inline-cost", "0");
    define_accessor(e, function, op, type);
    return function;
}

LLVMValueRef emit_scattered(struct emitter *e, const struct op *op)
{
    const struct value *address = ir_address(op);
    const struct value *data = op->code == LLVMLoad ? op->out.at[0] : op->in.at[0];
    const struct op *sum = ir_defined_by(address, LLVMGetElementPtr);
    bool split = sum && !sum->verbatim && sum->in.at[1]->type == e->p->i64;
    LLVMValueRef arguments[] = {emitted(e, split ? sum->in.at[0] : address),
                                split ? emitted(e, sum->in.at[1]) : number(e, 0),
                                op->code == LLVMLoad ? NULL : emitted(e, data)};
    LLVMValueRef function = accessor(e, op, data->type);
    LLVMValueRef call = LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(function), function,
                                       arguments, LLVMCountParams(function), "");
    emit_scopes(e, call, op->access);
    return call;
}

LLVMTypeRef emit_lanes_type(const struct emitter *e, LLVMTypeRef type)
{
    return width_of(e) > 1 && !llvm_is_void(type) ? LLVMArrayType2(type, width_of(e)) : type;
}

static LLVMValueRef join_lanes(struct emitter *e, LLVMValueRef *lanes)
{
    return emit_assemble(e, emit_lanes_type(e, LLVMTypeOf(*lanes)), &lanes);
}

void emit_lanes_to_leaves(struct emitter *e, LLVMValueRef shadow, llvm_list *leaves)
{
    llvm_list flat = {0};
    LLVMValueRef *lanes = NEW_ARRAY(e->p->arena, LLVMValueRef, width_of(e));
    emit_disassemble(e, shadow, &flat);
    for (unsigned i = 0, count = flat.count / width_of(e); i < count; i++) {
        for (unsigned lane = 0; lane < width_of(e); lane++)
            lanes[lane] = flat.at[lane * count + i];
        PUSH(e->p->arena, *leaves, join_lanes(e, lanes));
    }
}

void emit_leaves_to_lanes(struct emitter *e, llvm_list leaves, llvm_list *flat)
{
    for (unsigned lane = 0; lane < width_of(e); lane++)
        EACH(i, leaves)
            PUSH(e->p->arena, *flat,
                 width_of(e) > 1 ? LLVMBuildExtractValue(e->builder, leaves.at[i], lane, "")
                                 : leaves.at[i]);
}

/* An interleaved shadow is known by its first lane. */
LLVMValueRef emit_leaf_to_vector(struct emitter *e, LLVMValueRef leaf, LLVMTypeRef type)
{
    LLVMBuilderRef b = e->builder;
    if (width_of(e) == 1)
        return LLVMBuildBitCast(b, leaf, type, "");
    if (llvm_lanes(type) == 1)
        return LLVMBuildExtractValue(b, leaf, 0, "");
    LLVMValueRef *lanes = NEW_ARRAY(e->p->arena, LLVMValueRef, width_of(e));
    for (unsigned lane = 0; lane < width_of(e); lane++)
        lanes[lane] = LLVMBuildBitCast(b, LLVMBuildExtractValue(b, leaf, lane, ""),
                                       lane_type(type, width_of(e)), "");
    return weave(e, b, lanes, width_of(e));
}

LLVMValueRef emit_vector_to_leaf(struct emitter *e, LLVMValueRef vector, LLVMTypeRef type)
{
    LLVMBuilderRef b = e->builder;
    if (width_of(e) == 1)
        return LLVMBuildBitCast(b, vector, type, "");
    LLVMValueRef *lanes = NEW_ARRAY(e->p->arena, LLVMValueRef, width_of(e));
    unweave(e, b, vector, lanes, width_of(e));
    for (unsigned lane = 0; lane < width_of(e); lane++)
        lanes[lane] = LLVMBuildBitCast(b, lanes[lane], type, "");
    return join_lanes(e, lanes);
}

LLVMValueRef emit_uniform_leaf(struct emitter *e, LLVMValueRef value)
{
    LLVMValueRef *lanes = NEW_ARRAY(e->p->arena, LLVMValueRef, width_of(e));
    for (unsigned lane = 0; lane < width_of(e); lane++)
        lanes[lane] = value;
    return join_lanes(e, lanes);
}
