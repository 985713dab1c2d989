// The vectoriser makes such vectors from a sum in long double.
// LEVELS: O2 O3
#include "both_modes.h"

typedef long double lanes __attribute__((vector_size(64)));

static volatile int rounds = 3;

static double squares(double *x)
{
    lanes sum = {0};
    for (int i = 0; i < rounds; i++) {
        lanes next = {x[i], x[i + 1], x[i + 2], x[i + 3]};
        sum += next * next;
    }
    return (double)(sum[0] * sum[1] + sum[2] * sum[3]);
}

int main(void)
{
    double x[6];
    check_fill(x, 6, 0.5, 1.5, 1);
    CHECK_BOTH_MODES(squares, x, 6);
    return 0;
}
