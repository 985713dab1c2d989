// A function that returns fresh memory: the forward half gives {tape, pointer, shadow}, and the
// shadow is seeded.
#include "check.h"

typedef struct {
    void *tape;
    double *value, *shadow;
} Taped;
Taped __enzyme_augmentfwd(void *, ...);
void __enzyme_reverse(void *, ...);

enum { N = 5 };
static volatile int count = N;

static double *cubes(const double *x, int n)
{
    double *y = malloc(n * sizeof *y);
    for (int i = 0; i < n; i++)
        y[i] = x[i] * x[i] * x[i];
    return y;
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 5);
    Taped forward = __enzyme_augmentfwd((void *)cubes, enzyme_dup, x, dx, enzyme_const, count);
    for (int i = 0; i < N; i++) {
        check_close("value", forward.value[i], pow(x[i], 3), 1e-12);
        check_close("a fresh shadow", forward.shadow[i], 0, 0);
        forward.shadow[i] = i + 1;
    }
    __enzyme_reverse((void *)cubes, enzyme_dup, x, dx, enzyme_const, count, forward.tape);
    for (int i = 0; i < N; i++)
        check_close("dx", dx[i], (i + 1) * 3 * x[i] * x[i], 1e-12);
    return 0;
}
