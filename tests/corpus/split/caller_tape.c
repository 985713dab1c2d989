// The tape's fixed part lives in a buffer of the caller's, and nothing is written past the size
// promised.
#include "check.h"

void __enzyme_augmentfwd(void *, ...);
void __enzyme_reverse(void *, ...);
extern int enzyme_allocated, enzyme_tape;

enum { N = 200, BYTES = 512, GUARD = 64 };
static volatile int count = N;

static void chain(double *x, int n)
{
    for (int i = 1; i < n; i++)
        x[i] = x[i - 1] + 0.1 * sin(x[i] * x[i - 1]);
}

static double primal(double *x)
{
    chain(x, N);
    return x[N - 1];
}

int main(void)
{
    _Alignas(64) unsigned char tape[BYTES + GUARD];
    double x[N], work[N], dx[N] = {0};
    memset(tape, 0x5a, sizeof tape);
    check_fill(x, N, -0.5, 0.5, 4);
    memcpy(work, x, sizeof x);
    __enzyme_augmentfwd((void *)chain, enzyme_allocated, BYTES, enzyme_tape, tape, enzyme_dup, work,
                        dx, enzyme_const, count);
    dx[N - 1] = 1;
    __enzyme_reverse((void *)chain, enzyme_allocated, BYTES, enzyme_tape, tape, enzyme_dup, work,
                     dx, enzyme_const, count);
    for (int i = BYTES; i < BYTES + GUARD; i++)
        check_close("guard byte", tape[i], 0x5a, 0);
    check_gradient(primal, x, dx, N);
    return 0;
}
