// An unrolled kernel reads the rows of a buffer again and again, and the buffer is then refilled.
// The rows have gaps between them, and those of the triangle grow from one reading to the next.
#include "both_modes.h"

enum { ROWS = 20, STRIDE = 37, N = 10 };

#define FOUR(k) (a[k] * a[(k) + 1] * w + a[(k) + 1] * a[(k) + 2] + a[(k) + 2] * a[(k) + 3] * w)

static volatile int rows = ROWS, stride = STRIDE, rounds = 3;

static double sweep(const double *buffer, const double *x, long n, long step, long times)
{
    double sum = 0;
    for (long j = 0; j < times; j++)
        for (long i = 0; i < n; i++)
            for (long k = 0; k <= (i + j) % times; k++) {
                const double *a = buffer + i * step + 12 * k, w = x[j];
                sum += FOUR(0) + FOUR(4) + FOUR(8);
            }
    return sum;
}

static double refilled(double *x)
{
    long n = rows, step = stride, times = rounds;
    double *buffer = malloc(n * step * sizeof *buffer), sum = 0;
    for (long round = 0; round < times; round++) {
        for (long i = 0; i < n * step; i++)
            buffer[i] = sin(x[i % N] * (double)(i % 7) + sum / 100);
        sum += sweep(buffer, x, n, step, times);
    }
    free(buffer);
    return sum;
}

int main(void)
{
    double x[N];
    check_fill(x, N, -1, 1, 9);
    CHECK_BOTH_MODES(refilled, x, N);
    return 0;
}
