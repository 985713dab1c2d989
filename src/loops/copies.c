/* LLVM makes a memcpy of a short record's copy, and of a loop that fills scratch memory from an
 * array. Inside loops this turns them back, since only loads and stores can be run in lanes. */
#include "loops/nest.h"

#include "analysis/moves.h"

enum { MOST_MEMBERS = 4 };

/* The float that every byte of the object is part of, or NULL. */
static LLVMTypeRef element_of(const struct program *p, const struct object *object)
{
    unsigned kinds = 0;
    EACH(i, object->cells)
        kinds |= cell_kinds(object->cells.at[i]);
    return kinds & ~KIND_REAL ? NULL : kind_real_type(p, kinds);
}

/* An access names one place, so that place must stand for every element from there on. */
static bool covers_elements(struct access access, unsigned size)
{
    return access.object->period == size && access.offset >= access.object->fold_start;
}

static struct value *load_element(struct builder *b, const struct op *copy, LLVMTypeRef type,
                                  struct value *offset)
{
    struct value *element = build_load(b, type, build_offset(b, copy->in.at[1], offset), 1);
    element->linear = element->def->linear = copy->linear;
    element->def->access = copy->source_access;
    return element;
}

static struct op *store_element(struct builder *b, const struct op *copy, struct value *element,
                                struct value *offset)
{
    struct op *store = build_store(b, element, build_offset(b, copy->in.at[0], offset), 1);
    store->access = copy->access;
    return store;
}

/* Everything is loaded first, since the two ranges may overlap. */
static bool expand_record(struct nest *n, struct op *copy, LLVMTypeRef type)
{
    int64_t bytes, size = ir_bytes(n->p, type);
    struct value *elements[MOST_MEMBERS];
    if (!ir_integer(copy->in.at[2], &bytes) || bytes % size || bytes > MOST_MEMBERS * size ||
        size > 8 || element_of(n->p, copy->source_access.object) != type ||
        copy->access.object->dynamic || copy->source_access.object->dynamic ||
        n->a->request->width > 1)
        return false;
    struct builder b = build_before(n->p, copy);
    for (int64_t i = 0; i < bytes / size; i++) {
        elements[i] = load_element(&b, copy, type, build_int(&b, n->p->i64, i * size));
        elements[i]->def->access.offset += i * size;
    }
    for (int64_t i = 0; i < bytes / size; i++)
        store_element(&b, copy, elements[i], build_int(&b, n->p->i64, i * size))->access.offset +=
            i * size;
    return true;
}

static bool expand_range(struct nest *n, struct op *copy, LLVMTypeRef type)
{
    const struct object *object = copy->access.object;
    unsigned size = ir_bytes(n->p, type);
    const struct poly *count = poly_divide(&n->g, poly_of(&n->g, copy->in.at[2]), size);
    if (!object->allocation || object->group == copy->source_access.object->group || !count ||
        !covers_elements(copy->access, size) || !covers_elements(copy->source_access, size))
        return false;
    struct builder b = build_before(n->p, copy);
    struct value *trips = poly_build(&n->g, &b, count);
    b = build_when(&b, build_compare(&b, LLVMIntNE, trips, build_size(&b, 0)));
    b = build_at_end(&b, build_loop(&b, trips)->arm[0]);
    struct value *offset = build_binary(&b, LLVMMul, b.region->params.at[0], build_size(&b, size));
    store_element(&b, copy, load_element(&b, copy, type, offset), offset);
    return true;
}

static bool expand(struct nest *n, struct op *copy)
{
    bool whole =
        copy->code != OP_COPY || (copy->linear && copy->segment.length == copy->segment.period);
    LLVMTypeRef type = copy->access.object && whole ? element_of(n->p, copy->access.object) : NULL;
    return type && (expand_record(n, copy, type) || expand_range(n, copy, type));
}

void expand_copies(struct nest *n)
{
    op_list copies = {0};
    WALK(op, n->function->body)
        if (op->region->loop_depth && (op->code == OP_COPY || is_memory_copy(op)))
            PUSH(&n->arena, copies, op);
    EACH(i, copies)
        if (expand(n, copies.at[i]))
            ir_remove(copies.at[i]);
}
