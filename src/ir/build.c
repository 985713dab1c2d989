#include "ir/build.h"

#include "prepare/import.h"

#include <assert.h>
#include <string.h>

struct builder build_before(struct program *p, struct op *op)
{
    return (struct builder){p, op->region, op, op->source};
}

struct builder build_after(struct program *p, struct op *op)
{
    return (struct builder){p, op->region, op->next, op->source};
}

struct builder build_at_start(struct program *p, struct region *region)
{
    return (struct builder){p, region, region->first, NULL};
}

struct builder build_at_end(const struct builder *b, struct region *region)
{
    return (struct builder){b->p, region, NULL, b->source};
}

struct op *build_op(struct builder *b, unsigned code, struct value *const *in, unsigned count)
{
    struct op *op = NEW(b->p->arena, struct op);
    *op = (struct op){.code = code, .source = b->source, .id = b->p->op_count++};
    op->in.at = NEW_ARRAY(b->p->arena, struct value *, count);
    op->in.count = op->in.capacity = count;
    for (unsigned i = 0; i < count; i++) {
        op->in.at[i] = in[i];
        op->linear |= in[i]->linear;
    }
    ir_insert(op, b->region, b->before);
    return op;
}

struct value *build_value(struct builder *b, unsigned code, LLVMTypeRef type,
                          struct value *const *in, unsigned count)
{
    struct op *op = build_op(b, code, in, count);
    return ir_result(b->p, op, type, op->linear);
}

struct op *build_clone(struct builder *b, const struct op *op)
{
    struct op *copy = build_op(b, op->code, op->in.at, op->in.count), links = *copy;
    *copy = *op;
    copy->in = links.in;
    copy->out = links.out;
    copy->arm[0] = copy->arm[1] = NULL;
    copy->region = links.region;
    copy->previous = links.previous;
    copy->next = links.next;
    copy->id = links.id;
    EACH(i, op->out)
        ir_result(b->p, copy, op->out.at[i]->type, op->out.at[i]->linear);
    return copy;
}

static struct value *splat(struct builder *b, LLVMTypeRef type, LLVMValueRef scalar)
{
    if (llvm_scalar_type(type) == type)
        return ir_constant(b->p, scalar);
    LLVMValueRef *lanes = NEW_ARRAY(b->p->arena, LLVMValueRef, llvm_lanes(type));
    for (unsigned i = 0; i < llvm_lanes(type); i++)
        lanes[i] = scalar;
    return ir_constant(b->p, LLVMConstVector(lanes, llvm_lanes(type)));
}

struct value *build_int(struct builder *b, LLVMTypeRef type, int64_t number)
{
    LLVMTypeRef scalar = llvm_scalar_type(type);
    unsigned bits = LLVMGetIntTypeWidth(scalar);
    uint64_t low = bits < 64 ? (uint64_t)number & ((UINT64_C(1) << bits) - 1) : (uint64_t)number;
    return splat(b, type, LLVMConstInt(scalar, low, bits > 64));
}

struct value *build_size(struct builder *b, uint64_t number)
{
    return build_int(b, b->p->i64, (int64_t)number);
}

struct value *build_real(struct builder *b, LLVMTypeRef type, double number)
{
    return splat(b, type, LLVMConstReal(llvm_scalar_type(type), number));
}

struct value *build_zero(struct builder *b, LLVMTypeRef type)
{
    return ir_constant(b->p, LLVMConstNull(type));
}

struct value *build_poison(struct builder *b, LLVMTypeRef type)
{
    return ir_constant(b->p, LLVMGetPoison(type));
}

struct value *build_splat(struct builder *b, struct value *x, LLVMTypeRef type)
{
    if (x->type == type || ir_is_zero(x))
        return x->type == type ? x : build_zero(b, type);
    if (x->constant && llvm_scalar_type(x->type) == x->type)
        return splat(b, type, x->constant);
    int *mask = NEW_ARRAY(b->p->arena, int, llvm_lanes(type));
    for (unsigned i = 0; i < llvm_lanes(type); i++)
        mask[i] = (int)(i % llvm_lanes(x->type));
    return build_shuffle(b, x, NULL, mask, type);
}

struct value *build_stretch(struct builder *b, struct value *x, unsigned lanes)
{
    int *mask = NEW_ARRAY(b->p->arena, int, lanes);
    for (unsigned i = 0; i < lanes; i++)
        mask[i] = (int)((uint64_t)i * llvm_lanes(x->type) / lanes);
    return build_shuffle(b, x, NULL, mask, LLVMVectorType(llvm_scalar_type(x->type), lanes));
}

/* Doubles round as the target would; floats are rounded twice, which is exact for these. */
static struct value *fold_reals(struct builder *b, unsigned code, struct value *x, struct value *y)
{
    double l, r;
    if (ir_bytes(b->p, llvm_scalar_type(x->type)) > 8 || !ir_real(x, &l) || !ir_real(y, &r))
        return NULL;
    return code == LLVMFAdd   ? build_real(b, x->type, l + r)
           : code == LLVMFSub ? build_real(b, x->type, l - r)
           : code == LLVMFMul ? build_real(b, x->type, l * r)
           : code == LLVMFDiv ? build_real(b, x->type, l / r)
                              : NULL;
}

struct value *build_binary(struct builder *b, unsigned code, struct value *x, struct value *y)
{
    assert(x->type == y->type);
    struct value *folded = fold_reals(b, code, x, y);
    if (folded)
        return folded;
    int64_t left = 0, right = 0;
    bool known_left = ir_integer(x, &left), known_right = ir_integer(y, &right);
    if (known_left && known_right && (code == LLVMAdd || code == LLVMSub || code == LLVMMul)) {
        uint64_t l = (uint64_t)left, r = (uint64_t)right;
        return build_int(b, x->type,
                         (int64_t)(code == LLVMAdd   ? l + r
                                   : code == LLVMSub ? l - r
                                                     : l * r));
    }
    if (known_left && !known_right && (code == LLVMAdd || code == LLVMMul))
        return build_binary(b, code, y, x);
    const struct op *taken = ir_defined_by(x, LLVMSub);
    if (code == LLVMAdd && taken && taken->in.at[1] == y)
        return taken->in.at[0];
    if (known_right && right == 0 && (code == LLVMAdd || code == LLVMSub || code == LLVMMul))
        return code == LLVMMul ? y : x;
    if (known_right && right == 1 && (code == LLVMMul || code == LLVMUDiv))
        return x;
    return build_value(b, code, x->type, VALUES(x, y));
}

struct value *build_negate(struct builder *b, struct value *x)
{
    double number;
    if (ir_real(x, &number))
        return build_real(b, x->type, -number);
    struct op *inner = ir_defined_by(x, LLVMFNeg);
    return inner ? inner->in.at[0] : build_value(b, LLVMFNeg, x->type, VALUES(x));
}

struct value *build_not(struct builder *b, struct value *x)
{
    struct value *ones = build_int(b, x->type, -1);
    struct op *inner = ir_defined_by(x, LLVMXor);
    return inner && inner->in.at[1] == ones ? inner->in.at[0] : build_binary(b, LLVMXor, x, ones);
}

struct value *build_compare(struct builder *b, unsigned predicate, struct value *x, struct value *y)
{
    unsigned code = llvm_is_float(x->type) ? LLVMFCmp : LLVMICmp;
    struct value *result = build_value(b, code, llvm_shaped_like(x->type, b->p->i1), VALUES(x, y));
    result->def->predicate = predicate;
    return result;
}

struct value *build_select(struct builder *b, struct value *condition, struct value *x,
                           struct value *y)
{
    int64_t known;
    if (ir_integer(condition, &known))
        return known ? x : y;
    if (llvm_lanes(condition->type) > 1)
        condition = build_stretch(b, condition, llvm_lanes(x->type));
    return x == y ? x : build_value(b, LLVMSelect, x->type, VALUES(condition, x, y));
}

struct value *build_cast(struct builder *b, unsigned code, struct value *x, LLVMTypeRef type)
{
    if (x->type == type)
        return x;
    return ir_is_zero(x) && code != LLVMAddrSpaceCast ? build_zero(b, type)
                                                      : build_value(b, code, type, VALUES(x));
}

static LLVMTypeRef as_integers(struct builder *b, LLVMTypeRef type)
{
    if (!llvm_is_pointer(type))
        return type;
    unsigned space = LLVMGetPointerAddressSpace(llvm_scalar_type(type));
    return llvm_shaped_like(type, LLVMIntPtrTypeForASInContext(b->p->context, b->p->layout, space));
}

struct value *build_reinterpret(struct builder *b, struct value *x, LLVMTypeRef type)
{
    if (x->type == type)
        return x;
    x = build_cast(b, LLVMPtrToInt, x, as_integers(b, x->type));
    return build_cast(b, LLVMIntToPtr, build_cast(b, LLVMBitCast, x, as_integers(b, type)), type);
}

struct value *build_resize(struct builder *b, struct value *x, LLVMTypeRef type, bool is_signed)
{
    int64_t number;
    if (ir_integer(x, &number) && (is_signed || number >= 0))
        return build_int(b, type, number);
    bool wider =
        LLVMSizeOfTypeInBits(b->p->layout, type) > LLVMSizeOfTypeInBits(b->p->layout, x->type);
    if (llvm_is_float(type))
        return build_cast(b, wider ? LLVMFPExt : LLVMFPTrunc, x, type);
    return build_cast(b, !wider ? LLVMTrunc : is_signed ? LLVMSExt : LLVMZExt, x, type);
}

struct value *build_shuffle(struct builder *b, struct value *x, struct value *y, const int *mask,
                            LLVMTypeRef type)
{
    bool identity = x->type == type, empty = true;
    for (unsigned i = 0; i < llvm_lanes(type); i++) {
        identity &= mask[i] == (int)i;
        empty &= mask[i] < 0;
    }
    if (identity || empty)
        return identity ? x : build_zero(b, type);
    struct value *result = build_value(b, OP_SHUFFLE, type, (struct value *[]){x, y}, y ? 2 : 1);
    result->def->mask = mask;
    return result;
}

struct value *build_slice(struct builder *b, struct value *x, int first, LLVMTypeRef type)
{
    int *mask = NEW_ARRAY(b->p->arena, int, llvm_lanes(type));
    for (int i = 0; i < (int)llvm_lanes(type); i++)
        mask[i] = first + i >= 0 && first + i < (int)llvm_lanes(x->type) ? first + i : -1;
    return build_shuffle(b, x, NULL, mask, type);
}

struct value *build_offset(struct builder *b, struct value *pointer, struct value *bytes)
{
    return ir_is_zero(bytes)
               ? pointer
               : build_value(b, LLVMGetElementPtr, pointer->type, VALUES(pointer, bytes));
}

struct value *build_load(struct builder *b, LLVMTypeRef type, struct value *address, unsigned align)
{
    struct value *result = build_value(b, LLVMLoad, type, VALUES(address));
    result->def->align = align;
    return result;
}

struct op *build_store(struct builder *b, struct value *value, struct value *address,
                       unsigned align)
{
    struct op *op = build_op(b, LLVMStore, VALUES(value, address));
    op->align = align;
    return op;
}

struct value *build_reserve(struct builder *b, struct value *bytes, unsigned align)
{
    struct value *result = build_value(b, OP_RESERVE, b->p->ptr, VALUES(bytes, build_tape(b)));
    result->def->align = align;
    return result;
}

struct op *build_call(struct builder *b, LLVMValueRef target, struct value *const *in,
                      unsigned count)
{
    struct op *op = build_op(b, LLVMCall, in, count);
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(target));
    op->target = target;
    if (!llvm_is_void(type))
        ir_result(b->p, op, type, false);
    return op;
}

LLVMValueRef runtime_function(struct program *p, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(p->module, name);
    return function ? function
                    : import_function(LLVMGetNamedFunction(p->runtime, name),
                                      p->functions.at[0]->source);
}

struct value *build_runtime(struct builder *b, const char *name, struct value *const *in,
                            unsigned count)
{
    LLVMValueRef target = runtime_function(b->p, name);
    assert(LLVMCountParams(target) == count);
    struct op *op = build_call(b, target, in, count);
    return op->out.count ? op->out.at[0] : NULL;
}

struct op *build_undo(struct builder *b, const char *name, struct value *const *in, unsigned count)
{
    struct op *op = build_op(b, OP_UNDO, in, count);
    op->target = runtime_function(b->p, name);
    op->linear = true;
    return op;
}

struct value *build_intrinsic(struct builder *b, const char *name, struct value *const *in,
                              unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    assert(id);
    LLVMTypeRef types[] = {in[0]->type, in[count - 1]->type};
    bool twice = llvm_is_float(types[0]) && llvm_is_integer(types[1]);
    LLVMValueRef target = LLVMGetIntrinsicDeclaration(b->p->module, id, types, 1 + twice);
    struct op *op = build_call(b, target, in, count);
    op->pure = true;
    return op->out.at[0];
}

struct op *build_segment(struct builder *b, unsigned code, struct value *to, struct value *from,
                         struct value *bytes, struct segment segment)
{
    bytes = build_resize(b, bytes, b->p->i64, false);
    struct op *op =
        from ? build_op(b, code, VALUES(to, from, bytes)) : build_op(b, code, VALUES(to, bytes));
    op->segment = segment;
    op->linear = segment.element != NULL;
    return op;
}

void build_deferred_call(struct builder *b, const char *name, const struct op *call,
                         struct value *block)
{
    struct value *rest[] = {build_size(b, 0), build_size(b, 0)};
    for (unsigned i = 1; i < MIN(call->in.count, 3); i++)
        rest[i - 1] = build_reinterpret(b, call->in.at[i], b->p->i64);
    build_runtime(b, name,
                  VALUES(build_tape(b), ir_constant(b->p, call->target), block, rest[0], rest[1]));
}

void build_stop(struct builder *b, struct value *condition, const char *message)
{
    build_op(b, OP_ABANDON, VALUES(condition))->message = message;
}

struct value *build_tape(struct builder *b)
{
    return ir_tape(b->p, b->region->function);
}

struct op *build_if(struct builder *b, struct value *condition)
{
    struct op *op = build_op(b, OP_IF, VALUES(condition));
    ir_arm(b->p, op);
    ir_arm(b->p, op);
    return op;
}

struct builder build_when(struct builder *b, struct value *condition)
{
    int64_t known;
    if (ir_integer(condition, &known) && known)
        return *b;
    return build_at_end(b, build_if(b, condition)->arm[0]);
}

struct value *build_merge(struct builder *b, struct op *branch, struct value *x, struct value *y)
{
    assert(x->type == y->type);
    PUSH(b->p->arena, branch->arm[0]->yields, x);
    PUSH(b->p->arena, branch->arm[1]->yields, y);
    return ir_result(b->p, branch, x->type, x->linear || y->linear);
}

struct op *build_loop(struct builder *b, struct value *count)
{
    struct op *op = build_op(b, OP_LOOP, VALUES(count ? count : build_size(b, 0)));
    struct region *body = ir_arm(b->p, op);
    op->counted = count != NULL;
    ir_param(b->p, body, b->p->i64, false);
    PUSH(b->p->arena, body->yields, build_int(b, b->p->i1, 1));
    ir_result(b->p, op, b->p->i64, false);
    return op;
}

struct value *build_carry(struct builder *b, struct op *loop, struct value *first, bool linear)
{
    struct value *param = ir_param(b->p, loop->arm[0], first->type, linear);
    PUSH(b->p->arena, loop->in, first);
    PUSH(b->p->arena, loop->arm[0]->yields, param);
    ir_result(b->p, loop, first->type, linear);
    return param;
}
