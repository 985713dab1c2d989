/* Each operation adds its constraints once. Those that depend on a stride or on a kind found later
 * are applied again until nothing changes, which takes a few rounds in practice. */
#include "analysis/types.h"

#include "analysis/moves.h"
#include "analysis/tbaa.h"

#include <stdlib.h>

/* A longer copy folds its objects, in place of linking each byte. */
enum { SHORT_COPY = 512, LONGEST_PERIOD = 4096 };

static struct place global_object(struct types *t, LLVMValueRef global);

/* Smaller numbers are sentinels, and the addresses of empty arrays. */
bool types_is_absolute(LLVMValueRef constant)
{
    enum { LOWEST_ADDRESS = 1 << 16 };
    bool pointer = false;
    for (; LLVMIsAGlobalAlias(constant) || LLVMIsAConstantExpr(constant);
         constant = LLVMGetOperand(constant, 0))
        pointer |= llvm_is_pointer(LLVMTypeOf(constant));
    return pointer && LLVMIsAConstantInt(constant) &&
           LLVMConstIntGetSExtValue(constant) >= LOWEST_ADDRESS;
}

static struct place absolute_object(struct types *t, LLVMValueRef address)
{
    struct place place = {map_get(&t->globals, address), 0};
    if (place.object)
        return place;
    place = objects_new(&t->objects);
    place.object->reach = REACH_LIBRARY;
    map_put(t->p->arena, &t->globals, address, place.object);
    return place;
}

/* Where a constant points; no object if it is not an address. */
static struct place constant_target(struct types *t, LLVMValueRef constant)
{
    if (LLVMIsAGlobalAlias(constant))
        return constant_target(t, LLVMAliasGetAliasee(constant));
    if (LLVMIsAGlobalValue(constant))
        return global_object(t, constant);
    if (!LLVMIsAConstantExpr(constant) || LLVMGetConstOpcode(constant) == LLVMSub)
        return (struct place){0};
    if (LLVMGetConstOpcode(constant) == LLVMIntToPtr && types_is_absolute(constant))
        return absolute_object(t, constant);
    struct place base = constant_target(t, LLVMGetOperand(constant, 0));
    if (base.object && LLVMGetConstOpcode(constant) == LLVMGetElementPtr)
        return place_plus(base, llvm_constant_offset(t->p->layout, constant));
    return base;
}

/* Records the addresses in a constant that lies at `place`. */
static void store_constant(struct types *t, LLVMValueRef constant, struct place place)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsAConstantStruct(constant) || LLVMIsAConstantArray(constant) ||
        LLVMIsAConstantVector(constant)) {
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(constant); i++) {
            uint64_t offset = LLVMIsAConstantStruct(constant)
                                  ? LLVMOffsetOfElement(t->p->layout, type, i)
                                  : i * LLVMABISizeOfType(t->p->layout, LLVMGetElementType(type));
            store_constant(t, LLVMGetOperand(constant, i), place_plus(place, (int64_t)offset));
        }
        return;
    }
    struct place target = constant_target(t, constant);
    if (target.object) {
        objects_mark(&t->objects, place, ir_bytes(t->p, type), KIND_POINTER);
        objects_unify(&t->objects, objects_target(&t->objects, place), target);
    }
}

static struct place global_object(struct types *t, LLVMValueRef global)
{
    struct place place = {map_get(&t->globals, global), 0};
    if (place.object)
        return place;
    place = objects_new(&t->objects);
    map_put(t->p->arena, &t->globals, global, place.object);
    PUSH(t->p->arena, place.object->globals, global);
    if (LLVMIsAGlobalVariable(global) && LLVMGetInitializer(global))
        store_constant(t, LLVMGetInitializer(global), place);
    return place;
}

/* Whether it is a call that may hand bytes to, and take bytes from, code of the program. */
static bool passes_on(const struct op *op)
{
    return op->code == LLVMCall && (!op->target || !LLVMIsDeclaration(op->target));
}

static unsigned kind_of_load(struct types *t, const struct op *load)
{
    unsigned kind = kind_of_type(load->out.at[0]->type);
    bool only_computed_with = kind != KIND_INTEGER && !map_get(&t->moved, load->out.at[0]);
    return only_computed_with || tbaa_kind(load) == kind ? kind : 0;
}

/* The kind of a value that can only be what its type says; else 0. */
static unsigned certain_kind(struct types *t, struct value *value)
{
    LLVMTypeRef lane = llvm_scalar_type(value->type);
    unsigned kind = kind_of_type(lane);
    if (!ir_bytes(t->p, lane) || (llvm_is_integer(lane) && LLVMGetIntTypeWidth(lane) % 8))
        return KIND_INTEGER;
    if (value->constant)
        return kind == KIND_INTEGER || LLVMIsAConstantVector(value->constant) ? 0 : kind;
    const struct op *op = value->def;
    if (!op || op->arm[0] || op->code == LLVMSelect || passes_on(op))
        return 0;
    if (op->code == LLVMLoad)
        return kind_of_load(t, op);
    if (op->code == LLVMAtomicCmpXchg ||
        (op->code == LLVMAtomicRMW && LLVMGetAtomicRMWBinOp(op->source) == LLVMAtomicRMWBinOpXchg))
        return 0;
    enum role role = role_of(t->p, op);
    return role == ROLE_MOVE || role == ROLE_BITS ? 0 : kind;
}

struct place types_value(struct types *t, struct value *value)
{
    while (t->values.count <= value->id)
        PUSH(t->p->arena, t->values, NULL);
    struct place place = {t->values.at[value->id], 0};
    if (place.object)
        return place;
    place = objects_new_value(&t->objects, ir_bytes(t->p, value->type), certain_kind(t, value));
    t->values.at[value->id] = place.object;
    place.object->type = value->type;
    if (value->constant && LLVMIsAConstant(value->constant))
        store_constant(t, value->constant, place);
    return place;
}

struct place types_pointee(struct types *t, struct value *pointer)
{
    return objects_target(&t->objects, types_value(t, pointer));
}

unsigned types_kinds(struct types *t, struct value *value)
{
    struct object *object = types_value(t, value).object;
    unsigned kinds = 0;
    for (unsigned i = 0; i < object->size; i++)
        kinds |= cell_kinds(&object->bytes[i]);
    return kinds;
}

void types_use(struct types *t, struct value *value)
{
    if (value->constant && !llvm_is_pointer(value->type))
        return;
    struct place place = types_value(t, value);
    unsigned bytes = ir_bytes(t->p, value->type), lane = bytes / llvm_lanes(value->type);
    objects_mark(&t->objects, place, bytes, kind_of_type(value->type));
    for (unsigned i = lane; llvm_is_pointer(value->type) && i < bytes; i += lane) {
        struct place first = types_pointee(t, value);
        objects_unify(&t->objects, first, objects_target(&t->objects, place_plus(place, i)));
    }
}

static void link_bytes(struct types *t, struct place from, struct place to, uint64_t bytes)
{
    /* The offset in a typed value tells which of its bytes start a pointer. */
    int64_t phase = from.object->typed ? from.offset : to.offset;
    for (int64_t i = 0; i < (int64_t)bytes; i++)
        objects_link(&t->objects, place_plus(from, i), place_plus(to, i),
                     (phase + i) % LLVMPointerSize(t->p->layout) == 0);
}

void types_copy(struct types *t, struct op *op, struct place from, struct place to, uint64_t bytes)
{
    link_bytes(t, from, to, bytes);
    PUSH(t->p->arena, t->flows, (struct flow){from, to, bytes, op, false});
}

/* A constant that holds no address says nothing of where it goes, unless it is a float. */
static void copy_value(struct types *t, struct op *op, struct value *from, unsigned first,
                       struct place to, unsigned bytes)
{
    if (from->constant && !LLVMIsAGlobalValue(from->constant) &&
        !LLVMIsAConstantExpr(from->constant) && !LLVMIsAConstantVector(from->constant)) {
        bool real = llvm_is_float(from->type) && !ir_is_undefined(from) && !ir_is_zero(from);
        objects_mark(&t->objects, to, bytes, real ? kind_of_type(from->type) : 0);
        return;
    }
    types_copy(t, op, place_plus(types_value(t, from), first), to, bytes);
}

void types_assign(struct types *t, struct op *op, struct value *from, struct value *to)
{
    copy_value(t, op, from, 0, types_value(t, to), ir_bytes(t->p, to->type));
}

static void constrain_move(struct types *t, struct op *op)
{
    struct place result = types_value(t, op->out.at[0]);
    unsigned size = ir_bytes(t->p, op->out.at[0]->type);
    for (unsigned start = 0, end; start < size; start = end) {
        struct byte_source from = move_source(t->p, op, start);
        for (end = start + 1; end < size; end++) {
            struct byte_source next = move_source(t->p, op, end);
            if (next.operand != from.operand || next.byte != from.byte + (end - start))
                break;
        }
        if (from.operand >= 0)
            copy_value(t, op, op->in.at[from.operand], from.byte, place_plus(result, start),
                       end - start);
    }
}

static struct place accessed(struct types *t, struct value *address)
{
    types_use(t, address);
    return types_pointee(t, address);
}

static void constrain_load(struct types *t, struct op *op, struct value *result)
{
    struct place place = accessed(t, op->in.at[0]);
    unsigned bytes = ir_bytes(t->p, result->type);
    types_copy(t, op, place, types_value(t, result), bytes);
    objects_mark(&t->objects, place, bytes, tbaa_kind(op));
}

static void constrain_store(struct types *t, struct op *op, struct value *value,
                            struct value *address)
{
    struct place place = accessed(t, address);
    unsigned bytes = ir_bytes(t->p, value->type);
    copy_value(t, op, value, 0, place, bytes);
    objects_mark(&t->objects, place, bytes, tbaa_kind(op));
}

static void constrain_long_copy(struct types *t, struct op *op)
{
    struct place to = types_pointee(t, op->in.at[0]), from = types_pointee(t, op->in.at[1]);
    int64_t constant = 0;
    uint64_t period = types_stride(t, op->in.at[2], &constant);
    bool fixed = !period;
    period =
        gcd(gcd(period, (uint64_t)llabs(constant)), gcd(to.object->period, from.object->period));
    if (to.object == from.object && ir_calls(op, "llvm.memmove."))
        period = gcd(period, (uint64_t)llabs(to.offset - from.offset));
    if (!period || period > LONGEST_PERIOD)
        period = gcd(period, 8);
    struct flow *flow = map_get(&t->flow_of, op);
    if (flow->bytes == period)
        return;
    *flow = (struct flow){from, to, period, op, !fixed || period != (uint64_t)constant};
    if (flow->repeats) {
        objects_fold(&t->objects, to, period, true);
        objects_fold(&t->objects, from, period, true);
    }
    link_bytes(t, from, to, period);
    tbaa_mark_copy(&t->objects, op, to, period);
}

static void constrain_copy(struct types *t, struct op *op)
{
    struct place to = accessed(t, op->in.at[0]), from = accessed(t, op->in.at[1]);
    struct flow *flow = NEW(t->p->arena, struct flow);
    map_put(t->p->arena, &t->flow_of, op, flow);
    int64_t bytes;
    if (!ir_integer(op->in.at[2], &bytes) || bytes < 0 || bytes > SHORT_COPY) {
        PUSH(t->p->arena, t->deferred, op);
        return;
    }
    types_copy(t, op, from, to, (uint64_t)bytes);
    *flow = LAST(t->flows);
    tbaa_mark_copy(&t->objects, op, to, (uint64_t)bytes);
}

static void constrain_structure(struct types *t, struct op *op)
{
    const struct region *body = op->arm[0];
    if (op->code == OP_LOOP) {
        types_use(t, body->params.at[0]);
        types_use(t, op->out.at[0]);
    }
    for (unsigned i = op->code == OP_LOOP; i < op->out.count; i++) {
        types_assign(t, op, body->yields.at[i], op->out.at[i]);
        if (op->code == OP_IF) {
            types_assign(t, op, op->arm[1]->yields.at[i], op->out.at[i]);
            continue;
        }
        types_assign(t, op, op->in.at[i], body->params.at[i]);
        types_assign(t, op, body->yields.at[i], body->params.at[i]);
    }
}

static void constrain_computation(struct types *t, struct op *op)
{
    enum role role = role_of(t->p, op);
    if (role == ROLE_MOVE) {
        constrain_move(t, op);
    } else if (role == ROLE_BITS) {
        PUSH(t->p->arena, t->bit_ops, op);
    } else if (role == ROLE_ADDRESS) {
        op->pure = op->code == LLVMCall;
        EACH(i, op->in)
            types_use(t, op->in.at[i]);
        PUSH(t->p->arena, t->deferred, op);
    } else if (is_memory_copy(op)) {
        constrain_copy(t, op);
    } else if (op->code == LLVMCall) {
        types_call(t, op);
    } else if (op->code != LLVMICmp) {
        /* A shift right may take the exponent from a float. */
        for (unsigned i = op->code == LLVMLShr || op->code == LLVMAShr; i < op->in.count; i++)
            types_use(t, op->in.at[i]);
    }
}

void types_constrain(struct types *t, struct op *op)
{
    switch (op->code) {
    case OP_IF:
    case OP_LOOP:
        constrain_structure(t, op);
        break;
    case LLVMSelect:
        types_assign(t, op, op->in.at[1], op->out.at[0]);
        types_assign(t, op, op->in.at[2], op->out.at[0]);
        break;
    case LLVMLoad:
        constrain_load(t, op, op->out.at[0]);
        break;
    case LLVMStore:
        constrain_store(t, op, op->in.at[0], op->in.at[1]);
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        constrain_load(t, op, op->out.at[0]);
        constrain_store(t, op, LAST(op->in), op->in.at[0]);
        break;
    case OP_KEEP:
    case OP_ABANDON:
        break;
    default:
        constrain_computation(t, op);
    }
}

/* Gives each of two values the float kinds of the other, byte by byte. */
static void share_real_kinds(struct types *t, struct value *x, struct value *y)
{
    struct place first = types_value(t, x), second = types_value(t, y);
    for (unsigned i = 0; i < ir_bytes(t->p, x->type); i++) {
        struct place a = place_plus(first, i), b = place_plus(second, i);
        unsigned kinds_a = cell_kinds(place_cell(a)), kinds_b = cell_kinds(place_cell(b));
        objects_mark(&t->objects, a, 1, kinds_a & KIND_INTEGER ? 0 : kinds_b & KIND_REAL);
        objects_mark(&t->objects, b, 1, kinds_b & KIND_INTEGER ? 0 : kinds_a & KIND_REAL);
    }
}

/* One lane of a result may point anywhere in what the same lane of an operand points to. */
static void derive_address(struct types *t, struct place operand, struct place result)
{
    if (!(cell_kinds(place_cell(result)) & KIND_POINTER))
        return;
    objects_mark(&t->objects, operand, LLVMPointerSize(t->p->layout), KIND_POINTER);
    struct place base = objects_target(&t->objects, operand);
    objects_unify(&t->objects, base, objects_target(&t->objects, result));
    objects_fold(&t->objects, base, 1, false);
}

/* Integer arithmetic makes an address only if its result is used as one. */
static void constrain_integer_address(struct types *t, struct op *op)
{
    struct value *result = op->out.at[0];
    bool known = (types_kinds(t, op->in.at[0]) | types_kinds(t, op->in.at[1])) & KIND_POINTER;
    unsigned bytes = ir_bytes(t->p, result->type), lane = bytes / llvm_lanes(result->type);
    if (lane != LLVMPointerSize(t->p->layout) || !(types_kinds(t, result) & KIND_POINTER))
        return;
    EACH(i, op->in) {
        struct value *operand = op->in.at[i];
        unsigned kinds = types_kinds(t, operand);
        /* Two addresses are told apart again by xor, or by subtracting one from their sum. */
        bool mixed = op->code == LLVMXor || (op->code == LLVMSub && i == 0);
        if (known && !mixed ? !(kinds & KIND_POINTER) : operand->constant || kinds == KIND_INTEGER)
            continue;
        for (unsigned j = 0; j < bytes; j += lane)
            derive_address(t, place_plus(types_value(t, operand), j),
                           place_plus(types_value(t, result), j));
    }
}

static void constrain_bits(struct types *t, struct op *op)
{
    constrain_integer_address(t, op);
    EACH(i, op->in)
        if (!op->in.at[i]->constant)
            share_real_kinds(t, op->in.at[i], op->out.at[0]);
}

static bool is_sign_mask(struct types *t, const struct op *op)
{
    int64_t mask;
    unsigned bits = 8 * ir_bytes(t->p, llvm_scalar_type(op->out.at[0]->type));
    return op->code != LLVMAdd && op->code != LLVMSub && (bits == 32 || bits == 64) &&
           ir_integer(op->in.at[1], &mask) &&
           (uint64_t)(mask < 0 ? ~mask : mask) == (UINT64_C(1) << (bits - 1)) - 1;
}

/* Where nothing else tells what bytes are, the type of a value that holds them does. */
static void assume_types(struct types *t)
{
    EACH(i, t->bit_ops) {
        struct op *op = t->bit_ops.at[i];
        if (is_sign_mask(t, op) || types_kinds(t, op->out.at[0]) & ~KIND_INTEGER)
            continue;
        types_use(t, op->out.at[0]);
        EACH(j, op->in)
            if (!types_kinds(t, op->in.at[j]))
                types_use(t, op->in.at[j]);
    }
    EACH(i, t->flows) {
        const struct op *op = t->flows.at[i].op;
        struct value *value = !op                     ? NULL
                              : op->code == LLVMLoad  ? op->out.at[0]
                              : op->code == LLVMStore ? op->in.at[0]
                                                      : NULL;
        if (value && !llvm_is_integer(value->type) && !types_kinds(t, value))
            objects_mark(&t->objects, types_value(t, value), ir_bytes(t->p, value->type),
                         kind_of_type(value->type));
    }
}

static void spread(struct types *t, struct object *object, unsigned reach, struct map *seen)
{
    if (!map_add(t->p->arena, seen, object))
        return;
    object->reach |= reach;
    EACH(i, object->cells) {
        struct cell *cell = object->cells.at[i];
        if (cell_target(cell))
            spread(t, cell_target(cell), reach, seen);
    }
}

/* Whoever reaches an object reaches what it points to. Any code may have set a variable. */
static void spread_reach(struct types *t)
{
    for (unsigned reach = REACH_SEEDED; reach <= REACH_LIBRARY; reach <<= 1) {
        struct map seen = {0};
        EACH(i, t->objects.memory) {
            struct object *object = t->objects.memory.at[i];
            if (object->merged.object)
                continue;
            if (object->reach & reach)
                spread(t, object, reach, &seen);
            bool variable = false;
            EACH(j, object->globals)
                variable |= LLVMIsAGlobalVariable(object->globals.at[j]) &&
                            (!LLVMIsGlobalConstant(object->globals.at[j]) ||
                             LLVMIsDeclaration(object->globals.at[j]));
            for (unsigned j = 0; variable && reach == REACH_OUTSIDE && j < object->cells.count; j++)
                if (cell_target(object->cells.at[j]))
                    spread(t, cell_target(object->cells.at[j]), reach, &seen);
        }
    }
}

static struct cell *first_class(struct types *t, struct value *value)
{
    return cell_class(place_cell(types_value(t, value)));
}

static bool may_be_address(struct types *t, const struct map *computed, struct value *value)
{
    return first_class(t, value)->kinds & KIND_POINTER || map_get(computed, first_class(t, value));
}

static bool makes_addresses(const struct program *p)
{
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (op->code == LLVMIntToPtr)
                return true;
    return false;
}

/* Memory with no shadow may be read through any other pointer, so nothing shows whether an integer
 * that goes there is used as an address. One that is computed from an address is taken for one. */
static void mark_escaping_addresses(struct types *t)
{
    struct map computed = {0};
    for (bool grew = true; grew;) {
        grew = false;
        EACH(i, t->bit_ops) {
            const struct op *op = t->bit_ops.at[i];
            bool first = may_be_address(t, &computed, op->in.at[0]),
                 second = may_be_address(t, &computed, op->in.at[1]);
            int64_t mask = -1;
            if (op->code == LLVMAnd)
                ir_integer(op->in.at[1], &mask);
            if (op->out.at[0]->type == t->p->i64 && mask >> 32 &&
                (op->code == LLVMSub ? first && !second : first || second))
                grew |= map_add(t->p->arena, &computed, first_class(t, op->out.at[0]));
        }
    }
    EACH(i, t->objects.memory) {
        struct object *object = t->objects.memory.at[i];
        if (object->merged.object || !(object->reach & (REACH_OUTSIDE | REACH_LIBRARY)))
            continue;
        EACH(j, object->cells)
            if (map_get(&computed, cell_class(object->cells.at[j])))
                objects_mark(&t->objects, (struct place){object, object->cells.at[j]->offset},
                             LLVMPointerSize(t->p->layout), KIND_POINTER);
    }
}

/* Addresses go first, since the strides of copies depend on theirs. */
static void apply_deferred(struct types *t)
{
    for (int copies = 0; copies < 2; copies++)
        EACH(i, t->deferred)
            if (is_memory_copy(t->deferred.at[i]) == copies)
                (copies ? constrain_long_copy : types_address)(t, t->deferred.at[i]);
    EACH(i, t->bit_ops)
        constrain_bits(t, t->bit_ops.at[i]);
    for (unsigned i = t->bit_ops.count; i-- > 0;)
        constrain_bits(t, t->bit_ops.at[i]);
}

static void note_moved(struct types *t, const value_list *values, unsigned from, unsigned to)
{
    for (unsigned i = from; i < to; i++)
        map_add(t->p->arena, &t->moved, values->at[i]);
}

static void find_moved(struct types *t, const struct function *function)
{
    note_moved(t, &function->body->yields, 0, function->body->yields.count);
    WALK(op, function->body) {
        types_note_pointers(t, op);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            note_moved(t, &op->arm[i]->yields, 0, op->arm[i]->yields.count);
        if (op->code == LLVMStore)
            note_moved(t, &op->in, 0, 1);
        else if (op->code == LLVMAtomicRMW || op->code == LLVMAtomicCmpXchg)
            note_moved(t, &op->in, 1, op->in.count);
        else if (passes_on(op) || op->code == OP_LOOP || op->code == LLVMSelect ||
                 role_of(t->p, op) == ROLE_MOVE)
            note_moved(t, &op->in, 0, op->in.count);
    }
}

static void find_parameters(struct types *t)
{
    LLVMValueRef primal = t->request->primal;
    for (unsigned i = 0; i < LLVMCountParams(primal); i++)
        for (unsigned leaves = ir_leaf_count(LLVMTypeOf(LLVMGetParam(primal, i))); leaves--;)
            PUSH(t->p->arena, t->parameters, &t->request->parameters[i]);
}

const struct request_parameter *types_parameter(const struct types *t, const struct value *param)
{
    return t->parameters.at[param->position];
}

LLVMValueRef types_given_shadow(LLVMValueRef global)
{
    LLVMValueRef node =
        LLVMIsAGlobalVariable(global) ? llvm_global_metadata(global, "enzyme_shadow") : NULL;
    return node && LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, 0) : NULL;
}

static void constrain_boundary(struct types *t, struct value *value, enum activity activity)
{
    if (!llvm_is_integer(value->type))
        types_use(t, value);
    if (types_kinds(t, value) & KIND_POINTER)
        types_pointee(t, value).object->reach |=
            activity == ACTIVITY_DUP ? REACH_SEEDED : REACH_OUTSIDE;
}

static void constrain_entry(struct types *t)
{
    const struct region *entry = t->p->functions.at[0]->body;
    EACH(i, entry->params)
        constrain_boundary(t, entry->params.at[i],
                           types_parameter(t, entry->params.at[i])->activity);
    EACH(i, entry->yields)
        constrain_boundary(t, entry->yields.at[i], t->request->result);
    EACH(i, t->objects.memory)
        EACH(j, t->objects.memory.at[i]->globals)
            if (types_given_shadow(t->objects.memory.at[i]->globals.at[j]))
                t->objects.memory.at[i]->reach |= REACH_SEEDED;
}

struct progress {
    unsigned functions, addresses, levels;
};

/* Goes down the call graph a level at a time, so that it is known where a call's arguments lead
 * when its callee is chosen. Finding that out takes a pass over all objects, so deep calls go
 * without. */
static void constrain_functions(struct types *t, struct progress *done)
{
    enum { MOST_LEVELS = 16 };
    for (;; types_bind_calls(t)) {
        for (; done->functions < t->p->functions.count; done->functions++) {
            const struct function *function = t->p->functions.at[done->functions];
            find_moved(t, function);
            types_find_prefixes(t, function);
            WALK(op, function->body)
                types_constrain(t, op);
        }
        if (!t->unbound.count)
            return;
        if (done->levels++ >= MOST_LEVELS)
            continue;
        for (; done->addresses < t->deferred.count; done->addresses++)
            if (!is_memory_copy(t->deferred.at[done->addresses]))
                types_address(t, t->deferred.at[done->addresses]);
        constrain_entry(t);
        spread_reach(t);
    }
}

static void solve(struct types *t)
{
    struct progress done = {0};
    unsigned changes;
    do {
        changes = t->objects.changes;
        constrain_functions(t, &done);
        apply_deferred(t);
        constrain_entry(t);
        spread_reach(t);
        if (changes == t->objects.changes && makes_addresses(t->p))
            mark_escaping_addresses(t);
        if (changes == t->objects.changes)
            types_check_prefixes(t);
        EACH(i, t->indirect_calls)
            types_resolve_indirect(t, t->indirect_calls.at[i]);
    } while (changes != t->objects.changes);
}

/* Every pointer gets a target, so that reach and shadows extend through it. */
static void complete(struct types *t)
{
    for (unsigned i = 0, count = t->objects.memory.count; i < count; i++) {
        struct object *object = t->objects.memory.at[i];
        EACH(j, object->cells)
            if (cell_kinds(object->cells.at[j]) & KIND_POINTER && object->reach & REACH_SEEDED)
                objects_target(&t->objects, (struct place){object, object->cells.at[j]->offset});
    }
    spread_reach(t);
    types_tie_prefixes(t);
    EACH(i, t->deferred)
        if (is_memory_copy(t->deferred.at[i]))
            PUSH(t->p->arena, t->flows, *(struct flow *)map_get(&t->flow_of, t->deferred.at[i]));
}

static void mark_certain(struct types *t, struct function *function)
{
    function->speculative = false;
    WALK(op, function->body)
        if (op->callee && op->callee->speculative && !map_get(&t->guessed, op))
            mark_certain(t, op->callee);
}

struct types *types_analyze(struct program *p, const struct request *request)
{
    struct types *t = NEW(p->arena, struct types);
    *t = (struct types){.p = p, .request = request, .objects.arena = p->arena};
    find_parameters(t);
    solve(t);
    assume_types(t);
    types_apply_declared(t);
    complete(t);
    EACH(i, p->functions)
        p->functions.at[i]->speculative = true;
    mark_certain(t, p->functions.at[0]);
    return t;
}
