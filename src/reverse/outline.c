#include "reverse/outline.h"

#include "analysis/nesting.h"
#include "ir/build.h"

/* `pair` is an address and its shadow, and `range` the size, the tags and their period. */
static void share(struct builder b, struct value *const *pair, struct value *const *range,
                  unsigned kinds)
{
    if (pair[0] == pair[1] || ir_is_zero(pair[1]))
        return;
    b = build_when(&b, build_compare(&b, LLVMIntNE, pair[0], pair[1]));
    build_runtime(&b, "adcc_table_share",
                  VALUES(pair[1], range[0], range[1], range[2], build_size(&b, kinds)));
}

static void share_shadows(struct program *p, struct op *call, unsigned kinds)
{
    struct builder b = build_before(p, call);
    struct value **in = call->in.at, *untagged = build_zero(&b, p->ptr), *one = build_size(&b, 1);
    if (ir_calls(call, "adcc_table_pointer"))
        build_runtime(&b, "adcc_table_check_pointer", in, call->in.count);
    if (ir_calls(call, "adcc_table_read"))
        share(b, in + 1, (struct value *[]){in[3], in[5], in[6]}, kinds);
    if (ir_calls(call, "adcc_table_write"))
        share(b, in + 1, (struct value *[]){in[3], untagged, one}, kinds);
    if (ir_calls(call, "adcc_table_copy")) {
        share(b, in + 3, in + 5, kinds);
        share(b, in + 1, (struct value *[]){in[5], untagged, one}, kinds);
    }
}

static void retarget(struct program *p, struct op *call, const char *suffix)
{
    call->target =
        runtime_function(p, arena_printf(p->arena, "%s_%s", llvm_name(call->target), suffix));
}

/* A table that never looks into the caller's shadows has nothing to move there or back. */
static void outline_table(struct program *p, struct op *op, unsigned kinds)
{
    if (!kinds && (ir_calls(op, "adcc_table_seed") || ir_calls(op, "adcc_table_commit")))
        ir_remove(op);
    else if (ir_calls(op, "adcc_table_seed"))
        retarget(p, op, "nested");
    else if (kinds)
        share_shadows(p, op, kinds & KIND_REAL ? kinds & KIND_REAL : KIND_REAL);
}

void tape_outline(struct activities *a)
{
    struct program *p = a->p;
    VEC(struct op *) calls = {0};
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (op->code == LLVMCall && !op->verbatim)
                PUSH(p->arena, calls, op);
    unsigned kinds = nesting_kinds(a);
    EACH(i, calls) {
        struct op *op = calls.at[i];
        if (ir_calls(op, "adcc_tape_mark") || ir_calls(op, "adcc_tape_mark_deferred") ||
            ir_calls(op, "adcc_tape_release"))
            retarget(p, op, "call");
        else
            outline_table(p, op, kinds);
    }
}
