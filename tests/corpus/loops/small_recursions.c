// Recursions on a size that falls by one, by one and two, and by half, from every small size.
// FLAGS: -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
#include "check.h"

void __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);

enum { N = 49 };

static double permanent(const double *a, int n, double *work)
{
    if (n <= 1)
        return a[0];
    double total = 0;
    for (int column = 0; column < n; column++) {
        for (int i = 0; i < n - 1; i++)
            for (int j = 0; j < n - 1; j++)
                work[i * (n - 1) + j] = a[(i + 1) * n + j + (j >= column)];
        total += a[column] * permanent(work, n - 1, work + (n - 1) * (n - 1));
    }
    return total;
}

static double continuant(const double *x, long n)
{
    return n < 2 ? x[n] : x[n] * continuant(x, n - 1) + sin(continuant(x + 1, n - 2));
}

static double pairwise(double *x, unsigned n)
{
    if (n < 2)
        return n ? (x[0] *= 0.9) : 1;
    double left = pairwise(x, n / 2);
    return left * cos(pairwise(x + n / 2, n - n / 2)) + x[0];
}

static double all(double *x, int n)
{
    double work[2 * N], sum = permanent(x, n % 8, work) + continuant(x, n);
    return sum + pairwise(x, 3 * n);
}

static volatile int size;
static double primal(double *x)
{
    return all(x, size);
}

int main(void)
{
    for (size = 0; size < 13; size++) {
        double x[N], copy[N], dx[N] = {0}, along[N], slope = 0;
        check_fill(x, N, -1, 1, size);
        memcpy(copy, x, sizeof x);
        __enzyme_autodiff((void *)all, enzyme_dup, copy, dx, enzyme_const, size);
        check_gradient(primal, x, dx, N);
        check_fill(along, N, -1, 1, 99);
        for (int i = 0; i < N; i++)
            slope += dx[i] * along[i];
        check_close("slope",
                    __enzyme_fwddiff((void *)all, enzyme_dup, x, along, enzyme_const, size), slope,
                    1e-9);
    }
    return 0;
}
