#include "analysis/footprint.h"

/* False unless the address is a constant distance from ir_base(). */
static bool find_offset(const struct program *p, const struct value *address, int64_t *offset)
{
    for (const struct op *gep; (gep = ir_defined_by(address, LLVMGetElementPtr));
         address = gep->in.at[0])
        for (unsigned i = 1; i < gep->in.count; i++) {
            int64_t index, scale = (int64_t)ir_gep_scale(p, gep, i, offset);
            if (!ir_integer(gep->in.at[i], &index))
                return false;
            *offset += index * scale;
        }
    return true;
}

static bool is_constant_table(const struct value *base)
{
    LLVMValueRef global = base->constant ? llvm_base_global(base->constant) : NULL;
    return global && LLVMIsAGlobalVariable(global) && LLVMIsGlobalConstant(global);
}

static bool add_load(const struct program *p, struct request *request, const struct op *load)
{
    const struct value *base = ir_base(load->in.at[0]);
    int64_t offset = 0;
    if (is_constant_table(base))
        return true;
    if (base->def || base->region != p->functions.at[0]->body || ir_has_effect(load) ||
        !find_offset(p, load->in.at[0], &offset))
        return false;
    struct footprint *own = &request->parameters[base->position].footprint;
    own->low = MIN(own->low, offset);
    own->high = MAX(own->high, offset + ir_bytes(p, load->out.at[0]->type));
    return true;
}

void footprint_measure(const struct program *p, struct request *request)
{
    const struct region *body = p->functions.at[0]->body;
    for (unsigned i = 0; i < LLVMCountParams(request->primal); i++)
        if (llvm_is_aggregate(LLVMTypeOf(LLVMGetParam(request->primal, i))))
            return;
    WALK(op, body)
        if (op->code == LLVMLoad ? !add_load(p, request, op) : op->code != OP_IF && !ir_is_pure(op))
            return;
    request->is_bounded = true;
}
