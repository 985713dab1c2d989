#include "parallel/claims.h"

#include "loops/nest.h"

/* Neighbours that go through their shares in the same direction then meet only if one of them is
 * three strips ahead. */
enum { STRIPS = 4 };

/* The loop's results keep their identity, and become those of a new loop around it. */
static struct op *wrap(struct program *p, struct op *loop, struct value *strips)
{
    struct builder b = build_before(p, loop);
    struct op *outer = build_loop(&b, strips);
    ir_remove(loop);
    ir_insert(loop, outer->arm[0], NULL);
    for (unsigned i = 1; i < loop->in.count; i++) {
        struct value *result = loop->out.at[i];
        loop->in.at[i] = build_carry(&b, outer, loop->in.at[i], result->linear);
        loop->out.at[i] = outer->arm[0]->yields.at[i] = outer->out.at[i];
        loop->out.at[i]->def = loop;
        loop->out.at[i]->region = loop->region;
        outer->out.at[i] = result;
        result->def = outer;
        result->region = outer->region;
    }
    return outer;
}

static struct value *divide_up(struct builder *b, struct value *x, struct value *y)
{
    struct value *one = build_size(b, 1);
    return build_binary(b, LLVMAdd, build_binary(b, LLVMUDiv, build_binary(b, LLVMSub, x, one), y),
                        one);
}

void strips_cut(struct program *p, struct op *loop, unsigned least)
{
    struct op *forward = loop->arm[0]->twin->owner;
    struct builder b = build_before(p, forward);
    struct value *count = forward->in.at[0];
    struct value *size = build_intrinsic(
        &b, "llvm.umax",
        VALUES(divide_up(&b, count, build_size(&b, STRIPS)), build_size(&b, least)));
    struct value *strips = divide_up(&b, count, size);
    struct op *outer = wrap(p, forward, strips);
    wrap(p, loop, strips)->arm[0]->twin = outer->arm[0];

    b = build_before(p, forward);
    struct value *first = build_binary(&b, LLVMMul, outer->arm[0]->params.at[0], size);
    forward->in.at[0] = loop->in.at[0] =
        build_intrinsic(&b, "llvm.umin", VALUES(size, build_binary(&b, LLVMSub, count, first)));
    shift_counter(p, forward, first);
}
