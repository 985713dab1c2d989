/* The caller's shadows lie apart, so each access costs one for each lane. A loop nest that reads
 * them again and again gets an interleaved copy instead. The copy is linear, so in reverse mode the
 * nest adds to it, and its transpose adds that to the caller's shadows once.
 *
 *   inspect;  if it pays and nothing read is written:  copy; the nest, reading the copy
 *             else:                                    the nest as it was */
#include "vector/extents.h"
#include "vector/widener.h"

#include "analysis/calls.h"
#include "analysis/memory.h"
#include "ir/simplify.h"

/* A copy costs about as much as reading each element twice (tests/bench/modes.py). */
enum { LEAST_READS = 3, MOST_OPERATIONS = 3000, MOST_NESTS = 8, BUDGET = 1000000 };
enum { LINE = 64, LONGEST_TILE = 8, TILE_ELEMENTS = 64 };

/* A block of the caller's that the nest reads or writes. */
struct array {
    struct value *base, *mirror; /* `mirror` is NULL if it is written */
    LLVMTypeRef element;
    struct access access;
    op_list loads;
};

struct packer {
    struct nest *n;
    struct inspector in;
    struct array arrays[MOST_EXTENTS];
    bool reuses;
};

static bool is_callers(const struct op *op)
{
    return op->access.object && op->access.object->reach & REACH_SEEDED &&
           !op->access.object->dynamic;
}

/* NULL if there is no room for another. */
static struct array *array_like(struct packer *k, struct array wanted)
{
    struct array *array = k->arrays, *end = array + k->in.extent_count;
    while (array < end && (array->base != wanted.base || array->mirror != wanted.mirror ||
                           array->element != wanted.element))
        array++;
    if (array == k->arrays + MOST_EXTENTS)
        return NULL;
    if (array == end)
        k->arrays[k->in.extent_count++] = wanted;
    return array;
}

/* False if the inspector cannot follow the operation. */
static bool add_probe(struct packer *k, struct op *op, struct value *address, struct array wanted)
{
    struct array *array = inspector_foresees(&k->in, op, address) ? array_like(k, wanted) : NULL;
    if (!array)
        return false;
    struct probe *probe = NEW(&k->n->arena, struct probe);
    LLVMTypeRef type = (op->code == LLVMLoad ? op->out : op->in).at[0]->type;
    *probe = (struct probe){address, ir_bytes(k->n->p, type), (unsigned)(array - k->arrays),
                            wanted.mirror};
    map_put(&k->n->arena, &k->in.probes, op, probe);
    PUSH(&k->n->arena, array->loads, op);
    return true;
}

/* Shadows overlap where their primals do, so it is the primal's writes that are followed. */
static bool probe_writes(struct packer *k, touch_list touches)
{
    EACH(i, touches) {
        struct op *op = (struct op *)touches.at[i].op;
        if (touches.at[i].effects == EFFECT_READ || op->access.plane != PLANE_PRIMAL ||
            op->access.object->group != GROUP_EXTERNAL || !op->access.object->needs_shadow)
            continue;
        if (op->code != LLVMStore ||
            !add_probe(k, op, op->in.at[1], (struct array){.base = ir_base(op->in.at[1])}))
            return false;
    }
    return true;
}

static const struct poly *offset_of(struct algebra *g, struct value *address)
{
    return poly_add(g, poly_of(g, address), -1, poly_of(g, ir_base(address)));
}

/* Whether the tangent's load is the primal's over again, on a grid of whole elements. */
static bool mirrors(struct nest *n, const struct op *load, const struct op *primal)
{
    LLVMTypeRef type = load->out.at[0]->type;
    unsigned size = ir_bytes(n->p, llvm_scalar_type(type));
    int64_t gap;
    return primal && primal->out.at[0]->type == type && (size == 4 || size == 8) &&
           primal->align >= size &&
           poly_differ_by(&n->g, offset_of(&n->g, load->in.at[0]),
                          offset_of(&n->g, primal->in.at[0]), &gap) &&
           !gap;
}

static void probe_read(struct packer *k, struct op *load, const struct op *primal,
                       const struct map *written)
{
    const struct region *body = k->in.loop->arm[0];
    if (!mirrors(k->n, load, primal) || map_get(written, load->access.object))
        return;
    struct array array = {ir_base(primal->in.at[0]),
                          ir_base(load->in.at[0]),
                          llvm_scalar_type(load->out.at[0]->type),
                          load->access,
                          {0}};
    if (array.base->constant || array.mirror->constant || ir_inside(array.base, body) ||
        ir_inside(array.mirror, body) || !add_probe(k, load, primal->in.at[0], array))
        return;
    k->reuses |= load->region->loop_depth > 1 || !ir_inside(load->in.at[0], body) ||
                 array_like(k, array)->loads.count >= LEAST_READS;
}

static void probe_reads(struct packer *k, touch_list touches)
{
    struct map primals = {0}, written = {0};
    EACH(i, touches) {
        const struct op *op = touches.at[i].op;
        if (op->code == LLVMLoad && op->verbatim)
            map_put(&k->n->arena, &primals, op->source, (void *)op);
        else if (touches.at[i].effects != EFFECT_READ && op->access.object)
            map_add(&k->n->arena, &written, op->access.object);
    }
    EACH(i, touches) {
        struct op *op = (struct op *)touches.at[i].op;
        if (op->code == LLVMLoad && op->linear && is_callers(op))
            probe_read(k, op, map_get(&primals, op->source), &written);
    }
}

static struct value *length_of(struct builder *b, const struct extents *found, unsigned i)
{
    return build_intrinsic(b, "llvm.usub.sat", VALUES(found->end[i], found->start[i]));
}

static struct value *are_apart(struct builder *b, const struct extents *found, unsigned i,
                               unsigned j)
{
    return build_binary(b, LLVMOr, build_compare(b, LLVMIntULE, found->end[i], found->start[j]),
                        build_compare(b, LLVMIntULE, found->end[j], found->start[i]));
}

static struct value *should_pack(const struct packer *k, struct builder *b,
                                 const struct extents *found)
{
    uint64_t most = k->n->settings->tape_budget / MOST_NESTS / k->n->a->request->width;
    struct value *bytes = build_size(b, 0), *all = build_int(b, b->p->i1, 1);
    for (unsigned i = 0; i < k->in.extent_count; i++) {
        if (!k->arrays[i].mirror)
            continue;
        bytes = build_binary(b, LLVMAdd, bytes, length_of(b, found, i));
        for (unsigned j = 0; j < k->in.extent_count; j++)
            if (!k->arrays[j].mirror)
                all = build_binary(b, LLVMAnd, all, are_apart(b, found, i, j));
    }
    struct value *worth = build_binary(b, LLVMUDiv, found->touched, build_size(b, LEAST_READS));
    worth = build_intrinsic(b, "llvm.umin", VALUES(worth, build_size(b, most)));
    return build_binary(b, LLVMAnd, all, build_compare(b, LLVMIntULE, bytes, worth));
}

/* Where a copy starts. */
struct end {
    struct value *address;
    struct access access;
};

/* Elements between those that the nest reads may be anything, and anyone's: hence the guard. */
static void copy_elements(struct builder b, struct end from, struct end to, LLVMTypeRef type,
                          struct value *first, struct value *bytes)
{
    struct value *step = build_size(&b, ir_bytes(b.p, type));
    struct value *count = build_binary(&b, LLVMUDiv, bytes, step);
    b = build_when(&b, build_compare(&b, LLVMIntNE, count, build_size(&b, 0)));
    b = build_at_end(&b, build_loop(&b, count)->arm[0]);
    struct value *offset =
        build_binary(&b, LLVMAdd, first, build_binary(&b, LLVMMul, b.region->params.at[0], step));
    struct value *tile = build_load(&b, type, build_offset(&b, from.address, offset), 1);
    tile->linear = tile->def->linear = tile->def->guarded = true;
    tile->def->access = from.access;
    build_store(&b, tile, build_offset(&b, to.address, offset), 1)->access = to.access;
}

static struct end new_buffer(struct nest *n, struct builder *b, struct value *bytes)
{
    struct objects *all = &n->a->t->objects;
    struct object *object = objects_new(all).object;
    struct end buffer = {build_reserve(b, bytes, LINE), {PLANE_SHADOW, object, 0}};
    object->needs_shadow = true;
    object->group = GROUP_EXTERNAL + all->memory.count;
    buffer.address->def->added = true;
    buffer.address->def->access = buffer.access;
    if (n->a->request->mode != MODE_TANGENT)
        build_segment(b, OP_ZERO, buffer.address, NULL, bytes, (struct segment){0, 1, 1, NULL})
            ->access = buffer.access;
    return buffer;
}

/* A tile at a time, which is transposed in registers, and then what is left. */
static void copy_array(struct nest *n, struct builder *b, struct end from, struct end to,
                       LLVMTypeRef element, struct value *bytes)
{
    unsigned count = MIN(LONGEST_TILE, TILE_ELEMENTS / n->a->request->width);
    LLVMTypeRef tile = count > 1 ? LLVMVectorType(element, count) : element;
    struct value *rest = build_binary(b, LLVMURem, bytes, build_size(b, ir_bytes(b->p, tile)));
    copy_elements(*b, from, to, tile, build_size(b, 0), bytes);
    copy_elements(*b, from, to, element, build_binary(b, LLVMSub, bytes, rest), rest);
}

/* The same steps as lead to the address from its base, from another. */
static struct value *rebased(struct builder *b, struct value *address, struct value *base)
{
    const struct op *step = ir_defined_by(address, LLVMGetElementPtr);
    if (!step)
        return base;
    return build_offset(b, rebased(b, step->in.at[0], base), vector_byte_offset(b, step));
}

static void redirect(struct nest *n, struct builder *b, const struct array *array,
                     struct value *start, struct value *bytes)
{
    struct value *base = build_reinterpret(b, array->base, b->p->i64);
    struct value *first = build_offset(b, array->mirror, build_binary(b, LLVMSub, start, base));
    struct end buffer = new_buffer(n, b, bytes);
    copy_array(n, b, (struct end){first, array->access}, buffer, array->element, bytes);
    struct value *origin = build_offset(b, buffer.address, build_binary(b, LLVMSub, base, start));
    EACH(i, array->loads) {
        struct op *load = array->loads.at[i];
        struct builder before = build_before(b->p, load);
        load->in.at[0] = rebased(&before, load->in.at[0], origin);
        load->access = buffer.access;
    }
}

static void make_versions(struct packer *k)
{
    struct program *p = k->n->p;
    struct op *loop = k->in.loop;
    struct builder b = {p, loop->region, loop, NULL};
    struct extents found = inspector_build(&k->in, &b);
    struct op *branch = build_if(&b, should_pack(k, &b, &found));
    b = build_at_end(&b, branch->arm[1]);
    struct op *plain = copy_op(&(struct copier){.p = p}, &b, loop);
    b = build_at_end(&b, branch->arm[0]);
    for (unsigned i = 0; i < k->in.extent_count; i++)
        if (k->arrays[i].mirror)
            redirect(k->n, &b, &k->arrays[i], found.start[i], length_of(&b, &found, i));
    value_list results = move_into(p, loop, branch->arm[0]);
    EACH(i, results)
        merge_as(p, branch, results.at[i], loop->out.at[i], plain->out.at[i]);
    nest_remark(k->n, loop->arm[0],
                "reads an interleaved copy of the caller's shadows if that pays");
}

/* The inspector would run on past a side exit. A lack of memory says nothing of addresses. */
static bool is_plain(const struct op *loop, touch_list touches)
{
    unsigned count = 0;
    WALK(op, loop->arm[0])
        if (op->callee || (op->exit && !call_is(op, MODEL_ALLOCATE)) || ++count > MOST_OPERATIONS)
            return false;
    EACH(i, touches)
        if (touches.at[i].effects & EFFECT_UNKNOWN)
            return false;
    return true;
}

static bool pack_nest(struct nest *n, struct op *loop)
{
    touch_list touches = {0};
    nest_touches(n, loop, &touches);
    if (n->budget < 0 || !is_plain(loop, touches))
        return false;
    struct packer k = {.n = n, .in = inspector_start(n, loop, touches)};
    if (!probe_writes(&k, touches))
        return false;
    probe_reads(&k, touches);
    if (k.reuses)
        make_versions(&k);
    return k.reuses;
}

void vector_pack(struct activities *a, const struct settings *settings)
{
    struct nest n = {.a = a, .p = a->p, .settings = settings, .budget = BUDGET};
    struct function *entry = a->p->functions.at[0];
    op_list loops = {0};
    EACH(i, a->t->parameters)
        if (a->t->parameters.at[i]->array_of)
            return;
    ir_simplify(a->p, entry);
    nest_survey(&n, entry);
    WALK(op, entry->body)
        if (op->code == OP_LOOP && !op->region->loop_depth)
            PUSH(&n.arena, loops, op);
    for (unsigned i = 0, packed = 0; i < loops.count && packed < MOST_NESTS; i++)
        packed += pack_nest(&n, loops.at[i]);
    ir_simplify(a->p, entry);
    arena_release(&n.arena);
}
