// A switch with shared labels, a fall-through and a default, run as a small interpreter.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 15 };

static double interpret(const double *x, int n)
{
    double a = 1, b = 0.5;
    for (int i = 0; i < n; i++) {
        switch (i * 5 % 7) {
        case 0:
            a += x[i] * b;
            break;
        case 1:
        case 4:
            b = sin(b * x[i]) + 0.1 * a;
            /* falls through */
        case 2:
            a *= x[i];
            break;
        case 5:
            continue;
        default:
            b -= x[i] / (1 + a * a);
        }
        a += 0.1 * b;
    }
    return a * b;
}

static volatile int count = N;
static double primal(double *x)
{
    return interpret(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 60);
    __enzyme_autodiff((void *)interpret, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
