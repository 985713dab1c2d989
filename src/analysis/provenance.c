/* The analyses follow a pointer by its copies and by offsets within its block. A program can also
 * reach a block by its distance from another, or by an address that has been taken apart and put
 * together again. Only a run tells whether it does, so the derivative is made to stop there. */
#include "analysis/provenance.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "analysis/opaque.h"

/* As in a test for overlap. */
static bool is_only_compared(LLVMValueRef value, unsigned depth)
{
    EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        bool passes = llvm_is_integer(LLVMTypeOf(user)) &&
                      (!llvm_is_call(user) || LLVMIsAIntrinsicInst(user));
        if (!LLVMIsAICmpInst(user) && !(passes && depth && is_only_compared(user, depth - 1)))
            return false;
    }
    return true;
}

static bool carries_floats(const struct object *object)
{
    EACH(i, object->cells)
        if (object->cells.at[i]->carries & KIND_REAL)
            return true;
    return false;
}

static struct object *target_of(struct activities *a, struct value *address)
{
    return cell_target(value_cell(a, address, 0));
}

/* A narrow index is none, even if it was loaded from where addresses are kept too. */
static bool may_be_address(struct activities *a, struct value *value)
{
    return target_of(a, value) && !ir_defined_by(value, LLVMSExt) &&
           !ir_defined_by(value, LLVMZExt);
}

static bool keeps_distance(struct activities *a, const struct op *op)
{
    enum { LOOK_DEPTH = 4 };
    return op->code == LLVMSub && op->verbatim && op->out.at[0]->type == a->p->i64 &&
           may_be_address(a, op->in.at[0]) && may_be_address(a, op->in.at[1]) &&
           !is_only_compared(op->source, LOOK_DEPTH);
}

/* As std::string does before it takes a source for part of its destination. */
static bool tests_overlap(struct activities *a, const struct function *function,
                          const struct object *x, const struct object *y)
{
    WALK(op, function->body) {
        if (op->code != LLVMICmp || op->predicate == LLVMIntEQ || op->predicate == LLVMIntNE ||
            !llvm_is_pointer(op->in.at[0]->type))
            continue;
        const struct object *left = target_of(a, op->in.at[0]), *right = target_of(a, op->in.at[1]);
        if ((left == x && right == y) || (left == y && right == x))
            return true;
    }
    return false;
}

bool provenance_links_blocks(struct activities *a, const struct op *op)
{
    if (!keeps_distance(a, op))
        return false;
    struct object *x = target_of(a, op->in.at[0]), *y = target_of(a, op->in.at[1]);
    return x != y && (!x->reach || !y->reach) && x->cells.count && y->cells.count &&
           (carries_floats(x) || carries_floats(y)) &&
           !tests_overlap(a, op->region->function, x, y);
}

static struct value *pointer_base(struct value *address)
{
    const struct op *cast = ir_defined_by(address, LLVMPtrToInt);
    return ir_base(cast ? cast->in.at[0] : address);
}

static const struct value *record_of(const struct op *load)
{
    const struct value *address = load->in.at[0];
    while (ir_defined_by(address, LLVMGetElementPtr) && address->def->in.count == 2 &&
           address->def->in.at[1]->constant)
        address = address->def->in.at[0];
    return address;
}

/* Two members of a record are taken for the ends of a container. */
static bool is_within_block(struct activities *a, const struct op *sub)
{
    struct value *x = pointer_base(sub->in.at[0]), *y = pointer_base(sub->in.at[1]);
    if (x == y || !ir_defined_by(x, LLVMLoad) || !ir_defined_by(y, LLVMLoad))
        return x == y;
    struct place end = types_pointee(a->t, x->def->in.at[0]),
                 begin = types_pointee(a->t, y->def->in.at[0]);
    return record_of(x->def) == record_of(y->def) && end.offset != begin.offset;
}

/* The bytes that offsets into active memory are computed from. */
struct slice {
    struct activities *a;
    struct map sources, found;
    VEC(struct cell *) work;
};

struct source {
    struct cell *cell;
    struct source *next;
};

static void add_source(struct slice *s, struct cell *from, struct cell *to)
{
    if (!from || !to)
        return;
    struct source *source = NEW(s->a->p->arena, struct source);
    *source = (struct source){from, map_get(&s->sources, to)};
    map_put(s->a->p->arena, &s->sources, to, source);
}

static void include(struct slice *s, struct cell *cell)
{
    if (map_add(s->a->p->arena, &s->found, cell))
        PUSH(s->a->p->arena, s->work, cell);
}

static bool is_needed_address(struct activities *a, struct value *address)
{
    struct object *target = target_of(a, address);
    struct cell *first = target ? place_cell(types_pointee(a->t, address)) : NULL;
    return target &&
           (target->needs_shadow || (first && first->wanted & cell_kinds(first) & KIND_REAL));
}

/* An operand of integer arithmetic that is typed as an address has a mirror of its own. */
static void slice_op(struct slice *s, const struct op *op)
{
    struct activities *a = s->a;
    if (op->code == LLVMGetElementPtr &&
        (is_needed_address(a, op->in.at[0]) || is_needed_address(a, op->out.at[0])))
        for (unsigned i = 1; i < op->in.count; i++)
            include(s, value_cell(a, op->in.at[i], 0));
    if (!is_integer_arithmetic(op) ||
        (op->code == LLVMMul && !op->in.at[0]->constant && !op->in.at[1]->constant))
        return;
    EACH(i, op->in) {
        struct cell *operand = value_cell(a, op->in.at[i], 0);
        add_source(s, operand, value_cell(a, op->out.at[0], 0));
        if (!cell_target(operand) && is_needed_address(a, op->out.at[0]))
            include(s, operand);
    }
}

static struct map find_offsets(struct activities *a)
{
    struct slice s = {.a = a};
    EACH(i, a->t->flows) {
        const struct flow *flow = &a->t->flows.at[i];
        for (int64_t j = 0; j < (int64_t)flow->bytes; j++)
            add_source(&s, place_cell(place_plus(flow->from, j)),
                       place_cell(place_plus(flow->to, j)));
    }
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body)
            slice_op(&s, op);
    while (s.work.count)
        for (const struct source *each = map_get(&s.sources, POP(s.work)); each; each = each->next)
            include(&s, each->cell);
    return s.found;
}

void provenance_find_distances(struct activities *a,
                               void (*want)(struct activities *, struct value *, unsigned))
{
    VEC(struct op *) candidates = {0};
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body)
            if (keeps_distance(a, op) && !is_within_block(a, op) &&
                activity_carried(a, op->in.at[0]) & KIND_POINTER)
                PUSH(a->p->arena, candidates, op);
    struct map offsets = candidates.count ? find_offsets(a) : (struct map){0};
    EACH(i, candidates) {
        struct op *sub = candidates.at[i];
        if (!map_get(&offsets, value_cell(a, sub->out.at[0], 0)))
            continue;
        map_add(a->p->arena, &a->distances, sub);
        want(a, sub->in.at[0], KIND_POINTER);
        want(a, sub->in.at[1], KIND_POINTER);
    }
}

/* The objects that the program makes or is handed by a call, and those that it finds by addresses
 * among the characters of a std::string. */
struct origins {
    struct map known, spelled;
};

static void note_spelled(struct activities *a, struct origins *origins, struct value *string)
{
    struct cell *start = place_cell(types_pointee(a->t, string));
    struct object *characters = start ? cell_target(start) : NULL;
    if (!characters)
        return;
    map_add(a->p->arena, &origins->known, characters);
    EACH(i, characters->cells)
        if (cell_target(characters->cells.at[i]))
            map_add(a->p->arena, &origins->spelled, cell_target(characters->cells.at[i]));
}

static void note_origins(struct activities *a, struct origins *origins, const struct op *op)
{
    if (op->code != LLVMAlloca && (op->code != LLVMCall || op->pure || op->callee))
        return;
    EACH(i, op->out)
        if (target_of(a, op->out.at[i]))
            map_add(a->p->arena, &origins->known, target_of(a, op->out.at[i]));
    const struct model *model = op->code == LLVMCall ? call_model(op) : NULL;
    for (unsigned i = 0; model && i < op->in.count; i++)
        if (model_argument(model, i) == 's' && llvm_is_pointer(op->in.at[i]->type))
            note_spelled(a, origins, op->in.at[i]);
}

static bool has_origin(const struct origins *origins, const struct object *object)
{
    bool reached =
        object->reach && (object->reach != REACH_LIBRARY || !map_get(&origins->spelled, object));
    return reached || object->globals.count || map_get(&origins->known, object);
}

/* The address of a load that may lose a derivative, or of a store that may leave a stale one. */
static struct value *float_address(struct activities *a, struct op *op)
{
    struct value *address = op->code == LLVMLoad ? op->in.at[0] : written_address(op);
    address = is_memory_copy(op) ? op->in.at[1] : address;
    struct cell *cell = address ? place_cell(types_pointee(a->t, address)) : NULL;
    bool matters = op->code != LLVMLoad || value_cell(a, op->out.at[0], 0)->wanted & KIND_REAL;
    return cell_kinds(cell) & KIND_REAL && matters ? address : NULL;
}

void provenance_stop_at_strays(struct activities *a)
{
    if (a->p->spaces)
        return;
    struct origins origins = {0};
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body)
            note_origins(a, &origins, op);
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body) {
            struct value *address = op_is_constant(op) ? NULL : float_address(a, op);
            if (address && !has_origin(&origins, types_pointee(a->t, address).object))
                map_put(a->p->arena, &a->stops, op,
                        "floats are reached by an address that was rebuilt from bits or text");
        }
}
