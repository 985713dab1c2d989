// The forward half returns {tape, value}; the reverse half takes a seed, then the tape, and returns
// the adjoints.
#include "check.h"

typedef struct {
    void *tape;
    double value;
} Taped;
typedef struct {
    double da, db;
} Adjoints;
Taped __enzyme_augmentfwd(void *, ...);
Adjoints __enzyme_reverse(void *, ...);

static volatile int count = 5;

static double scaled_power(double a, double b, int n)
{
    double product = b;
    for (int i = 0; i < n; i++)
        product *= a;
    return sin(product);
}

int main(void)
{
    double a = 1.1, b = 0.7, seed = -2.5, inner = b * pow(a, 5);
    Taped forward = __enzyme_augmentfwd((void *)scaled_power, a, b, count);
    check_close("value", forward.value, sin(inner), 1e-12);
    Adjoints got = __enzyme_reverse((void *)scaled_power, a, b, count, seed, forward.tape);
    check_close("da", got.da, seed * cos(inner) * 5 * inner / a, 1e-12);
    check_close("db", got.db, seed * cos(inner) * inner / b, 1e-12);
    return 0;
}
