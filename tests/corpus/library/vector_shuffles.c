// LLVM's intrinsics that rearrange vectors or have two results, called by their own names.
#include "cases.h"

typedef double two __attribute__((vector_size(16)));
typedef float four __attribute__((vector_size(16)));

four reverse(four) __asm__("llvm.vector.reverse.v4f32");
four splice_left(four, four, int) __asm__("llvm.vector.splice.left.v4f32");
four splice_right(four, four, int) __asm__("llvm.vector.splice.right.v4f32");
double ordered_sum(double, two) __asm__("llvm.vector.reduce.fadd.v2f64");
float ordered_product(float, four) __asm__("llvm.vector.reduce.fmul.v4f32");

static four floats(const double *x)
{
    return (four){(float)x[0], (float)x[1], (float)x[2], (float)x[3]};
}

static double weigh_four(four v)
{
    return weigh((double[]){v[0], v[1], v[2], v[3]}, 4);
}

FLOAT_CASE(rearranged)
{
    return weigh_four(reverse(floats(x))) + weigh_four(splice_left(floats(x), floats(x + 4), 1)) +
           weigh_four(splice_right(floats(x + 8), floats(x + 12), 1));
}

FLOAT_CASE(reduced_in_order)
{
    return ordered_sum(x[0], (two){x[1], x[2]}) * ordered_product((float)x[3], floats(x + 4));
}

CASE(two_results)
{
    double sine, cosine, whole;
    int exponent;
    __builtin_sincos(x[0], &sine, &cosine);
    double fraction = __builtin_modf(5 * x[1], &whole);
    double mantissa = __builtin_frexp(9 * x[2], &exponent);
    return sine + 2 * cosine + fraction * whole + mantissa * exponent;
}
