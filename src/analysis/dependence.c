/* The edges of activity analysis: how the result of each operation depends on its operands. */
#include "analysis/activity.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "analysis/opaque.h"
#include "analysis/tbaa.h"
#include "linearize/rules.h"
#include "spaces/device.h"
#include "spaces/julia.h"

#include <ctype.h>
#include <math.h>

static struct cell *cell_at(struct place place, uint64_t byte)
{
    struct cell *cell = place_cell(place_plus(place, (int64_t)byte));
    if (place.object->bytes)
        cell->owner = place.object;
    return cell;
}

/* A float or a pointer that is computed with is nothing else. An integer may be anything. */
static unsigned admits(struct place place)
{
    unsigned kind = place.object->typed ? place.object->bytes->kinds : KIND_INTEGER;
    return kind == KIND_INTEGER ? KIND_ALL : kind;
}

static bool is_mask(const struct op *op)
{
    return op->code == LLVMAnd || op->code == LLVMOr;
}

unsigned flow_passes(const struct flow *flow)
{
    return !flow->to.object->bytes && op_writes_constants(flow->op) ? KIND_POINTER : KIND_ALL;
}

void activity_connect_flows(struct activities *a)
{
    EACH(i, a->t->flows) {
        const struct flow *flow = &a->t->flows.at[i];
        bool access = flow->op->code == LLVMLoad || flow->op->code == LLVMStore;
        if (is_mask(flow->op) || touches_inactive_global(flow->op) ||
            (access && tbaa_kind(flow->op) == KIND_INTEGER))
            continue;
        unsigned kinds = admits(flow->from) & admits(flow->to) & flow_passes(flow);
        for (uint64_t j = 0; kinds && j < flow->bytes; j++) {
            struct cell *from = place_cell(place_plus(flow->from, (int64_t)j));
            struct cell *to = place_cell(place_plus(flow->to, (int64_t)j));
            if (from && to)
                activity_edge(a, cell_at(flow->from, j), cell_at(flow->to, j), kinds, 0);
        }
    }
}

static void connect_values(struct activities *a, struct value *from, struct value *to,
                           unsigned reads, unsigned writes)
{
    for (unsigned i = 0; i < types_value(a->t, from).object->size; i++)
        for (unsigned j = 0; j < types_value(a->t, to).object->size; j++)
            activity_edge(a, value_cell(a, from, i), value_cell(a, to, j), reads, writes);
}

/* The kinds of which a byte survives `and` with a constant. A float goes with the middle of its
 * mantissa: its sign and its exponent alone change only by steps. */
static unsigned survives(const struct value *mask, unsigned byte, unsigned size)
{
    unsigned kinds = constant_byte(mask, byte) ? KIND_OPAQUE : 0;
    for (unsigned kind = KIND_HALF; kind <= KIND_QUAD; kind <<= 1) {
        unsigned middle = byte - byte % kind_width(kind) + kind_middle_bit(kind) / 8;
        if (size % kind_width(kind) ? constant_byte(mask, byte)
                                    : constant_byte(mask, middle) >> kind_middle_bit(kind) % 8 & 1)
            kinds |= kind;
    }
    return kinds;
}

static void connect_bits(struct activities *a, struct op *op)
{
    struct value *result = op->out.at[0];
    unsigned size = ir_bytes(a->p, result->type);
    EACH(i, op->in) {
        struct value *operand = op->in.at[i];
        unsigned address = types_kinds(a->t, operand) & types_kinds(a->t, result) & KIND_POINTER;
        for (unsigned j = 0; j < size; j++) {
            unsigned kinds = op->code == LLVMAnd ? survives(op->in.at[!i], j, size) : KIND_LINEAR;
            activity_edge(a, value_cell(a, operand, j), value_cell(a, result, j), kinds | address,
                          0);
        }
    }
}

/* Shifting the upper half of a float down leaves no more than its sign and exponent tell. */
static bool takes_exponent(const struct activities *a, const struct op *op)
{
    int64_t amount;
    return (op->code == LLVMLShr || op->code == LLVMAShr) && ir_integer(op->in.at[1], &amount) &&
           amount >= 4 * ir_bytes(a->p, llvm_scalar_type(op->out.at[0]->type));
}

/* No rule follows these edges. They are there so that what depends on them is refused. */
static void connect_arithmetic(struct activities *a, struct op *op)
{
    if (takes_exponent(a, op) || ir_bytes(a->p, llvm_scalar_type(op->out.at[0]->type)) < 2)
        return;
    EACH(i, op->in) {
        struct value *operand = op->in.at[i];
        connect_values(a, operand, op->out.at[0], KIND_REAL, KIND_REAL);
        if (ir_defined_by(operand, LLVMPtrToInt))
            activity_edge(a, value_cell(a, operand, 0), &a->scaled, KIND_POINTER, KIND_POINTER);
        if (ir_defined_by(operand, LLVMPtrToInt) || types_value(a->t, operand).object->typed)
            connect_values(a, operand, op->out.at[0], KIND_POINTER, KIND_POINTER);
    }
}

/* Memory with a tag or a count beside the floats, or in which the member is at a fixed place among
 * them, may hold integers too. */
static bool reads_plain_floats(struct activities *a, const struct op *load)
{
    enum { MOST_CELLS = 64 };
    const struct object *object = types_pointee(a->t, load->in.at[0]).object;
    const struct op *gep = ir_defined_by(load->in.at[0], LLVMGetElementPtr);
    unsigned width = ir_bytes(a->p, llvm_scalar_type(load->out.at[0]->type));
    if (object->cells.count > MOST_CELLS || (object->period && gep && LAST(gep->in)->constant) ||
        !object->reach)
        return false;
    EACH(i, object->cells)
        if (kind_width(cell_kinds(object->cells.at[i])) != width ||
            cell_kinds(object->cells.at[i]) & KIND_POINTER)
            return false;
    return true;
}

static bool from_float(struct activities *a, struct value *value, unsigned depth)
{
    const struct op *op = value->def;
    double number;
    if (value->constant)
        return ir_real(value, &number) && (number == 0 || isnormal(number));
    const struct op *loop = op ? ir_defined_by(value, OP_LOOP) : value->region->owner;
    if (loop && depth && llvm_is_float(value->type)) {
        struct value *first = loop->in.at[value->position];
        return (ir_is_undefined(first) || from_float(a, first, depth / 2)) &&
               from_float(a, loop->arm[0]->yields.at[value->position], depth / 2);
    }
    if (llvm_is_float(value->type) && (!op || types_value(a->t, value).object->typed))
        return true;
    if (!op || !depth)
        return llvm_is_float(value->type);
    if (op->code == LLVMLoad)
        return reads_plain_floats(a, op);
    if (op->code == LLVMSelect)
        return from_float(a, op->in.at[1], depth / 2) && from_float(a, op->in.at[2], depth / 2);
    if (op->code == OP_IF)
        return from_float(a, op->arm[0]->yields.at[value->position], depth / 2) &&
               from_float(a, op->arm[1]->yields.at[value->position], depth / 2);
    if (role_of(a->p, op) != ROLE_MOVE && !is_integer_arithmetic(op))
        return llvm_is_float(value->type);
    EACH(i, op->in)
        if (from_float(a, op->in.at[i], depth - 1))
            return true;
    return false;
}

bool is_float_bits(struct activities *a, struct value *value)
{
    enum { LOOK_DEPTH = 8 };
    return from_float(a, value, LOOK_DEPTH);
}

static void connect_floats(struct activities *a, struct op *op)
{
    const struct rule *rule = rule_for(op);
    struct value *result = op->out.at[0];
    if (rule_rounds(op))
        return;
    EACH(i, op->in) {
        struct value *operand = op->in.at[i];
        unsigned reads = llvm_is_float(operand->type)         ? kind_of_type(operand->type)
                         : !rule && is_float_bits(a, operand) ? KIND_REAL
                                                              : 0;
        if (reads && (!rule || (i < RULE_OPERANDS && rule->partials[i])))
            connect_values(a, operand, result, reads, kind_of_type(result->type));
    }
}

static void note_address(struct activities *a, struct value *pointer)
{
    struct object *object = types_pointee(a->t, pointer).object;
    PUSH(a->p->arena, object->addresses, pointer);
}

/* An inactive function that only reads floats needs no shadows. */
static void note_access(struct activities *a, struct op *op)
{
    if (op->code != LLVMLoad || !op_is_constant(op) ||
        types_kinds(a->t, op->out.at[0]) & KIND_POINTER)
        note_address(a, op->in.at[op->code == LLVMStore]);
    if (op->code == LLVMStore && op_is_constant(op) && !op_writes_constants(op))
        note_address(a, op->in.at[0]->def->in.at[0]);
}

/* What keeps an array alive must keep its shadow alive too: an Array leads to a Memory, and that to
 * the elements. */
static void note_holder(struct activities *a, struct value *holder, struct object *object,
                        unsigned depth)
{
    PUSH(a->p->arena, object->addresses, holder);
    struct object *last = NULL;
    for (unsigned i = 0; depth && i < object->cells.count; i++) {
        struct object *target = cell_target(object->cells.at[i]);
        if (target && target != last)
            note_holder(a, holder, last = target, depth - 1);
    }
}

static void connect_call(struct activities *a, struct op *call)
{
    enum call_sort sort = call_sort(call);
    if (sort == CALL_LIFTED) {
        EACH(i, call->out)
            if (call_enters_inactive(call) || (call->catches && i == call->out.count - 2))
                activity_seed_value(a, call->out.at[i], 0, DOUBT_BARE);
        return;
    }
    if (julia_op(call) == JULIA_HOLD)
        note_holder(a, call->in.at[0], types_pointee(a->t, call->in.at[0]).object, 2);
    const struct model *model = sort == CALL_MODELLED ? call_model(call) : NULL;
    EACH(i, call->in)
        if (llvm_is_pointer(call->in.at[i]->type) && !ir_is_zero(call->in.at[i]) &&
            (model || sort == CALL_COPY || sort == CALL_SET))
            note_address(a, call->in.at[i]);
    EACH(i, call->out) {
        if (!llvm_is_pointer(call->out.at[i]->type))
            continue;
        if (!i && model && model->kind == MODEL_ALLOCATE)
            activity_seed_value(a, call->out.at[0], KIND_POINTER, 0);
        else if (!i && model && isdigit((unsigned char)model->result))
            connect_values(a, call->in.at[model->result - '0'], call->out.at[0], KIND_POINTER, 0);
        else
            activity_seed_value(a, call->out.at[i], 0, DOUBT_BARE);
    }
}

static void seed_constant(struct activities *a, struct value *constant)
{
    LLVMValueRef global = llvm_base_global(constant->constant);
    if (types_is_absolute(constant->constant))
        activity_seed_value(a, constant, 0, DOUBT_UNSURE);
    if (!global)
        return;
    if (types_given_shadow(global))
        activity_seed_value(a, constant, KIND_POINTER, 0);
    else if (!LLVMIsAGlobalVariable(global) || LLVMIsGlobalConstant(global))
        activity_seed_value(a, constant, 0, DOUBT_UNSURE);
    else if (map_get(&a->exposed, global))
        activity_seed_value(a, constant, 0, DOUBT_BARE);
    else
        activity_seed_value(a, constant, KIND_POINTER, 0);
}

static void seed_constants(struct activities *a, const value_list *values)
{
    EACH(i, *values)
        if (values->at[i]->constant)
            seed_constant(a, values->at[i]);
}

void activity_connect(struct activities *a, struct op *op)
{
    seed_constants(a, &op->in);
    for (unsigned i = 0; i < 2 && op->arm[i]; i++)
        seed_constants(a, &op->arm[i]->yields);
    if (!op->region->owner && !op->next)
        seed_constants(a, &op->region->yields);
    if (device_is_shuffle(op))
        connect_values(a, op->in.at[0], op->out.at[0], KIND_REAL, 0);
    if (julia_owner(op))
        connect_values(a, julia_owner(op), op->out.at[0], KIND_POINTER, KIND_POINTER);
    enum role role = role_of(a->p, op);
    if (op->code == LLVMLoad || (op->code != LLVMCall && written_address(op)))
        note_access(a, op);
    else if (op->code == LLVMAlloca)
        activity_seed_value(a, op->out.at[0], KIND_POINTER, 0);
    else if (role == ROLE_ADDRESS)
        connect_values(a, op->in.at[0], op->out.at[0], KIND_POINTER, 0);
    else if (role == ROLE_BITS || (role == ROLE_MOVE && is_mask(op)))
        connect_bits(a, op);
    else if (role == ROLE_MOVE || op->code == LLVMSelect)
        return;
    else if (is_integer_arithmetic(op))
        connect_arithmetic(a, op);
    else if (ir_is_pure(op) && op->out.count == 1 && llvm_is_float(op->out.at[0]->type))
        connect_floats(a, op);
    else if (op->code == LLVMCall && !activity_connect_opaque(a, op))
        connect_call(a, op);
}
