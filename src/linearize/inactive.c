/* What an inactive function writes is a constant. With no body to tell where that is, the memory
 * that it is given is compared with a copy. Only within a block of known size can the shadows of
 * what changed be cleared; in any other, a change of the first element stops the program. */
#include "linearize/linearizer.h"

#include "analysis/calls.h"
#include "analysis/opaque.h"

/* NULL unless the pointer is the start of a block whose making is in sight. */
static struct value *block_bytes(struct linearizer *l, struct value *block)
{
    struct op *op = block->def;
    if (ir_is_zero(block) || ir_is_undefined(block))
        return build_size(&l->b, 0);
    if (!op)
        return NULL;
    struct builder b = build_before(l->p, op);
    if (op->code != OP_IF)
        return op->code == LLVMAlloca        ? op->in.at[0]
               : call_is(op, MODEL_ALLOCATE) ? call_size(&b, op)
                                             : NULL;
    struct value *x = block_bytes(l, op->arm[0]->yields.at[block->position]);
    struct value *y = x ? block_bytes(l, op->arm[1]->yields.at[block->position]) : NULL;
    return y ? build_merge(&b, op, x, y) : NULL;
}

/* From the pointer to the end of its block; NULL if that is not known. */
static struct value *bytes_left(struct linearizer *l, struct value *pointer)
{
    struct builder *b = &l->b;
    struct value *base = ir_base(pointer), *bytes = block_bytes(l, base);
    LLVMValueRef global = base->constant ? llvm_base_global(base->constant) : NULL;
    if (LLVMIsAGlobalVariable(global) && !LLVMIsDeclaration(global)) {
        base = ir_constant(l->p, global);
        bytes = build_size(b, LLVMABISizeOfType(l->p->layout, LLVMGlobalGetValueType(global)));
    }
    if (!bytes)
        return NULL;
    struct value *offset = build_binary(b, LLVMSub, build_reinterpret(b, pointer, l->p->i64),
                                        build_reinterpret(b, base, l->p->i64));
    struct value *inside =
        build_binary(b, LLVMAnd, build_compare(b, LLVMIntULT, offset, bytes),
                     build_compare(b, LLVMIntNE, base, build_zero(b, base->type)));
    return build_select(b, inside, build_binary(b, LLVMSub, bytes, offset), build_size(b, 0));
}

struct watch {
    struct value *pointer, *bytes, *before;
};

static struct value *next_change(struct linearizer *l, struct watch w, struct segment floats,
                                 struct value *from)
{
    struct builder *b = &l->b;
    uint64_t width = kind_width(kind_of_type(floats.element));
    return build_runtime(b, "adcc_changes_next",
                         VALUES(w.pointer, w.before, w.bytes, from, build_size(b, floats.offset),
                                build_size(b, floats.length), build_size(b, floats.period),
                                build_size(b, width)));
}

static void clear_changes(struct linearizer *l, struct watch w, struct segment floats)
{
    struct op *loop = build_loop(&l->b, NULL);
    struct region *body = loop->arm[0];
    struct value *from = build_carry(&l->b, loop, build_size(&l->b, 0), false);
    l->b = build_at_end(&l->b, body);
    struct value *at = next_change(l, w, floats, from);
    body->yields.at[0] = build_compare(&l->b, LLVMIntULT, at, w.bytes);
    LAST(body->yields) = build_binary(&l->b, LLVMAdd, at,
                                      build_size(&l->b, kind_width(kind_of_type(floats.element))));
    l->b = build_when(&l->b, body->yields.at[0]);
    linearize_overwrite_float(l, w.pointer, at, floats.element);
    l->b = build_after(l->p, loop);
}

static void stop_at_change(struct linearizer *l, const struct op *call, struct watch w,
                           struct segment floats)
{
    struct value *at = next_change(l, w, floats, build_size(&l->b, 0));
    build_stop(&l->b, build_compare(&l->b, LLVMIntULT, at, w.bytes),
               arena_printf(l->p->arena,
                            "%s: an inactive function overwrites active memory of unknown size; "
                            "give adcc its body",
                            diag_place(l->p->arena, call->source)));
}

static void watch_argument(struct linearizer *l, struct op *call, struct value *pointer)
{
    segment_list floats = shadows_floats(l->a, types_pointee(l->a->t, pointer));
    l->b = build_before(l->p, call);
    struct value *known = bytes_left(l, pointer);
    struct watch w = {pointer, known, NULL};
    if (!known)
        w.bytes = build_runtime(
            &l->b, "adcc_changes_readable",
            VALUES(pointer, build_size(&l->b, LAST(floats).offset + LAST(floats).length)));
    w.before = build_runtime(&l->b, "adcc_changes_begin", VALUES(pointer, w.bytes));
    l->b = build_after(l->p, call);
    EACH(i, floats)
        if (known)
            clear_changes(l, w, floats.at[i]);
        else
            stop_at_change(l, call, w, floats.at[i]);
    build_runtime(&l->b, "adcc_changes_end", VALUES(w.before));
}

/* The second of two pointers into one array is usually its end. */
static bool follows_in_block(const struct op *call, unsigned index)
{
    for (unsigned i = 0; i < index; i++)
        if (call->in.at[i] == ir_base(call->in.at[index]))
            return true;
    return false;
}

void linearize_inactive(struct linearizer *l, struct op *call)
{
    LLVMAttributeRef result = llvm_attribute(call->source, 1, "sret");
    if (result) {
        uint64_t bytes = LLVMABISizeOfType(l->p->layout, LLVMGetTypeAttributeValue(result));
        linearize_overwrite(l, call->in.at[0], build_size(&l->b, bytes));
    }
    for (unsigned i = result != NULL; i < call->in.count; i++)
        if (inactive_may_overwrite(l->a, call, i) && !follows_in_block(call, i))
            watch_argument(l, call, call->in.at[i]);
}
