// Members that are declared as integers hold addresses and the bits of floats.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

struct node {
    uintptr_t parent_and_colour;
    uint64_t double_bits;
    uint32_t float_bits;
};

static double climb(const double *x, int n)
{
    struct node *nodes = malloc(n * sizeof *nodes);
    for (int i = 0; i < n; i++) {
        union {
            double real;
            uint64_t bits;
        } wide = {x[i] * x[0]};
        union {
            float real;
            uint32_t bits;
        } narrow = {(float)x[i]};
        nodes[i].parent_and_colour = (i ? (uintptr_t)&nodes[(i - 1) / 2] : 0) | (i & 1);
        nodes[i].double_bits = wide.bits;
        nodes[i].float_bits = narrow.bits;
    }
    double sum = 0;
    for (int i = 0; i < n; i++)
        for (struct node *p = &nodes[i]; p; p = (struct node *)(p->parent_and_colour & ~1UL)) {
            uint64_t wide_bits = p->double_bits;
            uint32_t narrow_bits = p->float_bits;
            double wide;
            float narrow;
            memcpy(&wide, &wide_bits, sizeof wide);
            memcpy(&narrow, &narrow_bits, sizeof narrow);
            sum += sin(wide) * narrow;
        }
    free(nodes);
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return climb(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 3);
    __enzyme_autodiff((void *)climb, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient_within(primal, x, dx, N, 1e-2, 1e-4);
    return 0;
}
