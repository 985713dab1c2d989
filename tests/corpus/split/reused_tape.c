// With enzyme_nofree the tape outlives the reverse half, so one forward run yields every row of a
// Jacobian.
#include "check.h"

void *__enzyme_augmentfwd(void *, ...);
void __enzyme_reverse(void *, ...);
extern int enzyme_nofree;

enum { N = 4 };
static volatile int count = N;

static void running_product(double *x, int n)
{
    for (int i = 1; i < n; i++)
        x[i] *= x[i - 1];
}

int main(void)
{
    double x[N], y[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 6);
    memcpy(y, x, sizeof x);
    void *tape =
        __enzyme_augmentfwd((void *)running_product, enzyme_dup, y, dx, enzyme_const, count);
    for (int row = 0; row < N; row++) {
        memset(dx, 0, sizeof dx);
        dx[row] = 1;
        __enzyme_reverse((void *)running_product, enzyme_nofree, enzyme_dup, y, dx, enzyme_const,
                         count, tape);
        for (int column = 0; column < N; column++)
            check_close("entry", dx[column], column <= row ? y[row] / x[column] : 0, 1e-12);
    }
    return 0;
}
