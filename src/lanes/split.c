/* A loop becomes a series of tiers, each of which takes what it can of the iterations that the one
 * before has left. The original comes last, for the rest and for runs in which a test fails. */
#include "lanes/lanes.h"

bool lanes_add_tier(struct lanes *l, struct tier tier)
{
    int64_t count;
    if (ir_integer(l->loop->in.at[0], &count) && count < tier.entry)
        return false;
    l->tiers[l->tier_count++] = tier;
    return true;
}

/* How many of the loop's iterations may run in lanes: all or none. */
static struct value *admitted(struct lanes *l, struct builder *b, unsigned least)
{
    struct value *count = l->loop->in.at[0], *zero = build_size(b, 0);
    if (!l->tests.count && !l->narrow.count)
        return count;
    struct op *enough = build_if(b, build_compare(b, LLVMIntUGE, count, build_size(b, least)));
    struct builder tested = build_at_end(b, enough->arm[0]);
    return build_merge(b, enough, build_select(&tested, lanes_test(l, &tested), count, zero), zero);
}

/* Gives the number of iterations that the tier has done. */
static struct value *build_tier(struct lanes *l, struct builder *b, lanes_builder *build,
                                struct tier tier, struct value *first, struct value *left)
{
    struct op *loop = l->loop;
    struct value *width = build_size(b, tier.width);
    struct value *padded = build_binary(b, LLVMAdd, left, build_size(b, tier.width - tier.least));
    struct stretch stretch = {first, build_binary(b, LLVMUDiv, padded, width), NULL};
    struct value *taken = build_binary(b, LLVMMul, stretch.blocks, width);
    if (tier.least < tier.width)
        taken = stretch.count = build_intrinsic(b, "llvm.umin", VALUES(taken, left));
    struct value *enough = build_compare(b, LLVMIntUGE, left, build_size(b, tier.entry));
    struct op *any = build_if(b, enough);
    struct builder arm = build_at_end(b, any->arm[0]);
    value_list before = {0};
    EACH(i, loop->in)
        PUSH(b->p->arena, before, loop->in.at[i]);
    l->width = tier.width;
    l->blocked = build(l, &arm, stretch);
    for (unsigned i = 1; i < loop->in.count; i++)
        loop->in.at[i] = build_merge(b, any, loop->in.at[i], before.at[i]);
    return tier.entry > tier.least ? build_select(b, enough, taken, build_size(b, 0)) : taken;
}

void lanes_split(struct lanes *l, lanes_builder *build)
{
    struct program *p = l->n->p;
    struct op *loop = l->loop;
    struct builder b = build_before(p, loop);
    unsigned least = l->tiers[l->tier_count - 1].entry;
    struct value *count = loop->in.at[0], *all = admitted(l, &b, least), *done = build_size(&b, 0);
    for (unsigned i = 0; i < l->tier_count; i++) {
        struct value *left = build_binary(&b, LLVMSub, all, done);
        done = build_binary(&b, LLVMAdd, done, build_tier(l, &b, build, l->tiers[i], done, left));
    }
    /* A loop that runs downwards from the top reaches the remaining indices first. */
    loop->in.at[0] = build_binary(&b, LLVMSub, count, done);
    loop->remainder = has_inner_loop(l->body) || l->skims ? REMAINDER : REMAINDER_SHORT;
    if (!l->body->twin_counter)
        shift_counter(p, loop, done);
    guard_loop(p, loop, count);
}
