/* Recursive descent over the formulas of rules.c, building operations as it goes.
 *
 *   choice  = sum [("==" | "!=" | ">") sum ["?" sum ":" sum]]
 *   sum     = product {("+" | "-") product}
 *   product = factor {("*" | "/") factor}
 *   factor  = "-" factor | number | operand | name "(" choice {"," choice} ")" | "(" choice ")"
 *
 * Besides libm's functions there are real(n), less(n) and more(n): an integer as a float, n - 1
 * and n + 1; and shortcut(a,b), which is a if that and the result are far from underflow and
 * overflow, and computes b only otherwise. */
#include "linearize/rules.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    struct builder *b;
    const char *at;
    const struct op *op;
    LLVMTypeRef type;
};

static struct value *choice(struct parser *s);

static bool accept(struct parser *s, const char *token)
{
    bool found = strncmp(s->at, token, strlen(token)) == 0;
    s->at += found ? strlen(token) : 0;
    return found;
}

static const char *libm_suffix(const struct program *p, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMFP128TypeKind &&
        strstr(LLVMGetDataLayoutStr(p->module), "f80"))
        return "f128";
    return LLVMGetTypeKind(type) == LLVMDoubleTypeKind  ? ""
           : LLVMGetTypeKind(type) == LLVMFloatTypeKind ? "f"
                                                        : "l";
}

/* Only functions that libm alone has come here, so the operands are scalars. */
static struct value *call_libm(struct parser *s, const char *stem, struct value **in,
                               unsigned count)
{
    struct program *p = s->b->p;
    const char *name = arena_printf(p->arena, "%s%s", stem, libm_suffix(p, s->type));
    LLVMTypeRef types[] = {in[0]->type, in[count - 1]->type};
    LLVMValueRef target = llvm_declare(p->module, name, LLVMFunctionType(s->type, types, count, 0));
    struct op *call = build_call(s->b, target, in, count);
    call->pure = true;
    return call->out.at[0];
}

static struct value *digamma(struct parser *s, struct value *x)
{
    struct value *wide = build_resize(s->b, x, LLVMDoubleTypeInContext(s->b->p->context), true);
    struct value *result = build_runtime(s->b, "adcc_digamma", VALUES(wide));
    result->def->pure = true;
    return build_resize(s->b, result, s->type, true);
}

static struct value *apply(struct parser *s, const char *name, struct value **in, unsigned count)
{
    struct builder *b = s->b;
    if (strcmp(name, "real") == 0)
        return build_splat(b,
                           build_cast(b, LLVMSIToFP, in[0],
                                      llvm_shaped_like(in[0]->type, llvm_scalar_type(s->type))),
                           s->type);
    if (strcmp(name, "less") == 0 || strcmp(name, "more") == 0)
        return build_binary(b, LLVMAdd, in[0], build_int(b, in[0]->type, *name == 'm' ? 1 : -1));
    if (strcmp(name, "adcc_digamma") == 0)
        return digamma(s, in[0]);
    if (strcmp(name, "ldexp") == 0)
        in[1] = build_resize(b, in[1], llvm_shaped_like(in[1]->type, b->p->i32), true);
    const char *intrinsic = arena_printf(b->p->arena, "llvm.%s", name);
    return LLVMLookupIntrinsicID(intrinsic, strlen(intrinsic))
               ? build_intrinsic(b, intrinsic, in, count)
               : call_libm(s, name, in, count);
}

static struct value *is_moderate(struct builder *b, struct value *x)
{
    struct value *size = build_intrinsic(b, "llvm.fabs", VALUES(x));
    return build_binary(b, LLVMAnd,
                        build_compare(b, LLVMRealOGT, size, build_real(b, x->type, 1e-30)),
                        build_compare(b, LLVMRealOLT, size, build_real(b, x->type, 1e30)));
}

static struct value *shortcut(struct parser *s)
{
    struct builder *b = s->b, outside = *b;
    struct value *quick = choice(s);
    struct op *branch = NULL;
    accept(s, ",");
    if (llvm_lanes(s->type) == 1 && ir_bytes(b->p, s->type) >= sizeof(float)) {
        branch = build_if(
            b, build_binary(b, LLVMAnd, is_moderate(b, quick), is_moderate(b, s->op->out.at[0])));
        *b = build_at_end(b, branch->arm[1]);
    }
    struct value *careful = choice(s);
    accept(s, ")");
    *b = outside;
    return branch ? build_merge(b, branch, quick, careful) : careful;
}

static struct value *factor(struct parser *s)
{
    if (accept(s, "shortcut("))
        return shortcut(s);
    if (accept(s, "-"))
        return build_negate(s->b, factor(s));
    if (isdigit((unsigned char)*s->at)) {
        size_t length = strspn(s->at, "0123456789.");
        s->at += length;
        return build_splat(
            s->b,
            ir_constant(s->b->p, LLVMConstRealOfStringAndSize(llvm_scalar_type(s->type),
                                                              s->at - length, (unsigned)length)),
            s->type);
    }
    const char *name = s->at;
    while (isalnum((unsigned char)*s->at) || *s->at == '_')
        s->at++;
    int length = (int)(s->at - name);
    if (!accept(s, "("))
        return *name == 'r' ? s->op->out.at[0] : s->op->in.at[*name - 'x'];
    struct value *in[2];
    unsigned count = 0;
    do
        in[count++] = choice(s);
    while (count < COUNT(in) && accept(s, ","));
    accept(s, ")");
    return length ? apply(s, arena_printf(s->b->p->arena, "%.*s", length, name), in, count) : in[0];
}

static struct value *product(struct parser *s)
{
    struct value *value = factor(s);
    while (*s->at == '*' || *s->at == '/') {
        unsigned code = *s->at++ == '*' ? LLVMFMul : LLVMFDiv;
        value = build_binary(s->b, code, value, factor(s));
    }
    return value;
}

static struct value *sum(struct parser *s)
{
    struct value *value = product(s);
    while (*s->at == '+' || *s->at == '-') {
        unsigned code = *s->at++ == '+' ? LLVMFAdd : LLVMFSub;
        value = build_binary(s->b, code, value, product(s));
    }
    return value;
}

static struct value *choice(struct parser *s)
{
    struct value *left = sum(s);
    unsigned predicate = accept(s, "==")   ? LLVMRealOEQ
                         : accept(s, "!=") ? LLVMRealUNE
                         : accept(s, ">")  ? LLVMRealOGT
                                           : 0;
    if (!predicate)
        return left;
    struct value *condition = build_compare(s->b, predicate, left, sum(s));
    if (!accept(s, "?"))
        return condition;
    struct value *yes = sum(s);
    accept(s, ":");
    return build_select(s->b, condition, yes, sum(s));
}

struct value *rule_evaluate(struct builder *b, const char *formula, const struct op *op)
{
    struct parser s = {b, formula, op, op->out.at[0]->type};
    struct value *value = choice(&s);
    assert(!*s.at);
    return value;
}
