// An in-place softmax: each row's maximum starts from an element that is overwritten afterwards.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 12 };

static double softmax_loss(double *x, int n)
{
    int width = n / 4;
    double loss = 0;
    for (double *row = x; row < x + n; row += width) {
        double high = row[0], sum = 0;
        for (int i = 1; i < width; i++)
            high = row[i] > high ? row[i] : high;
        for (int i = 0; i < width; i++) {
            row[i] = exp(row[i] - high);
            sum += row[i];
        }
        loss += high * high - log(row[1] / sum);
    }
    return loss;
}

static volatile int count = N;
static double primal(double *x)
{
    return softmax_loss(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, -2, 2, 47);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)softmax_loss, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
