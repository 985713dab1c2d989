// An array of structs holding an int, a float, a double and a pointer, copied whole by memcpy.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

typedef struct {
    int power;
    float weight;
    double value;
    const double *partner;
} Item;

__attribute__((noinline)) static void copy_items(Item *to, const Item *from, int n)
{
    memcpy(to, from, n * sizeof *to);
}

static double copied(const double *x, int n)
{
    Item first[N], second[N];
    for (int i = 0; i < n; i++)
        first[i] = (Item){i % 3 + 1, (float)x[i], sin(x[i]), &x[(i + 1) % n]};
    copy_items(second, first, n);
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += second[i].power * second[i].weight + second[i].value * *second[i].partner;
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return copied(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 74);
    __enzyme_autodiff((void *)copied, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient_within(primal, x, dx, N, 1e-2, 1e-3);
    return 0;
}
