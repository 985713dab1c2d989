// A gradient that is called once for each sample, on arrays that are apart and on ones that are
// not.
// FLAGS: -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { POINTS = 50, MOST = 203 };

static double stretch(const double *a, const double *b, const double *stiffness, double rest)
{
    double x = a[0] - b[0], y = a[1] - b[1], length = sqrt(x * x + y * y + 0.1);
    return *stiffness * (length - rest) * (length - rest) / (1 + length * length);
}

static double stiffness = 1.3, d_stiffness;
static int ends[MOST][2];

__attribute__((noinline)) static void all_springs(const double *x, double *dx, int n)
{
    for (int i = 0; i < n; i++)
        __enzyme_autodiff((void *)stretch, enzyme_dup, x + ends[i][0], dx + ends[i][0], enzyme_dup,
                          x + ends[i][1], dx + ends[i][1], enzyme_dup, &stiffness, &d_stiffness,
                          enzyme_const, 0.01 * i);
}

static int count;
static double primal(double *x)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += stretch(x + ends[i][0], x + ends[i][1], x + 2 * POINTS, 0.01 * i);
    return sum;
}

// Each call adds into the point that the next one starts from.
__attribute__((noinline)) static void descend(const double *x, double *next, const double *anchor,
                                              int n)
{
    for (int i = 0; i < n; i++)
        __enzyme_autodiff((void *)stretch, enzyme_dup, x + 2 * i, next + 2 * i, enzyme_const,
                          anchor, enzyme_const, &stiffness, enzyme_const, 0.3);
}

static void check_chain(void)
{
    double together[2 * MOST + 2], singly[2 * MOST + 2], anchor[] = {0.2, -0.4};
    check_fill(together, 2 * MOST + 2, -1, 1, 3);
    memcpy(singly, together, sizeof singly);
    descend(together, together + 2, anchor, MOST);
    for (volatile int i = 0; i < MOST; i++)
        descend(singly + 2 * i, singly + 2 * i + 2, anchor, 1);
    for (int i = 0; i < 2 * MOST + 2; i++)
        check_close("chain", together[i], singly[i], 1e-9);
}

int main(void)
{
    static const int counts[] = {0, 1, 7, 64, 65, 128, MOST};
    for (int i = 0; i < MOST; i++) {
        ends[i][0] = 2 * (i * 7 % POINTS);
        ends[i][1] = 2 * (i / 3 % POINTS);
    }
    for (size_t k = 0; k < sizeof counts / sizeof *counts; k++) {
        double x[2 * POINTS + 1], dx[2 * POINTS + 1] = {0};
        check_fill(x, 2 * POINTS, -1, 1, 1);
        x[2 * POINTS] = stiffness;
        d_stiffness = 0;
        all_springs(x, dx, count = counts[k]);
        dx[2 * POINTS] = d_stiffness;
        check_gradient(primal, x, dx, 2 * POINTS + 1);
    }
    check_chain();
    return 0;
}
