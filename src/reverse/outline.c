#include "reverse/outline.h"

#include "ir/build.h"

void tape_outline(struct program *p)
{
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (ir_calls(op, "adcc_tape_mark") || ir_calls(op, "adcc_tape_mark_deferred") ||
                ir_calls(op, "adcc_tape_release"))
                op->target =
                    runtime_function(p, arena_printf(p->arena, "%s_call", llvm_name(op->target)));
}
