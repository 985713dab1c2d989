// Strict floating point, in which every operation is a constrained intrinsic.
// FLAGS: -ffp-model=strict
// LEVELS: O0 O2
#include "cases.h"

CASE(arithmetic)
{
    double sum = (double)(long double)x[0] * count + (unsigned)count;
    for (int i = 1; i < count; i++)
        sum = x[i] < 1 ? sum / x[i] - x[0] : sum * x[i - 1] + (int)(3 * x[i]);
    return sum;
}

CASE(functions)
{
    return sqrt(x[0]) * pow(x[1], x[2]) + fma(x[3], x[4], sin(x[5])) + fmod(5 * x[6], x[7]) +
           fmax(x[8], x[9]) * floor(4 * x[10]) + ldexp(x[11], count / 8) * lround(9 * x[12]) +
           __builtin_powi(x[13], count / 4);
}
