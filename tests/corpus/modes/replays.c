// __enzyme_fwdsplit through recursion, a loop of unknown length, a global and zeroed heap memory:
// one tape read twice, a tape that is reversed instead, lanes, and the halves of a record.
#include "check.h"

typedef struct {
    void *tape;
    double value;
} Recorded;
typedef struct {
    double first, second;
} Pair;
Recorded __enzyme_augmentfwd(void *, ...);
Pair __enzyme_fwdsplit(void *, ...);
double __enzyme_reverse(void *, ...);
void *__enzyme_virtualreverse(void *);
extern int enzyme_nofree;

enum { N = 700 };
static volatile int count = N;
static double last;

static double fold(const double *x, int n)
{
    return n == 1 ? x[0] : sin(fold(x, n / 2)) + 0.5 * fold(x + n / 2, n - n / 2);
}

static double settle(double rate, const double *x, int n)
{
    double *bins = calloc(3, sizeof *bins), level = fold(x, n);
    last = 0;
    for (int i = 0; i < n; i++)
        bins[i % 3] += x[i] * x[i] / n;
    for (double left = 1; left > 0.01; left *= rate)
        last += left * (level = cos(level));
    level = last * bins[0] + bins[2];
    free(bins);
    return level;
}

static double slope(double drate, const double *x, const double *dx)
{
    double ahead[N], behind[N], h = 1e-6;
    for (int i = 0; i < N; i++) {
        ahead[i] = x[i] + h * dx[i];
        behind[i] = x[i] - h * dx[i];
    }
    return (settle(0.7 + h * drate, ahead, N) - settle(0.7 - h * drate, behind, N)) / (2 * h);
}

static double cube(double x)
{
    return x * x * x;
}

int main(void)
{
    double x[N], work[N], dx[N], other[N], zero[N] = {0};
    check_fill(x, N, 0.5, 1.5, 1);
    memcpy(work, x, sizeof x);
    Recorded run = __enzyme_augmentfwd((void *)settle, enzyme_dup, 0.7, 0.0, work, dx, count);
    check_fill(work, N, 5, 9, 2);
    for (int again = 0; again < 2; again++) {
        check_fill(dx, N, -1, 1, 3 + again);
        Pair got = __enzyme_fwdsplit((void *)settle, enzyme_nofree, enzyme_primal_return, 0.7, 2.0,
                                     work, dx, count, run.tape);
        check_close("value", got.first, run.value, 0);
        check_close("tangent", got.second, slope(2, x, dx), 1e-6);
    }
    __enzyme_fwdsplit((void *)settle, enzyme_primal_return, 0.7, 2.0, work, dx, count, run.tape);

    run = __enzyme_augmentfwd((void *)settle, 0.7, x, dx, count);
    check_close("reversed", __enzyme_reverse((void *)settle, 0.7, x, dx, count, 1.0, run.tape),
                slope(1, x, zero), 1e-6);

    run = __enzyme_augmentfwd((void *)settle, enzyme_width, 2, 0.7, x, dx, other, count);
    check_fill(dx, N, -1, 1, 5);
    check_fill(other, N, -1, 1, 6);
    Pair lanes = __enzyme_fwdsplit((void *)settle, enzyme_width, 2, 0.7, 1.0, -1.0, x, dx, other,
                                   count, run.tape);
    check_close("first lane", lanes.first, slope(1, x, dx), 1e-6);
    check_close("second lane", lanes.second, slope(-1, x, other), 1e-6);

    const struct {
        Recorded (*augmented)(double);
        double (*reverse)(double, double, void *);
    } *record = __enzyme_virtualreverse((void *)cube);
    run = record->augmented(2);
    check_close("a record's value", run.value, 8, 0);
    check_close("a record's adjoint", record->reverse(2, 0.5, run.tape), 6, 0);
    return 0;
}
