// Floats become integers in the same order, as for a radix sort, by flipping the bits of the
// negative ones; and are turned back.
#include "both_modes.h"

enum { N = 3 };
static volatile int count = N;

static double through_keys(double *x)
{
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t keys[N];
    for (int i = 0; i < count; i++) {
        double square = x[i] * fabs(x[i]);
        memcpy(&keys[i], &square, sizeof square);
        keys[i] ^= keys[i] & sign ? UINT64_MAX : sign;
    }
    double sum = 0, number;
    for (int i = 0; i < count; i++) {
        keys[i] ^= keys[i] & sign ? sign : UINT64_MAX;
        memcpy(&number, &keys[i], sizeof number);
        sum += sin(number);
    }
    return sum;
}

int main(void)
{
    double x[N] = {0.7, -1.3, -0.02};
    CHECK_BOTH_MODES(through_keys, x, N);
    return 0;
}
