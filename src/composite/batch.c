/* __enzyme_batch: a loop that calls the function once for each lane, in order. It is LLVM's to
 * inline and vectorise. */
#include "composite/rewriter.h"

/* A value for all the lanes, or the address of one for each. */
struct column {
    LLVMValueRef shared, lanes;
};

/* Lane k gets the pointer k strides past the base. */
static LLVMValueRef take_buffer(struct rewriter *r, unsigned index, unsigned width)
{
    if (!llvm_is_pointer(LLVMTypeOf(LLVMGetParam(r->primal, index)))) {
        (void)REJECT(r, "'enzyme_buffer' applies only to pointers");
        return NULL;
    }
    LLVMValueRef stride = rewriter_take(r, LLVMInt64TypeInContext(r->front->context), "a stride");
    LLVMValueRef base = stride ? rewriter_take_argument(r, index) : NULL;
    return base ? build_strided_lanes(r->front, base, stride, width) : NULL;
}

static LLVMValueRef take_values(struct rewriter *r, unsigned index, unsigned width)
{
    value_list lanes = {0};
    rewriter_accept(r, "vector");
    for (unsigned lane = 0; lane < width; lane++) {
        PUSH(r->front->arena, lanes, rewriter_take_argument(r, index));
        if (!LAST(lanes))
            return NULL;
    }
    return build_lanes(r->front, lanes);
}

static bool take_column(struct rewriter *r, unsigned index, unsigned width, struct column *column)
{
    struct front *front = r->front;
    if (rewriter_accept(r, "scalar"))
        return (column->shared = rewriter_take_argument(r, index));
    LLVMValueRef all = (rewriter_accept(r, "buffer") ? take_buffer : take_values)(r, index, width);
    if (all)
        fit_store(front, all, column->lanes = build_slot(front, LLVMTypeOf(all)));
    return all;
}

static void call_lane(struct rewriter *r, const struct column *columns, LLVMValueRef results,
                      LLVMValueRef lane)
{
    struct front *front = r->front;
    LLVMTypeRef in_memory = sret_type(r->primal);
    value_list arguments = {0};
    if (in_memory)
        PUSH(front->arena, arguments,
             LLVMBuildGEP2(front->builder, in_memory, results, &lane, 1, ""));
    for (unsigned i = arguments.count; i < LLVMCountParams(r->primal); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(r->primal, i));
        PUSH(front->arena, arguments,
             columns[i].shared
                 ? columns[i].shared
                 : fit_load(front, type,
                            LLVMBuildGEP2(front->builder, type, columns[i].lanes, &lane, 1, "")));
    }
    LLVMValueRef value = build_abi_call(front, r->primal, arguments);
    if (!llvm_is_void(LLVMTypeOf(value)))
        fit_store(front, value,
                  LLVMBuildGEP2(front->builder, LLVMTypeOf(value), results, &lane, 1, ""));
}

static bool give_results(struct rewriter *r, LLVMTypeRef parts, LLVMValueRef results)
{
    struct front *front = r->front;
    LLVMValueRef buffer = sret_type(r->call) ? LLVMGetParam(r->function, 0) : NULL;
    LLVMTypeRef declared = buffer ? sret_type(r->call) : LLVMTypeOf(r->call);
    enum fitting fitting = buffer || LLVMGetFirstUse(r->call)
                               ? result_fitting(front, MODE_TANGENT, parts, declared, buffer)
                               : FIT_NOTHING;
    if (fitting == FIT_NONE)
        return REJECT(r, "'%s' of '%s' gives '%s', but is declared to return '%s'",
                      entry_name(r->entry), r->name, type_name(front->arena, parts),
                      type_name(front->arena, declared));
    build_return(front,
                 fit_result(front, fitting, fit_load(front, parts, results), declared, buffer));
    return true;
}

bool rewrite_batch(struct rewriter *r)
{
    struct front *front = r->front;
    uint64_t width = 1;
    if (rewriter_accept(r, "width") && !rewriter_take_constant(r, "the width", &width))
        return false;
    if (!width || width > MOST_LANES)
        return REJECT(r, "'enzyme_width' must be from 1 to %d", MOST_LANES);
    unsigned count = LLVMCountParams(r->primal);
    struct column *columns = NEW_ARRAY(front->arena, struct column, count);
    for (unsigned i = sret_type(r->primal) ? 1 : 0; i < count; i++)
        if (!take_column(r, i, (unsigned)width, &columns[i]))
            return false;
    LLVMTypeRef one = sret_type(r->primal) ? sret_type(r->primal) : result_type(r->primal);
    LLVMTypeRef all = llvm_is_void(one) ? NULL : in_lanes(one, (unsigned)width);
    LLVMTypeRef parts = LLVMStructTypeInContext(front->context, &all, all != NULL, false);
    LLVMValueRef results = build_slot(front, parts);
    struct counted lanes =
        build_counted(front, LLVMConstInt(LLVMInt64TypeInContext(front->context), width, false));
    call_lane(r, columns, results, lanes.index);
    build_counted_end(front, lanes);
    return give_results(r, parts, results);
}
