/* Nothing collects during the reverse sweep, and objects never move. So an address is good there as
 * long as its object has survived the forward sweep.
 *
 * The plan derives a pointer again wherever it can. What is left are pointers that come out of a
 * merge or into a callee: those are followed back to the objects that they may be derived from. */
#include "spaces/roots.h"

#include "spaces/julia.h"
#include "spaces/spaces.h"

struct callers {
    VEC(struct op *) calls;
};

static const struct callers *callers_of(struct program *p, const struct function *callee)
{
    struct spaces *s = p->spaces;
    if (!s->callers) {
        s->callers = NEW_ARRAY(p->arena, struct callers, p->functions.count);
        EACH(i, p->functions)
            WALK(op, p->functions.at[i]->body)
                if (op->code == LLVMCall && op->callee && p->functions.at[i]->active)
                    PUSH(p->arena, s->callers[op->callee->id].calls, op);
    }
    return &s->callers[callee->id];
}

static struct builder build_after_value(struct program *p, const struct value *value)
{
    return value->def ? build_after(p, value->def) : build_at_start(p, value->region);
}

/* The if or the loop that the value comes out of, or is carried by; else NULL. */
static struct op *merge_of(const struct value *value)
{
    struct op *op = value->def ? value->def : value->region->owner;
    return op && op->arm[0] ? op : NULL;
}

static void root(struct program *p, struct value *pointer);

static void root_sources(struct program *p, const struct value *pointer)
{
    const struct op *merge = merge_of(pointer), *op = pointer->def;
    unsigned position = pointer->position;
    if (merge) {
        root(p, merge->arm[0]->yields.at[position]);
        root(p, merge->code == OP_IF ? merge->arm[1]->yields.at[position] : merge->in.at[position]);
    } else if (op) {
        EACH(i, op->in)
            root(p, op->in.at[i]);
    } else {
        const struct callers *callers = callers_of(p, pointer->region->function);
        EACH(i, callers->calls)
            root(p, callers->calls.at[i]->in.at[position]);
    }
}

/* The caller keeps the arguments of the request alive, and types live for ever. */
static void root(struct program *p, struct value *pointer)
{
    if (pointer->constant || !julia_is_managed(pointer->type) ||
        (!pointer->def && pointer->region == p->functions.at[0]->body) ||
        julia_op(pointer->def) == JULIA_TYPEOF || !map_add(p->arena, &p->spaces->rooted, pointer))
        return;
    if (julia_is_derived(pointer)) {
        root_sources(p, pointer);
        return;
    }
    struct builder b = build_after_value(p, pointer);
    build_runtime(&b, "adcc_gc_root", VALUES(build_tape(&b), pointer));
    p->spaces->has_roots = true;
}

static struct value *offset_of(struct builder *b, const struct op *gep)
{
    struct program *p = b->p;
    LLVMTypeRef type = gep->verbatim ? LLVMGetGEPSourceElementType(gep->source) : p->i8;
    struct value *offset = build_size(b, 0);
    for (unsigned i = 1; i < gep->in.count; i++) {
        struct value *step;
        int64_t member = 0;
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            ir_integer(gep->in.at[i], &member);
            step = build_size(b, LLVMOffsetOfElement(p->layout, type, (unsigned)member));
            type = llvm_member_type(type, (unsigned)member);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            step = build_binary(b, LLVMMul, build_resize(b, gep->in.at[i], p->i64, true),
                                build_size(b, LLVMABISizeOfType(p->layout, type)));
        }
        offset = build_binary(b, LLVMAdd, offset, step);
    }
    return offset;
}

static struct value *ask_address(struct builder *b, struct value *pointer)
{
    LLVMTypeRef derived = LLVMPointerTypeInContext(b->p->context, SPACE_DERIVED);
    LLVMValueRef function = llvm_declare(b->p->module, "julia.pointer_from_objref",
                                         LLVMFunctionType(b->p->ptr, &derived, 1, false));
    struct value *operand = build_cast(b, LLVMAddrSpaceCast, pointer, derived);
    struct op *call = build_call(b, function, &operand, 1);
    call->pure = true;
    return call->out.at[0];
}

static struct value *merged_address(struct builder *b, struct op *merge,
                                    const struct value *pointer)
{
    struct program *p = b->p;
    struct region *body = merge->arm[0];
    unsigned position = pointer->position;
    if (merge->code == OP_IF) {
        struct value *first = roots_bare_address(p, body->yields.at[position]);
        return build_merge(b, merge, first,
                           roots_bare_address(p, merge->arm[1]->yields.at[position]));
    }
    struct value *now = build_carry(b, merge, roots_bare_address(p, merge->in.at[position]), false);
    map_put(p->arena, &p->spaces->addresses, body->params.at[position], now);
    map_put(p->arena, &p->spaces->addresses, merge->out.at[position], merge->out.at[now->position]);
    struct value *next = roots_bare_address(p, body->yields.at[position]);
    body->yields.at[now->position] = next;
    return pointer->def ? merge->out.at[now->position] : now;
}

/* Julia has no cast from SPACE_LOADED, so the computation is repeated on the address of the data.
 */
static struct value *find_address(struct program *p, struct value *pointer)
{
    struct builder b = build_after_value(p, pointer);
    const struct op *op = pointer->def;
    if (ir_defined_by(pointer, LLVMAddrSpaceCast) || julia_op(op) == JULIA_LOADED)
        return roots_bare_address(p, op->in.at[0]);
    if (space_of(pointer->type) <= SPACE_DERIVED)
        return ask_address(&b, pointer);
    if (merge_of(pointer))
        return merged_address(&b, merge_of(pointer), pointer);
    if (op->code == LLVMSelect) {
        struct value *first = roots_bare_address(p, op->in.at[1]);
        return build_select(&b, op->in.at[0], first, roots_bare_address(p, op->in.at[2]));
    }
    struct value *base = roots_bare_address(p, op->in.at[0]);
    return op->code == LLVMGetElementPtr ? build_offset(&b, base, offset_of(&b, op)) : base;
}

struct value *roots_bare_address(struct program *p, struct value *pointer)
{
    if (!julia_is_managed(pointer->type))
        return pointer;
    if (pointer->constant)
        return ir_constant(p, ir_is_zero(pointer) || ir_is_undefined(pointer)
                                  ? LLVMConstNull(p->ptr)
                                  : LLVMConstPointerCast(pointer->constant, p->ptr));
    struct value *address = map_get(&p->spaces->addresses, pointer);
    if (!address)
        map_put(p->arena, &p->spaces->addresses, pointer, address = find_address(p, pointer));
    return address;
}

LLVMTypeRef roots_slot_type(const struct program *p, LLVMTypeRef type)
{
    return julia_is_managed(type) && space_of(type) != SPACE_TRACKED ? p->ptr : type;
}

struct value *roots_storable(struct program *p, struct value *value)
{
    root(p, value);
    return roots_slot_type(p, value->type) == value->type ? value : roots_bare_address(p, value);
}

static struct map find_reloaded_objects(const struct plan *plan)
{
    struct map reloaded = {0};
    EACH(i, plan->considered) {
        const struct op *load = ir_defined_by(plan->considered.at[i], LLVMLoad);
        if (load && plan_fate(plan, load->out.at[0]) == FATE_RECOMPUTED)
            map_add(plan->p->arena, &reloaded, load->access.object);
    }
    return reloaded;
}

/* The object that the operation makes, or hands to code that Julia's collector cannot follow. */
static struct value *exposed_by(const struct op *op, const struct map *reloaded)
{
    enum julia_call call = julia_op(op);
    if (call == JULIA_HOLD || call == JULIA_ADDRESS)
        return op->in.at[0];
    if (op->code == LLVMStore && op->access.plane == PLANE_SHADOW && !space_of(op->in.at[1]->type))
        return op->in.at[0];
    if (!julia_allocates(call) || !op->access.object ||
        (op->access.plane == PLANE_PRIMAL && !map_get(reloaded, op->access.object)))
        return NULL;
    return call == JULIA_DATA ? julia_owner(op) : op->out.at[0];
}

void roots_add(const struct plan *plan)
{
    struct program *p = plan->p;
    if (!p->spaces || p->spaces->platform != PLATFORM_JULIA)
        return;
    struct map reloaded = find_reloaded_objects(plan);
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body) {
            struct value *pointer = p->functions.at[i]->active ? exposed_by(op, &reloaded) : NULL;
            if (pointer)
                root(p, pointer);
        }
}

/* Julia throws by longjmp, so nothing would close the tape afterwards. */
static void close_before_throws(struct program *p, const struct function *f)
{
    WALK(op, f->body) {
        if (op->code != OP_ABANDON || !op->exit)
            continue;
        struct builder before = build_before(p, op), b = build_when(&before, op->in.at[0]);
        build_runtime(&b, "adcc_tape_close", VALUES(build_tape(&b)));
    }
}

bool roots_finish(struct program *p)
{
    if (p->spaces->has_roots) {
        struct builder b = build_at_start(p, p->functions.at[0]->body);
        build_runtime(&b, "adcc_gc_open", VALUES(build_tape(&b)));
    }
    /* With a personality, the entry is left by unwinding, and its caller closes the tape. */
    bool taped = spaces_use_tape(p) && !LLVMHasPersonalityFn(p->functions.at[0]->source);
    EACH(i, p->functions)
        if (taped && p->functions.at[i]->active)
            close_before_throws(p, p->functions.at[i]);
    return p->spaces->has_roots;
}
