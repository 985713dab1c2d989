// modf: the fraction carries the derivative, and the whole part, stored over an active value, has
// none.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

static double fractions(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) {
        double whole = x[i] * x[i];
        sum += whole;
        double fraction = modf(x[i], &whole);
        sum += fraction * fraction + whole * x[i];
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return fractions(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -6, 6, 63);
    __enzyme_autodiff((void *)fractions, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
