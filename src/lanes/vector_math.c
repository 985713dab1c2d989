/* --vector-math: glibc's libmvec, by the names of the x86-64 vector function ABI. */
#include "lanes/widener.h"

#include <string.h>

/* The function's name in libm, if libmvec has had it since glibc 2.35; else NULL. */
static const char *stem_of(const struct op *call)
{
    static const char *const stems[] = {
        "acos",  "acosh", "asin", "asinh", "atan",  "atan2", "atanh", "cbrt",  "cos",
        "cosh",  "erf",   "erfc", "exp",   "exp10", "exp2",  "expm1", "hypot", "log",
        "log10", "log1p", "log2", "pow",   "sin",   "sinh",  "tan",   "tanh",
    };
    const char *name = llvm_name(call->target);
    bool intrinsic = LLVMGetIntrinsicID(call->target);
    bool single = LLVMGetTypeKind(call->out.at[0]->type) == LLVMFloatTypeKind;
    name += intrinsic ? strlen("llvm.") : 0;
    size_t length = intrinsic ? strcspn(name, ".") : strlen(name) - single;
    for (size_t i = 0; i < COUNT(stems); i++)
        if (strlen(stems[i]) == length && strncmp(name, stems[i], length) == 0)
            return stems[i];
    return NULL;
}

bool has_vector_math(const struct lanes *l, const struct op *call)
{
    const char *target = LLVMGetTarget(l->n->p->module);
    LLVMTypeKind kind = LLVMGetTypeKind(call->out.at[0]->type);
    return l->n->settings->vector_math && call->code == LLVMCall && strstr(target, "x86_64") &&
           strstr(target, "linux-gnu") &&
           (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind) && stem_of(call) &&
           l->width * ir_bytes(l->n->p, call->out.at[0]->type) >= 16;
}

struct value *widen_vector_math(struct widener *w, const struct op *call)
{
    struct program *p = w->b.p;
    LLVMTypeRef scalar = call->out.at[0]->type;
    unsigned size = ir_bytes(p, scalar);
    unsigned bytes = MIN(w->l->width * size,
                         llvm_target_has(w->l->n->function->source, "+avx2") ? 32U : 16U),
             lanes = bytes / size;
    LLVMTypeRef type = LLVMVectorType(scalar, lanes), types[] = {type, type};
    const char *name =
        arena_printf(p->arena, "_ZGV%cN%u%s_%s%s", bytes == 32 ? 'd' : 'b', lanes,
                     call->in.count > 1 ? "vv" : "v", stem_of(call), size == 4 ? "f" : "");
    LLVMValueRef target =
        llvm_declare(p->module, name, LLVMFunctionType(type, types, call->in.count, false));
    struct value **parts = NEW_ARRAY(p->arena, struct value *, w->l->width / lanes), *in[2];
    for (unsigned part = 0; part < w->l->width / lanes; part++) {
        EACH(i, call->in)
            in[i] = build_slice(&w->b, wide(w, call->in.at[i]), (int)(part * lanes), type);
        struct op *op = build_call(&w->b, target, in, call->in.count);
        op->pure = true;
        parts[part] = op->out.at[0];
    }
    return join_lanes(w, parts, w->l->width / lanes);
}
