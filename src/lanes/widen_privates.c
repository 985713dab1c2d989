/* Scratch memory of which each lane gets its own. The copies are interleaved: the byte at offset k
 * becomes `width` bytes at k * width, so that what all lanes read at one offset is a vector. A
 * block that each iteration allocates is still allocated, once for all the lanes, but lies unused.
 */
#include "lanes/widener.h"

#include "analysis/calls.h"

enum { BUFFER_ALIGN = 64 };

bool manages_block(const struct op *op)
{
    return op->code == LLVMAlloca || op->code == OP_RESERVE || call_is(op, MODEL_ALLOCATE) ||
           call_is(op, MODEL_FREE) || ir_marks_stack(op);
}

/* Interleaving keeps only accesses of one size together. */
static bool may_interleave(const struct lanes *l, const struct object *object, bool local)
{
    const op_list *accesses = map_get(&l->n->accesses, object);
    unsigned size = 0;
    for (unsigned i = 0; accesses && i < accesses->count; i++) {
        const struct op *op = accesses->at[i];
        if (op->access.plane != PLANE_PRIMAL || op->undoes)
            continue;
        if (!ir_within(op->region, l->body)) {
            if (local)
                return false;
        } else if (ir_address(op)) {
            if (size && size != ir_bytes(l->n->p, accessed_type(op)))
                return false;
            size = ir_bytes(l->n->p, accessed_type(op));
        }
    }
    return accesses;
}

static bool may_be_private(const struct lanes *l, const struct object *object)
{
    const struct op *made = object->allocation;
    bool local = ir_within(made->region, l->body);
    if (local ? made->catches || l->n->a->request->width > 1
              : !nest_in_scope(l->n, allocation_bytes(l->n, made), l->loop))
        return false;
    return is_private(l->n, object, l->loop) && may_interleave(l, object, local);
}

void lanes_find_privates(struct lanes *l)
{
    struct map tried = {0};
    WALK(op, l->body) {
        struct object *object = op->access.object;
        if (object && op->code != LLVMLoad && op->code != OP_ACCUMULATE &&
            map_add(&l->n->arena, &tried, object) && object->allocation &&
            may_be_private(l, object))
            map_add(&l->n->arena, &l->privates, object);
    }
}

static struct value *add_buffer(struct widener *w, struct builder *b, struct access access,
                                struct value *bytes, bool cleared)
{
    uint64_t shadows = access.plane == PLANE_SHADOW ? MAX(1, w->l->n->a->request->width) : 1;
    bytes = build_binary(b, LLVMMul, bytes, build_size(b, shadows * w->l->width));
    struct value *buffer = build_reserve(b, bytes, BUFFER_ALIGN);
    if (cleared)
        build_segment(b, OP_ZERO, buffer, NULL, bytes, (struct segment){0, 1, 1, NULL})->access =
            access;
    map_put(b->p->arena, &w->buffers, (const char *)access.object + access.plane, buffer);
    return buffer;
}

void widen_block(struct widener *w, const struct op *op)
{
    const struct op *copy = copy_op(&w->first, &w->b, op);
    struct object *object = op->access.object;
    w->loop->arm[0]->releases = true;
    if (!object || op->source != object->allocation->source || op->code == OP_RESERVE ||
        map_get(&w->buffers, (const char *)object + PLANE_PRIMAL))
        return;
    struct value *bytes = allocation_size(&w->b, copy);
    add_buffer(w, &w->b, (struct access){PLANE_PRIMAL, object, 0}, bytes,
               op->code == LLVMCall && call_model(op)->result == 'z');
    add_buffer(w, &w->b, (struct access){PLANE_SHADOW, object, 0}, bytes, false);
}

static struct value *buffer_of(struct widener *w, const struct op *op)
{
    const char *key = (const char *)op->access.object + op->access.plane;
    struct value *buffer = map_get(&w->buffers, key);
    while (buffer && !ir_is_loop_body(buffer->region) && !ir_within(w->b.region, buffer->region)) {
        buffer = export_or_zero(&w->b, buffer, buffer->region, ir_parent(buffer->region));
        map_put(w->b.p->arena, &w->buffers, key, buffer);
    }
    if (buffer)
        return buffer;
    struct builder b = build_before(w->b.p, w->loop);
    const struct poly *bytes = allocation_bytes(w->l->n, op->access.object->allocation);
    return add_buffer(w, &b, op->access, poly_build(&w->l->n->g, &b, bytes),
                      op->access.plane == PLANE_SHADOW);
}

static struct value *private_address(struct widener *w, const struct op *op, struct value *address)
{
    struct builder *b = &w->b;
    if (!ir_defined_by(address, LLVMGetElementPtr))
        return buffer_of(w, op);
    struct value *base = private_address(w, op, address->def->in.at[0]);
    return build_offset(
        b, base,
        build_binary(b, LLVMMul, gep_distance(w, address->def, false), build_size(b, w->l->width)));
}

static void clear_private(struct widener *w, const struct op *op)
{
    struct builder *b = &w->b;
    unsigned size = op->code == OP_ZERO ? 1 : 2;
    struct value *address = private_address(w, op, op->in.at[0]),
                 *bytes = copied(&w->first, op->in.at[size]);
    bytes = build_binary(b, LLVMMul, bytes, build_int(b, bytes->type, w->l->width));
    struct op *copy = copy_op(&w->first, b, op);
    copy->in.at[0] = address;
    copy->in.at[size] = bytes;
}

/* Lanes past the loop's end have copies too, so only a branch masks these. */
struct value *widen_private(struct widener *w, const struct op *op)
{
    if (!ir_address(op)) {
        clear_private(w, op);
        return NULL;
    }
    struct value *address = private_address(w, op, ir_address(op));
    LLVMTypeRef type = wide_type(w, accessed_type(op));
    struct value *value = stored_value(w, op);
    if (op->code == LLVMStore && w->mask)
        value = build_select(&w->b, w->mask, value,
                             widened_access(w, op, LLVMLoad, NULL, address, type, NULL));
    return widened_access(w, op, op->code, value, address, type, NULL);
}
