// The same bytes of a tagged union hold a double, an integer or a pointer, by a run-time tag.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

typedef struct {
    enum { REAL, WHOLE, REFERENCE } kind;
    union {
        double real;
        long whole;
        const double *reference;
    };
} Value;

__attribute__((noinline)) static double as_real(const Value *v)
{
    return v->kind == REAL ? v->real : v->kind == WHOLE ? (double)v->whole : *v->reference;
}

static double evaluated(const double *x, int n)
{
    Value values[N];
    for (int i = 0; i < n; i++) {
        if (i % 3 == 0)
            values[i] = (Value){REAL, .real = x[i] * x[i + 1]};
        else if (i % 3 == 1)
            values[i] = (Value){WHOLE, .whole = i};
        else
            values[i] = (Value){REFERENCE, .reference = &x[i]};
    }
    double sum = 0;
    for (int i = 1; i < n; i++)
        sum += as_real(&values[i - 1]) * as_real(&values[i]);
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return evaluated(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 66);
    __enzyme_autodiff((void *)evaluated, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
