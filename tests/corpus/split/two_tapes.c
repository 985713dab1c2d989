// Two tapes of different lengths are alive at once, and are reversed first oldest first, then
// newest first.
#include "check.h"

void *__enzyme_augmentfwd(void *, ...);
void __enzyme_reverse(void *, ...);

static volatile int rounds[2] = {5, 11};

static void iterate(double *x, int n)
{
    for (int i = 0; i < n; i++)
        *x = sin(*x) + 0.1 * *x * *x;
}

static double slope(double x, int n)
{
    double product = 1;
    for (int i = 0; i < n; i++) {
        product *= cos(x) + 0.2 * x;
        iterate(&x, 1);
    }
    return product;
}

int main(void)
{
    const double start[2] = {0.4, 0.25};
    for (int first = 0; first < 2; first++) {
        double x[2] = {start[0], start[1]}, dx[2] = {0, 0};
        void *tape[2];
        for (int k = 0; k < 2; k++)
            tape[k] = __enzyme_augmentfwd((void *)iterate, enzyme_dup, &x[k], &dx[k], enzyme_const,
                                          rounds[k]);
        for (int turn = 0; turn < 2; turn++) {
            int k = first ^ turn;
            dx[k] = 1;
            __enzyme_reverse((void *)iterate, enzyme_dup, &x[k], &dx[k], enzyme_const, rounds[k],
                             tape[k]);
            check_close("slope", dx[k], slope(start[k], rounds[k]), 1e-10);
        }
    }
    return 0;
}
