/* Accesses to shadows that lie apart are calls of small functions, one for each type. So the code
 * does not grow with the width, and LLVM still ends up with scalar accesses, which are faster than
 * a processor's gathers and scatters and stay right when lanes share an address. */
#include "emit/lanes.h"

#include "prepare/prepare.h"
#include "request/marks.h"

enum { MOST_INLINED_ELEMENTS = 32 };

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

/* It takes the bases, an offset from them all, and the data unless it loads. */
static void define_accessor(struct emitter *e, LLVMValueRef function, unsigned code,
                            LLVMTypeRef type)
{
    LLVMBuilderRef b = LLVMCreateBuilderInContext(e->p->context);
    LLVMTypeRef element = llvm_scalar_type(type);
    LLVMValueRef data = code == LLVMLoad ? LLVMGetPoison(type) : LLVMGetParam(function, 2);
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(e->p->context, function, ""));
    for (unsigned i = 0; i < llvm_lanes(type); i++) {
        LLVMValueRef at =
            LLVMBuildExtractElement(b, LLVMGetParam(function, 0), number(e, i % width_of(e)), "");
        at = LLVMBuildGEP2(b, e->p->i8, at, &(LLVMValueRef){LLVMGetParam(function, 1)}, 1, "");
        at = LLVMBuildGEP2(b, element, at, &(LLVMValueRef){number(e, i / width_of(e))}, 1, "");
        LLVMValueRef old = code == LLVMStore ? NULL : unaligned(LLVMBuildLoad2(b, element, at, ""));
        if (code == LLVMLoad) {
            data = LLVMBuildInsertElement(b, data, old, number(e, i), "");
            continue;
        }
        LLVMValueRef part = LLVMBuildExtractElement(b, data, number(e, i), "");
        unaligned(LLVMBuildStore(b, old ? LLVMBuildFAdd(b, old, part, "") : part, at));
    }
    if (code == LLVMLoad)
        LLVMBuildRet(b, data);
    else
        LLVMBuildRetVoid(b);
    LLVMDisposeBuilder(b);
}

static LLVMValueRef accessor(struct emitter *e, unsigned code, LLVMTypeRef bases, LLVMTypeRef type)
{
    struct program *p = e->p;
    char *element = LLVMPrintTypeToString(llvm_scalar_type(type));
    const char *name = arena_printf(p->arena, "%s.%s.%u.%s", e->request->name,
                                    code == LLVMLoad    ? "gather"
                                    : code == LLVMStore ? "scatter"
                                                        : "accumulate",
                                    llvm_lanes(type), element);
    LLVMDisposeMessage(element);
    LLVMTypeRef params[] = {bases, p->i64, type};
    LLVMTypeRef result = code == LLVMLoad ? type : LLVMVoidTypeInContext(p->context);
    LLVMValueRef function = llvm_declare(
        p->module, name, LLVMFunctionType(result, params, code == LLVMLoad ? 2 : 3, false));
    if (!LLVMIsDeclaration(function))
        return function;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    llvm_copy_target(p->functions.at[0]->source, function);
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    if (llvm_lanes(type) <= MOST_INLINED_ELEMENTS)
        mark_set(function, "function-inline-cost", "0");
    define_accessor(e, function, code, type);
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
    LLVMValueRef function = accessor(e, op->code, address->type, data->type);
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

/* The type of one lane of a vector. */
static LLVMTypeRef lane_type(const struct emitter *e, LLVMTypeRef vector)
{
    unsigned count = llvm_lanes(vector) / width_of(e);
    return count > 1 ? LLVMVectorType(llvm_scalar_type(vector), count) : llvm_scalar_type(vector);
}

/* An interleaved shadow is known by its first lane. */
LLVMValueRef emit_leaf_to_vector(struct emitter *e, LLVMValueRef leaf, LLVMTypeRef type)
{
    LLVMBuilderRef b = e->builder;
    if (width_of(e) == 1)
        return LLVMBuildBitCast(b, leaf, type, "");
    if (llvm_lanes(type) == 1)
        return LLVMBuildExtractValue(b, leaf, 0, "");
    LLVMValueRef vector = LLVMGetPoison(type);
    for (unsigned i = 0; i < llvm_lanes(type); i++) {
        LLVMValueRef part = LLVMBuildExtractValue(b, leaf, i % width_of(e), "");
        part = LLVMBuildBitCast(b, part, lane_type(e, type), "");
        if (llvm_lanes(type) > width_of(e))
            part = LLVMBuildExtractElement(b, part, number(e, i / width_of(e)), "");
        vector = LLVMBuildInsertElement(b, vector, part, number(e, i), "");
    }
    return vector;
}

LLVMValueRef emit_vector_to_leaf(struct emitter *e, LLVMValueRef vector, LLVMTypeRef type)
{
    LLVMBuilderRef b = e->builder;
    if (width_of(e) == 1)
        return LLVMBuildBitCast(b, vector, type, "");
    LLVMTypeRef one = lane_type(e, LLVMTypeOf(vector));
    LLVMValueRef *lanes = NEW_ARRAY(e->p->arena, LLVMValueRef, width_of(e));
    for (unsigned lane = 0; lane < width_of(e); lane++) {
        LLVMValueRef part = LLVMGetPoison(one);
        for (unsigned i = 0; i < llvm_lanes(one); i++) {
            LLVMValueRef element =
                LLVMBuildExtractElement(b, vector, number(e, (uint64_t)i * width_of(e) + lane), "");
            part = llvm_lanes(one) > 1 ? LLVMBuildInsertElement(b, part, element, number(e, i), "")
                                       : element;
        }
        lanes[lane] = LLVMBuildBitCast(b, part, type, "");
    }
    return join_lanes(e, lanes);
}

LLVMValueRef emit_uniform_leaf(struct emitter *e, LLVMValueRef value)
{
    LLVMValueRef *lanes = NEW_ARRAY(e->p->arena, LLVMValueRef, width_of(e));
    for (unsigned lane = 0; lane < width_of(e); lane++)
        lanes[lane] = value;
    return join_lanes(e, lanes);
}
