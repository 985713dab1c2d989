// Extremes of long arrays, with the winner in every place, and in rising data.
// FLAGS: -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 301 };

static double extremes(const double *x, int n)
{
    double top = x[0];
    int nearest = 0;
    for (int i = 1; i < n; i++)
        top = fmax(top, x[i]);
    double gap = 1e30;
    for (int i = 0; i < n; i++)
        if (fabs(x[i] - 5) < gap) {
            gap = fabs(x[i] - 5);
            nearest = i;
        }
    return top * top + 3 * x[nearest];
}

static volatile int count = N;

static void expect_winner(const double *x, int winner)
{
    double dx[N] = {0};
    __enzyme_autodiff((void *)extremes, enzyme_dup, x, dx, enzyme_const, count);
    for (int i = 0; i < N; i++)
        check_close("gradient", dx[i], i == winner ? 2 * x[i] + 3 : 0, 1e-12);
}

int main(void)
{
    double x[N];
    for (int winner = 0; winner < N; winner++) {
        check_fill(x, N, -1, 1, winner);
        x[winner] = 2;
        expect_winner(x, winner);
    }
    for (int i = 0; i < N; i++)
        x[i] = 0.01 * i;
    expect_winner(x, N - 1);
    return 0;
}
