#include "ir/ir.h"

#include <assert.h>
#include <string.h>

struct program *ir_program(struct arena *arena, struct diag *diag, LLVMModuleRef module)
{
    struct program *p = NEW(arena, struct program);
    LLVMContextRef context = LLVMGetModuleContext(module);
    *p = (struct program){
        .arena = arena,
        .diag = diag,
        .module = module,
        .context = context,
        .layout = LLVMGetModuleDataLayout(module),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .ptr = LLVMPointerTypeInContext(context, 0),
    };
    return p;
}

static struct region *new_region(struct program *p, struct function *function)
{
    struct region *region = NEW(p->arena, struct region);
    region->function = function;
    region->id = p->region_count++;
    return region;
}

struct function *ir_function(struct program *p, const char *name, LLVMValueRef source)
{
    struct function *function = NEW(p->arena, struct function);
    *function = (struct function){.name = name, .source = source, .id = p->functions.count};
    function->body = new_region(p, function);
    PUSH(p->arena, p->functions, function);
    return function;
}

static void nest(struct region *arm)
{
    const struct region *parent = arm->owner->region;
    arm->function = parent->function;
    arm->depth = parent->depth + 1;
    arm->loop_depth = parent->loop_depth + (arm->owner->code == OP_LOOP);
}

struct region *ir_arm(struct program *p, struct op *owner)
{
    struct region *arm = new_region(p, NULL);
    arm->owner = owner;
    owner->arm[owner->arm[0] != NULL] = arm;
    nest(arm);
    return arm;
}

static struct value *new_value(struct program *p, LLVMTypeRef type, struct region *region)
{
    struct value *value = NEW(p->arena, struct value);
    *value = (struct value){.type = type, .region = region, .id = p->value_count++};
    return value;
}

struct value *ir_param(struct program *p, struct region *region, LLVMTypeRef type, bool linear)
{
    struct value *value = new_value(p, type, region);
    value->linear = linear;
    value->position = region->params.count;
    PUSH(p->arena, region->params, value);
    return value;
}

struct value *ir_result(struct program *p, struct op *op, LLVMTypeRef type, bool linear)
{
    struct value *value = new_value(p, type, op->region);
    value->def = op;
    value->linear = linear;
    value->position = op->out.count;
    PUSH(p->arena, op->out, value);
    return value;
}

struct value *ir_constant(struct program *p, LLVMValueRef constant)
{
    struct value *value = map_get(&p->constants, constant);
    if (!value) {
        value = new_value(p, LLVMTypeOf(constant), NULL);
        value->constant = constant;
        map_put(p->arena, &p->constants, constant, value);
    }
    return value;
}

struct value *ir_tape(struct program *p, struct function *function)
{
    if (!function->tape)
        function->tape = new_value(p, p->ptr, function->body);
    return function->tape;
}

static void renest(struct op *op)
{
    for (unsigned i = 0; i < 2 && op->arm[i]; i++) {
        nest(op->arm[i]);
        EACH_OP(inner, op->arm[i])
            renest(inner);
    }
}

void ir_insert(struct op *op, struct region *region, struct op *before)
{
    bool moved = op->region != region;
    op->region = region;
    op->next = before;
    op->previous = before ? before->previous : region->last;
    *(op->previous ? &op->previous->next : &region->first) = op;
    *(before ? &before->previous : &region->last) = op;
    EACH(i, op->out)
        op->out.at[i]->region = region;
    if (moved)
        renest(op);
}

void ir_remove(struct op *op)
{
    *(op->previous ? &op->previous->next : &op->region->first) = op->next;
    *(op->next ? &op->next->previous : &op->region->last) = op->previous;
}

void ir_replace(struct value *old, struct value *new)
{
    assert(old->type == new->type);
    if (old != ir_current(new))
        old->replacement = new;
}

struct value *ir_current(struct value *value)
{
    while (value->replacement)
        value = value->replacement;
    return value;
}

struct op *ir_walk_next(const struct op *op, const struct region *top)
{
    for (unsigned i = 0; i < 2 && op->arm[i]; i++)
        if (op->arm[i]->first)
            return op->arm[i]->first;
    while (!op->next && op->region != top) {
        const struct op *owner = op->region->owner;
        if (op->region == owner->arm[0] && owner->arm[1] && owner->arm[1]->first)
            return owner->arm[1]->first;
        op = owner;
    }
    return op->next;
}

struct region *ir_parent(const struct region *region)
{
    return region->owner ? region->owner->region : NULL;
}

bool ir_within(const struct region *inner, const struct region *outer)
{
    while (inner && inner->depth > outer->depth)
        inner = ir_parent(inner);
    return inner == outer;
}

bool ir_inside(const struct value *value, const struct region *region)
{
    return ir_within(value->region, region);
}

struct value *ir_base(struct value *address)
{
    while (ir_defined_by(address, LLVMGetElementPtr))
        address = address->def->in.at[0];
    return address;
}

uint64_t ir_gep_scale(const struct program *p, const struct op *gep, unsigned position,
                      int64_t *offset)
{
    LLVMTypeRef type = gep->verbatim ? LLVMGetGEPSourceElementType(gep->source) : p->i8;
    for (unsigned i = 2; i <= position; i++) {
        int64_t index = 0;
        ir_integer(gep->in.at[i], &index);
        if (i == position && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            *offset += (int64_t)LLVMOffsetOfElement(p->layout, type, (unsigned)index);
            return 0;
        }
        type = llvm_member_type(type, (unsigned)index);
    }
    return LLVMABISizeOfType(p->layout, type);
}

struct value *ir_address(const struct op *op)
{
    if (op->code == LLVMLoad)
        return op->in.at[0];
    return op->code == LLVMStore || op->code == OP_ACCUMULATE ? op->in.at[1] : NULL;
}

bool ir_is_loop_body(const struct region *region)
{
    return region->owner && region->owner->code == OP_LOOP;
}

struct op *ir_defined_by(const struct value *value, unsigned code)
{
    return value->def && value->def->code == code ? value->def : NULL;
}

static LLVMValueRef repeated_constant(const struct value *value)
{
    if (!value->constant || llvm_scalar_type(value->type) == value->type)
        return value->constant;
    LLVMValueRef scalar = LLVMGetAggregateElement(value->constant, 0);
    for (unsigned i = 1; i < llvm_lanes(value->type); i++)
        if (LLVMGetAggregateElement(value->constant, i) != scalar)
            return NULL;
    return scalar;
}

bool ir_integer(const struct value *value, int64_t *number)
{
    LLVMValueRef scalar = LLVMIsAConstantInt(repeated_constant(value));
    if (!scalar)
        return false;
    if (LLVMGetIntTypeWidth(LLVMTypeOf(scalar)) <= 64) {
        *number = LLVMConstIntGetSExtValue(scalar);
        return true;
    }
    *number = (int64_t)LLVMConstIntGetZExtValue(scalar);
    return LLVMConstInt(LLVMTypeOf(scalar), (uint64_t)*number, true) == scalar;
}

bool ir_real(const struct value *value, double *number)
{
    LLVMValueRef scalar = LLVMIsAConstantFP(repeated_constant(value));
    LLVMBool inexact = true;
    if (scalar)
        *number = LLVMConstRealGetDouble(scalar, &inexact);
    return !inexact;
}

bool ir_is_zero(const struct value *value)
{
    return value->constant && LLVMIsNull(value->constant);
}

bool ir_is_undefined(const struct value *value)
{
    return value->constant && LLVMIsUndef(value->constant);
}

unsigned ir_bytes(const struct program *p, LLVMTypeRef type)
{
    /* The padding of an x87 float counts, so that arrays of them have no gaps. */
    if (LLVMGetTypeKind(type) == LLVMX86_FP80TypeKind)
        return (unsigned)LLVMABISizeOfType(p->layout, type);
    return LLVMTypeIsSized(type) ? (unsigned)LLVMStoreSizeOfType(p->layout, type) : 0;
}

bool ir_calls(const struct op *op, const char *name)
{
    if (op->code != LLVMCall || !op->target)
        return false;
    size_t length = strlen(name);
    return strncmp(llvm_name(op->target), name, length + (name[length - 1] != '.')) == 0;
}

bool ir_is_pure(const struct op *op)
{
    if (op->code == LLVMCall)
        return op->pure;
    return op->code != LLVMLoad && op->code != LLVMAlloca && op->code != OP_RESERVE &&
           !op->arm[0] && !ir_has_effect(op);
}

bool ir_marks_stack(const struct op *op)
{
    return ir_calls(op, "llvm.stacksave.") || ir_calls(op, "llvm.stackrestore.");
}

bool ir_may_trap(const struct op *op)
{
    int64_t divisor;
    return (op->code == LLVMUDiv || op->code == LLVMSDiv || op->code == LLVMURem ||
            op->code == LLVMSRem) &&
           !(ir_integer(op->in.at[1], &divisor) && divisor > 0);
}

bool ir_calls_library(const struct op *op)
{
    static const char *const instructions[] = {
        "llvm.fmuladd.", "llvm.fma.",    "llvm.fabs.", "llvm.copysign.",
        "llvm.maxnum.",  "llvm.minnum.", "llvm.sqrt.", "llvm.floor.",
        "llvm.ceil.",    "llvm.trunc.",  "llvm.rint.",
    };
    for (size_t i = 0; i < COUNT(instructions); i++)
        if (ir_calls(op, instructions[i]))
            return false;
    return op->code == LLVMFRem ||
           (op->code == LLVMCall && op->pure && llvm_is_float(op->out.at[0]->type));
}

bool ir_has_effect(const struct op *op)
{
    switch (op->code) {
    case LLVMCall:
        return !op->pure;
    case LLVMLoad:
        return op->verbatim && (LLVMGetVolatile(op->source) ||
                                LLVMGetOrdering(op->source) > LLVMAtomicOrderingUnordered);
    case LLVMStore:
    case LLVMFence:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMVAArg:
    case OP_ABANDON:
    case OP_KEEP:
    case OP_ZERO:
    case OP_COPY:
    case OP_ACCUMULATE:
    case OP_DRAIN:
    case OP_UNDO:
        return true;
    default:
        return false;
    }
}

void ir_leaves(const struct program *p, LLVMTypeRef type, uint64_t offset,
               void (*visit)(void *context, LLVMTypeRef leaf, uint64_t offset), void *context)
{
    if (llvm_is_void(type))
        return;
    if (!llvm_is_aggregate(type)) {
        visit(context, type, offset);
        return;
    }
    for (unsigned i = 0; i < llvm_member_count(type); i++) {
        LLVMTypeRef member = llvm_member_type(type, i);
        uint64_t start = LLVMGetTypeKind(type) == LLVMStructTypeKind
                             ? LLVMOffsetOfElement(p->layout, type, i)
                             : i * LLVMABISizeOfType(p->layout, member);
        ir_leaves(p, member, offset + start, visit, context);
    }
}

unsigned ir_leaf_count(LLVMTypeRef type)
{
    if (!llvm_is_aggregate(type))
        return !llvm_is_void(type);
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return llvm_member_count(type) * ir_leaf_count(LLVMGetElementType(type));
    unsigned count = 0;
    for (unsigned i = 0; i < llvm_member_count(type); i++)
        count += ir_leaf_count(llvm_member_type(type, i));
    return count;
}
