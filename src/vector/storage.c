/* Shadows with lanes: their blocks, addresses in them, and what reads and writes them. */
#include "vector/widener.h"

#include "analysis/calls.h"

enum { LINE = 64, LARGEST_ON_STACK = 1 << 16 };

static struct value *times_width(struct widener *w, struct value *bytes)
{
    return build_binary(&w->b, LLVMMul, bytes, build_int(&w->b, bytes->type, w->width));
}

static struct value *whole_lines(struct builder *b, struct value *bytes)
{
    int64_t known;
    if (ir_integer(bytes, &known))
        return build_size(b, ((uint64_t)known + LINE - 1) / LINE * LINE);
    return build_binary(b, LLVMAnd, build_binary(b, LLVMAdd, bytes, build_size(b, LINE - 1)),
                        build_int(b, bytes->type, -LINE));
}

/* The mirror of blocks that lie `stride` bytes apart. */
static struct value *fan_out(struct widener *w, struct value *base, struct value *stride)
{
    struct builder *b = &w->b;
    LLVMValueRef *numbers = NEW_ARRAY(w->p->arena, LLVMValueRef, w->width);
    for (unsigned i = 0; i < w->width; i++)
        numbers[i] = LLVMConstInt(w->p->i64, i, false);
    struct value *lanes = ir_constant(w->p, LLVMConstVector(numbers, w->width));
    return build_offset(b, build_splat(b, base, vector_type(w, base->type)),
                        build_binary(b, LLVMMul, lanes, build_splat(b, stride, lanes->type)));
}

void vector_widen_global(struct widener *w, LLVMValueRef shadow)
{
    struct program *p = w->p;
    uint64_t bytes = LLVMABISizeOfType(p->layout, LLVMGlobalGetValueType(shadow));
    uint64_t stride = (bytes + LINE - 1) / LINE * LINE;
    LLVMTypeRef type = LLVMArrayType2(p->i8, stride * w->width);
    LLVMValueRef wide = LLVMAddGlobalInAddressSpace(
        p->module, type, arena_printf(p->arena, "%s.lanes", llvm_name(shadow)),
        LLVMGetPointerAddressSpace(LLVMTypeOf(shadow)));
    LLVMSetInitializer(wide, LLVMConstNull(type));
    LLVMSetAlignment(wide, LINE);
    LLVMSetThreadLocalMode(wide, LLVMGetThreadLocalMode(shadow));
    LLVMValueRef mirror = wide;
    if (!vector_is_interleaved(w, ir_constant(p, shadow))) {
        LLVMValueRef *lanes = NEW_ARRAY(p->arena, LLVMValueRef, w->width);
        for (unsigned i = 0; i < w->width; i++)
            lanes[i] = LLVMConstGEP2(p->i8, wide,
                                     &(LLVMValueRef){LLVMConstInt(p->i64, i * stride, false)}, 1);
        mirror = LLVMConstVector(lanes, w->width);
    }
    map_put(p->arena, &w->globals, shadow, ir_constant(p, mirror));
}

/* The product of a call's size arguments. */
static struct value *size_asked(struct widener *w, const struct op *call)
{
    struct value *bytes = build_size(&w->b, 1);
    EACH(i, call->in)
        if (model_argument(call_model(call), i) == 'n')
            bytes = build_binary(&w->b, LLVMMul, bytes,
                                 build_resize(&w->b, call->in.at[i], w->p->i64, false));
    return bytes;
}

static struct value *allocate(struct widener *w, const struct op *op, struct value *bytes)
{
    struct builder *b = &w->b;
    int64_t known;
    bool crowds_stack = op->code == LLVMAlloca && op->region == w->p->functions.at[0]->body &&
                        !(ir_integer(bytes, &known) && known <= LARGEST_ON_STACK);
    if (op->code == OP_RESERVE || crowds_stack)
        return build_reserve(b, bytes, LINE);
    if (op->code == LLVMAlloca) {
        struct value *slot = build_value(b, LLVMAlloca, w->p->ptr, VALUES(bytes));
        slot->def->align = MAX(op->align, LINE);
        return slot;
    }
    if (ir_calls(op, "adcc_tape_allocate"))
        return build_call(b, op->target, VALUES(op->in.at[0], bytes, build_size(b, LINE)))
            ->out.at[0];
    /* The tape keeps its pages from one call to the next. */
    if (vector_can_last(w, op->out.at[0]))
        return build_reserve(b, bytes, LINE);
    return build_runtime(b, "adcc_lanes_allocate", VALUES(bytes));
}

/* Blocks that lie apart may be freed one by one, so each comes from the primal's allocator. */
void vector_widen_block(struct widener *w, struct op *op)
{
    bool interleaved = vector_is_interleaved(w, op->out.at[0]), call = op->code == LLVMCall;
    if (call && !interleaved) {
        vector_repeat(w, op);
        return;
    }
    struct value *bytes = call ? size_asked(w, op) : op->in.at[0];
    bytes = interleaved ? bytes : whole_lines(&w->b, bytes);
    struct value *block = allocate(w, op, times_width(w, bytes));
    if (!call)
        block->def->access = op->access;
    ir_replace(op->out.at[0], interleaved ? block : fan_out(w, block, bytes));
    ir_remove(op);
}

void vector_widen_free(struct widener *w, struct op *call)
{
    struct value *block = NULL;
    EACH(i, call->in)
        if (vector_is_interleaved(w, call->in.at[i]))
            block = call->in.at[i];
    if (!block) {
        vector_repeat(w, call);
    } else if (vector_can_last(w, block)) {
        ir_remove(call);
    } else if (call_frees_later(call)) {
        call->in.at[1] = ir_constant(w->p, runtime_function(w->p, "adcc_lanes_free"));
    } else {
        build_runtime(&w->b, "adcc_lanes_free", VALUES(vector_current(w, block)));
        ir_remove(call);
    }
}

struct value *vector_byte_offset(struct builder *b, const struct op *gep)
{
    if (!gep->verbatim)
        return gep->in.at[1];
    struct value *sum = build_size(b, 0);
    int64_t members = 0;
    for (unsigned i = 1; i < gep->in.count; i++) {
        struct value *index = build_resize(b, gep->in.at[i], b->p->i64, true);
        struct value *scale = build_size(b, ir_gep_scale(b->p, gep, i, &members));
        sum = build_binary(b, LLVMAdd, sum, build_binary(b, LLVMMul, index, scale));
    }
    return build_binary(b, LLVMAdd, sum, build_int(b, b->p->i64, members));
}

/* Lanes that lie apart share one offset, so that their bases stay the same round a loop. */
static struct value *advance(struct widener *w, struct value *mirror, struct value *bytes)
{
    if (vector_is_interleaved(w, mirror))
        return build_offset(&w->b, vector_current(w, mirror), times_width(w, bytes));
    struct value *bases = vector_spread(w, mirror);
    const struct op *earlier = ir_defined_by(bases, LLVMGetElementPtr);
    if (earlier && !earlier->verbatim && earlier->in.at[1]->type == w->p->i64)
        return build_offset(&w->b, earlier->in.at[0],
                            build_binary(&w->b, LLVMAdd, earlier->in.at[1], bytes));
    return build_offset(&w->b, bases, bytes);
}

void vector_widen_offset(struct widener *w, struct op *op)
{
    bool uniform = w->facts[op->out.at[0]->id].type == w->p->ptr;
    for (unsigned i = 1; i < op->in.count; i++)
        uniform &= !vector_varies(w, op->in.at[i]);
    if (!uniform) {
        vector_widen_computation(w, op);
        return;
    }
    ir_replace(op->out.at[0], advance(w, op->in.at[0], vector_byte_offset(&w->b, op)));
    ir_remove(op);
}

/* Memory holds a mirror for each lane, even where all are one interleaved block. */
void vector_widen_access(struct widener *w, struct op *op)
{
    struct value **address = &op->in.at[op->code == LLVMStore];
    *address = vector_is_interleaved(w, *address) ? vector_current(w, *address)
                                                  : vector_spread(w, *address);
    if (op->code == LLVMStore)
        op->in.at[0] = vector_spread(w, op->in.at[0]);
    else if (vector_is_interleaved(w, op->out.at[0]))
        *address = build_slice(&w->b, *address, 0, w->p->ptr);
}

static uint64_t scaled(const struct widener *w, uint64_t bytes)
{
    return bytes > INT64_MAX / w->width ? INT64_MAX : bytes * w->width;
}

static struct value *run_length(struct builder *b, struct value *bytes, struct segment segment)
{
    if (segment.period)
        return bytes;
    struct value *start = build_size(b, segment.offset);
    struct value *end = build_size(b, segment.offset + MIN(segment.length, INT64_MAX));
    end = build_intrinsic(b, "llvm.umin", VALUES(bytes, end));
    return build_intrinsic(b, "llvm.usub.sat", VALUES(end, start));
}

static void copy_between_layouts(struct widener *w, struct op *op)
{
    struct builder *b = &w->b;
    struct segment segment = op->segment;
    struct value *size = build_size(b, ir_bytes(w->p, segment.element)), *none = build_size(b, 0);
    struct value *bytes = run_length(b, op->in.at[2], segment);
    build_stop(b, build_compare(b, LLVMIntNE, build_binary(b, LLVMURem, bytes, size), none),
               "a copy takes only part of an active float");
    struct value *count = build_binary(b, LLVMUDiv, bytes, size);
    *b = build_when(b, build_compare(b, LLVMIntNE, count, none));
    *b = build_at_end(b, build_loop(b, count)->arm[0]);
    struct value *offset =
        build_binary(b, LLVMAdd, build_binary(b, LLVMMul, b->region->params.at[0], size),
                     build_size(b, segment.period ? 0 : segment.offset));
    struct value *lanes =
        build_load(b, vector_type(w, segment.element), advance(w, op->in.at[1], offset), 1);
    lanes->linear = lanes->def->linear = true;
    lanes->def->access = op->source_access;
    build_store(b, lanes, advance(w, op->in.at[0], offset), 1)->access = op->access;
    ir_remove(op);
}

void vector_widen_segment(struct widener *w, struct op *op)
{
    bool interleaved = vector_is_interleaved(w, op->in.at[0]);
    if (op->code == OP_COPY && interleaved != vector_is_interleaved(w, op->in.at[1])) {
        copy_between_layouts(w, op);
    } else if (interleaved) {
        struct segment s = op->segment;
        op->segment = (struct segment){scaled(w, s.offset), scaled(w, s.length),
                                       scaled(w, s.period), s.element};
        EACH(i, op->in)
            op->in.at[i] = vector_current(w, op->in.at[i]);
        LAST(op->in) = times_width(w, LAST(op->in));
    } else {
        vector_repeat(w, op);
    }
}
