// One long function copies the caller's data, constant data and temporaries, whose blocks are
// aligned by hand with their start kept just before them.
#include "check.h"

void __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);

enum { N = 12 };

static double *aligned_new(int n)
{
    void *start = malloc(n * sizeof(double) + 32);
    void **block = (void **)(((uintptr_t)start & ~(uintptr_t)31) + 32);
    block[-1] = start;
    return (double *)block;
}

static void aligned_delete(double *block)
{
    free(((void **)block)[-1]);
}

struct view {
    double *data;
    long stride;
};

/* It is recursive so that it is never inlined. */
static void gather(const struct view *to, const struct view *from, long first, long count)
{
    if (count == 1) {
        memcpy(to->data + first * to->stride, from->data + first * from->stride, sizeof(double));
        return;
    }
    gather(to, from, first + count / 2, count - count / 2);
    gather(to, from, first, count / 2);
    __asm__ volatile("");
}

static double energy(double *x, double *weights, int n)
{
    double *a = aligned_new(n), *b = aligned_new(n), *c = aligned_new(n), sum = 0;
    gather(&(struct view){a, 1}, &(struct view){x, 1}, 0, n);
    gather(&(struct view){b + n - 1, -1}, &(struct view){weights, 1}, 0, n);
    for (int i = 0; i < n; i++)
        a[i] *= sin(a[i] * b[i]);
    gather(&(struct view){c, 1}, &(struct view){a + n - 1, -1}, 0, n);
    for (int i = 0; i < n; i++)
        sum += c[i] * a[i] * b[i];
    aligned_delete(a);
    aligned_delete(b);
    aligned_delete(c);
    return sum;
}

static double weights[N];
static volatile int count = N;

static double primal(double *x)
{
    return energy(x, weights, count);
}

int main(void)
{
    double x[N], reverse[N] = {0}, forward[N];
    check_fill(x, N, -1, 1, 3);
    check_fill(weights, N, 1, 2, 4);
    __enzyme_autodiff(energy, enzyme_dup, x, reverse, enzyme_const, weights, count);
    check_gradient(primal, x, reverse, N);
    for (int i = 0; i < N; i++) {
        double unit[N] = {0};
        unit[i] = 1;
        forward[i] = __enzyme_fwddiff(energy, enzyme_dup, x, unit, enzyme_const, weights, count);
    }
    check_gradient(primal, x, forward, N);
    return 0;
}
