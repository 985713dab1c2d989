/* Which values differ between threads: those computed from a thread's number, and those that a
 * branch or a trip count that differs has chosen. */
#include "spaces/device.h"

struct finder {
    struct program *p;
    enum among among;
    struct map varying;
    bool changed;
};

static bool any_varies(const struct finder *f, const value_list *values)
{
    EACH(i, *values)
        if (map_get(&f->varying, values->at[i]))
            return true;
    return false;
}

static void mark(struct finder *f, const struct value *value, bool varies)
{
    f->changed |= varies && map_add(f->p->arena, &f->varying, value);
}

static bool tells_threads_apart(const struct finder *f, const struct op *op)
{
    if (ir_calls(op, "llvm.nvvm.read.ptx.sreg.tid.") || ir_calls(op, "llvm.amdgcn.workitem.id."))
        return f->among == AMONG_BLOCK || device_is_thread_number(op);
    return ir_calls(op, "llvm.nvvm.read.ptx.sreg.laneid") || ir_calls(op, "llvm.amdgcn.mbcnt.") ||
           ir_calls(op, "__ockl_get_local_id") || op->code == LLVMAtomicRMW ||
           op->code == LLVMAtomicCmpXchg || (op->code == LLVMAlloca && f->among == AMONG_WARP);
}

bool device_diverges(const struct map *varying, const struct op *op)
{
    return map_get(varying, op->in.at[0]) ||
           (op->code == OP_LOOP && map_get(varying, op->arm[0]->yields.at[0]));
}

static void visit_structure(struct finder *f, const struct op *op)
{
    bool diverges = device_diverges(&f->varying, op);
    EACH(i, op->out) {
        bool varies = map_get(&f->varying, op->arm[0]->yields.at[i]) ||
                      map_get(&f->varying, op->arm[1] ? op->arm[1]->yields.at[i] : op->in.at[i]);
        mark(f, op->out.at[i], varies || diverges);
        if (op->code == OP_LOOP && i)
            mark(f, op->arm[0]->params.at[i], varies);
    }
}

static void visit(struct finder *f, const struct region *region)
{
    EACH_OP(op, region) {
        if (!op->arm[0]) {
            bool varies =
                !device_is_barrier(op) && (tells_threads_apart(f, op) || any_varies(f, &op->in));
            EACH(i, op->out)
                mark(f, op->out.at[i], varies);
            continue;
        }
        visit_structure(f, op);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            visit(f, op->arm[i]);
        visit_structure(f, op);
    }
}

struct map device_find_varying(struct program *p, enum among among, bool kernel)
{
    struct finder f = {.p = p, .among = among};
    const struct region *body = p->functions.at[0]->body;
    EACH(i, body->params)
        mark(&f, body->params.at[i],
             among == AMONG_WARP && !kernel && !llvm_is_pointer(body->params.at[i]->type));
    do {
        f.changed = false;
        visit(&f, body);
    } while (f.changed);
    return f.varying;
}
