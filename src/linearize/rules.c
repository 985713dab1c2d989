/* Formulas use the result where they can, since that spares keeping an operand and a call. The
 * values at kinks and ties are those of adcc-derivatives(7). */
#include "linearize/rules.h"

#include "request/marks.h"
#include "spaces/device.h"
#include "support/names.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#define TWO_OVER_ROOT_PI "1.1283791670955125739"
#define LN2 "0.69314718055994530942"
#define LN10 "2.3025850929940456840"
#define PI "3.1415926535897932385"

/* clang-format off */
static const struct rule rules[] = {
    {"fneg", {"-1"}},
    {"fadd", {"1", "1"}},
    {"fsub", {"1", "-1"}},
    {"fmul", {"y", "x"}},
    {"fdiv", {"1/y", "-r*(1/y)"}},
    {"fma fmuladd", {"y", "x", "1"}},
    {"canonicalize arithmetic.fence", {"1"}},
    {"fmod frem remainder drem", {"1", "-rint((x-r)/y)"}},
    {"nextafter nexttoward", {"1"}},
    {"ldexp scalbn scalbln", {"ldexp(1,y)"}},
    {"significand", {"x==0?1:r/x"}},
    {"adcc_attach", {NULL, "1"}},
    {"adcc_detach floor ceil trunc rint nearbyint round roundeven logb", {NULL}},

    {"fabs", {"copysign(1,x)"}},
    {"copysign", {"copysign(1,x)*copysign(1,y)"}},
    {"fmax fmin maxnum minnum maximum minimum maximumnum minimumnum fmaximum fminimum "
     "fmaximum_num fminimum_num fmaxmag fminmag", {"r==x", "r!=x"}},
    {"fdim", {"x>y", "x>y?-1:0"}},

    {"sqrt", {"r==0?0:0.5*(1/r)"}},
    {"rsqrt", {"-0.5*r*r*r"}},
    {"rcbrt", {"-r*r*r*r/3"}},
    {"adcc_reciprocal", {"-r*r"}},
    {"adcc_saturate", {"r==x"}},
    {"cbrt", {"r==0?0:1/(3*r*r)"}},
    {"hypot", {"r==0?0:x/r", "r==0?0:y/r"}},
    {"pow", {"shortcut(y*r/x,y==0?0:y*pow(x,y-1))", "x==0?0:r*log(x)"}},
    {"powi", {"real(y)==0?0:real(y)*powi(x,less(y))"}},
    {"exp", {"r"}},
    {"exp2", {"r*" LN2}},
    {"exp10 pow10", {"r*" LN10}},
    {"expm1", {"exp(x)"}},
    {"log", {"1/x"}},
    {"log2", {"1/(x*" LN2 ")"}},
    {"log10", {"1/(x*" LN10 ")"}},
    {"log1p", {"1/(1+x)"}},

    {"sin", {"cos(x)"}},
    {"cos", {"-sin(x)"}},
    {"tan", {"1+r*r"}},
    {"sinpi", {PI "*cos(" PI "*x)"}},
    {"cospi", {"-" PI "*sin(" PI "*x)"}},
    {"asin", {"1/sqrt((1-x)*(1+x))"}},
    {"acos", {"-1/sqrt((1-x)*(1+x))"}},
    {"atan", {"1/(1+x*x)"}},
    {"atan2", {"y==0?0:1/(y+x*(x/y))", "x==0?0:-1/(x+y*(y/x))"}},
    {"sinh", {"cosh(x)"}},
    {"cosh", {"sinh(x)"}},
    {"tanh", {"1-r*r"}},
    {"asinh", {"1/(fabs(x)>10000000000?fabs(x):sqrt(x*x+1))"}},
    {"acosh", {"1/(sqrt(x-1)*sqrt(x+1))"}},
    {"atanh", {"1/((1-x)*(1+x))"}},

    {"erf", {TWO_OVER_ROOT_PI "*exp(-x*x)"}},
    {"erfc", {"-" TWO_OVER_ROOT_PI "*exp(-x*x)"}},
    {"tgamma", {"r*adcc_digamma(x)"}},
    {"lgamma gamma", {"adcc_digamma(x)"}},
    {"j0", {"-j1(x)"}},
    {"y0", {"-y1(x)"}},
    {"j1", {"x==0?0.5:j0(x)-r/x"}},
    {"y1", {"y0(x)-r/x"}},
    {"jn", {NULL, "0.5*(jn(less(x),y)-jn(more(x),y))"}},
    {"yn", {NULL, "0.5*(yn(less(x),y)-yn(more(x),y))"}},
};
/* clang-format on */

/* With a constant numerator the result gives 1/y without a second division. */
static const struct rule reciprocal = {"", {NULL, "r*r*(-1/x)"}};

static struct {
    struct arena arena;
    const struct names *names;
} lookup;

static void build_lookup(void)
{
    lookup.names = NAMES_INDEX(&lookup.arena, rules);
}

static const struct rule *rule_named(const char *name, size_t length)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char stem[RULE_NAME_BYTES] = "";
    pthread_once(&once, build_lookup);
    return length < sizeof stem ? names_find(lookup.names, memcpy(stem, name, length)) : NULL;
}

static bool skip_prefix(const char **name, const char *prefix)
{
    bool found = strncmp(*name, prefix, strlen(prefix)) == 0;
    *name += found ? strlen(prefix) : 0;
    return found;
}

/* llvm.sin.v4f64, sinf, sinl, sinf128 and __sinf_finite are all sin. */
const struct rule *rule_for_function(LLVMValueRef function)
{
    const char *name = llvm_name(function);
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (!LLVMIsDeclaration(function) || !llvm_is_float(type) || !LLVMCountParams(function) ||
        mark_overrides(function))
        return NULL;
    char stem[RULE_NAME_BYTES];
    if (device_math_stem(function, stem, sizeof stem))
        return rule_named(stem, strlen(stem));
    if (skip_prefix(&name, "llvm."))
        return skip_prefix(&name, "arithmetic.fence.") ? rule_named("arithmetic.fence", 16)
                                                       : rule_named(name, strcspn(name, "."));
    const char *finite = strstr(name, "_finite");
    size_t length = finite && skip_prefix(&name, "__") ? (size_t)(finite - name) : strlen(name);
    if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind)
        return rule_named(name, length);
    if (length > 4 && strncmp(name + length - 4, "f128", 4) == 0)
        return rule_named(name, length - 4);
    char suffix = LLVMGetTypeKind(type) == LLVMFloatTypeKind ? 'f' : 'l';
    return length && name[length - 1] == suffix ? rule_named(name, length - 1) : NULL;
}

const struct rule *rule_for(const struct op *op)
{
    static const char *const names[] = {
        [LLVMFNeg] = "fneg", [LLVMFAdd] = "fadd", [LLVMFSub] = "fsub",
        [LLVMFMul] = "fmul", [LLVMFDiv] = "fdiv", [LLVMFRem] = "frem",
    };
    double numerator;
    if (op->code == LLVMFDiv && ir_real(op->in.at[0], &numerator) && fabs(numerator) >= 1e-3 &&
        fabs(numerator) <= 1e3)
        return &reciprocal;
    if (op->code < COUNT(names) && names[op->code])
        return rule_named(names[op->code], strlen(names[op->code]));
    return op->code == LLVMCall && op->pure && op->target ? rule_for_function(op->target) : NULL;
}

/* Whether adding the value leaves no fraction, whichever sign it has. */
static bool is_rounder(const struct value *value)
{
    const struct op *op = value->def;
    LLVMTypeKind kind = LLVMGetTypeKind(llvm_scalar_type(value->type));
    double unit = kind == LLVMDoubleTypeKind  ? 0x1p52
                  : kind == LLVMFloatTypeKind ? 0x1p23
                                              : 0x1p63,
           number;
    if (op && ir_calls(op, "llvm.copysign."))
        return is_rounder(op->in.at[0]);
    if (op && op->code == LLVMSelect)
        return is_rounder(op->in.at[1]) && is_rounder(op->in.at[2]);
    return ir_real(value, &number) && (fabs(number) == unit || fabs(number) == 1.5 * unit);
}

static bool cancel(const struct value *x, const struct value *y, bool subtracts)
{
    double first, second;
    return ir_real(x, &first) && ir_real(y, &second) ? first == (subtracts ? second : -second)
                                                     : x == y && subtracts;
}

bool rule_rounds(const struct op *op)
{
    if ((op->code != LLVMFAdd && op->code != LLVMFSub) || !is_rounder(op->in.at[1]))
        return false;
    const struct op *sum = op->in.at[0]->def;
    while (sum && ir_calls(sum, "llvm.arithmetic.fence."))
        sum = sum->in.at[0]->def;
    if (!sum ||
        (sum->code != LLVMFAdd && !ir_calls(sum, "llvm.fmuladd.") && !ir_calls(sum, "llvm.fma.")))
        return false;
    return cancel(LAST(sum->in), op->in.at[1], op->code == LLVMFSub) ||
           (sum->code == LLVMFAdd && cancel(sum->in.at[0], op->in.at[1], op->code == LLVMFSub));
}
