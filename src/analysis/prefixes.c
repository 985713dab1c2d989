/* An allocator that aligns by hand, as Eigen's does, leaves the address that is to be freed just
 * before the one that it returns. Indexing would fold that word into the elements, and make every
 * float a possible pointer. So it is an object of its own, the block's `prefix`, as long as nothing
 * else in the block is used as a pointer: then no other access can be after it. */
#include "analysis/types.h"

#include "analysis/calls.h"

enum { LOOK_DEPTH = 6 };

static bool steps_one_word_back(const struct program *p, const struct op *op)
{
    int64_t index, member = 0;
    return op && op->code == LLVMGetElementPtr && op->in.count == 2 &&
           ir_integer(op->in.at[1], &index) && op->out.at[0]->type == p->ptr &&
           -(uint64_t)index * ir_gep_scale(p, op, 1, &member) == LLVMPointerSize(p->layout) &&
           !ir_defined_by(op->in.at[0], LLVMGetElementPtr);
}

static bool is_only_freed(LLVMValueRef pointer, unsigned depth)
{
    EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef callee = llvm_is_call(user) ? llvm_callee(user) : NULL;
        const struct model *model = callee ? model_find(callee) : NULL;
        if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user)
                ? !depth || !is_only_freed(user, depth / 2)
                : !LLVMIsAICmpInst(user) && !(model && model->kind == MODEL_FREE))
            return false;
    }
    return true;
}

static bool is_aligned_from(const struct value *address, const struct value *block, unsigned depth)
{
    const struct op *op = address->def;
    if (address == block || !op || !depth)
        return address == block;
    return (op->code == LLVMIntToPtr || op->code == LLVMPtrToInt || op->code == LLVMAnd ||
            op->code == LLVMAdd || op->code == LLVMGetElementPtr) &&
           is_aligned_from(op->in.at[0], block, depth - 1);
}

static bool stores_own_block(const struct op *op, unsigned operand)
{
    const struct value *block = op->in.at[0];
    return op->code == LLVMStore && operand == 1 && block->def &&
           call_is(block->def, MODEL_ALLOCATE) && is_aligned_from(op->in.at[1], block, LOOK_DEPTH);
}

static bool loads_to_free(const struct op *op)
{
    return op->code == LLVMLoad && op->verbatim && llvm_is_pointer(LLVMTypeOf(op->source)) &&
           is_only_freed(op->source, LOOK_DEPTH);
}

static void strike(struct types *t, const value_list *values)
{
    EACH(i, *values) {
        struct prefix *prefix = map_get(&t->prefix_of, values->at[i]);
        if (prefix)
            prefix->plain = true;
    }
}

void types_find_prefixes(struct types *t, const struct function *function)
{
    unsigned before = t->prefixes.count;
    WALK(op, function->body)
        if (steps_one_word_back(t->p, op)) {
            PUSH(t->p->arena, t->prefixes, NEW(t->p->arena, struct prefix));
            LAST(t->prefixes)->step = op;
            map_put(t->p->arena, &t->prefix_of, op->out.at[0], LAST(t->prefixes));
        }
    if (before == t->prefixes.count)
        return;
    strike(t, &function->body->yields);
    WALK(op, function->body) {
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            strike(t, &op->arm[i]->yields);
        EACH(i, op->in) {
            struct prefix *prefix = map_get(&t->prefix_of, op->in.at[i]);
            if (prefix && stores_own_block(op, i))
                prefix->written = true;
            else if (prefix && !loads_to_free(op))
                prefix->plain = true;
        }
    }
}

static struct object *block_of(struct types *t, const struct prefix *prefix)
{
    return types_pointee(t, prefix->step->in.at[0]).object;
}

bool types_address_prefix(struct types *t, const struct op *op)
{
    const struct prefix *prefix = map_get(&t->prefix_of, op->out.at[0]);
    if (!prefix || prefix->plain)
        return false;
    struct place word = types_pointee(t, op->out.at[0]);
    struct object *block = block_of(t, prefix);
    if (!block->prefix)
        block->prefix = word.object;
    objects_unify(&t->objects, word, (struct place){block->prefix, 0});
    return true;
}

static bool holds_pointers(const struct object *object)
{
    EACH(i, object->cells)
        if (cell_kinds(object->cells.at[i]) & KIND_POINTER)
            return true;
    return false;
}

/* What is freed through a prefix is its block. */
static void point_to_block(struct types *t, const struct prefix *prefix)
{
    struct place start = objects_target(&t->objects, types_pointee(t, prefix->step->out.at[0]));
    if (start.object != block_of(t, prefix))
        objects_unify(&t->objects, start, types_pointee(t, prefix->step->in.at[0]));
}

/* A block of the request's own has a prefix only if the request writes one. */
void types_check_prefixes(struct types *t)
{
    struct arena arena = {0};
    struct map written = {0}, seen = {0}, refuted = {0};
    EACH(i, t->prefixes)
        if (t->prefixes.at[i]->written)
            map_add(&arena, &written, block_of(t, t->prefixes.at[i]));
    EACH(i, t->prefixes) {
        struct prefix *prefix = t->prefixes.at[i];
        const struct object *block = block_of(t, prefix);
        if (map_add(&arena, &seen, block) &&
            (holds_pointers(block) || (!block->reach && !map_get(&written, block))))
            map_add(&arena, &refuted, block);
        if (!prefix->plain && map_get(&refuted, block)) {
            prefix->plain = true;
            t->objects.changes++;
        }
    }
    EACH(i, t->prefixes)
        if (!t->prefixes.at[i]->plain)
            point_to_block(t, t->prefixes.at[i]);
    arena_release(&arena);
}

void types_tie_prefixes(struct types *t)
{
    EACH(i, t->prefixes)
        block_of(t, t->prefixes.at[i])->prefix = NULL;
    EACH(i, t->prefixes) {
        const struct prefix *prefix = t->prefixes.at[i];
        if (prefix->plain)
            continue;
        struct object *block = block_of(t, prefix);
        block->prefix = types_pointee(t, prefix->step->out.at[0]).object;
        block->prefix->reach |= block->reach;
        block->prefix->transient = true; /* it is freed with the block */
    }
}
