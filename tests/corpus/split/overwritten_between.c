// The caller overwrites every input between the halves, an index array included: only the tape
// remembers them.
#include "check.h"

void *__enzyme_augmentfwd(void *, ...);
void __enzyme_reverse(void *, ...);

enum { N = 7 };
static volatile int count = N;
static const int order[N] = {3, 0, 6, 6, 1, 4, 2};

static void gather(const double *x, const int *index, double *out, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * exp(x[index[i]]);
    *out = sum * sum;
}

static double primal(double *x)
{
    double out;
    gather(x, order, &out, N);
    return out;
}

int main(void)
{
    double x[N], work[N], dx[N] = {0}, out, dout = 0;
    int index[N];
    check_fill(x, N, -0.5, 1, 2);
    memcpy(work, x, sizeof x);
    memcpy(index, order, sizeof order);
    void *tape = __enzyme_augmentfwd((void *)gather, enzyme_dup, work, dx, enzyme_const, index,
                                     enzyme_dup, &out, &dout, enzyme_const, count);
    check_fill(work, N, 5, 9, 3);
    memset(index, 0, sizeof index);
    out = -1;
    dout = 1;
    __enzyme_reverse((void *)gather, enzyme_dup, work, dx, enzyme_const, index, enzyme_dup, &out,
                     &dout, enzyme_const, count, tape);
    check_gradient(primal, x, dx, N);
    return 0;
}
