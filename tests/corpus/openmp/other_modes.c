// Vector mode, and two split tapes of which the first is reversed twice, on other thread counts.
// FLAGS: -fopenmp
#include "threads.h"

extern int enzyme_nofree;
void *__enzyme_augmentfwd(void *, ...);
void __enzyme_reverse(void *, ...);
void __enzyme_fwddiff_lanes(void *, ...);

static void smooth(const double *x, double *y)
{
    int n = count;
    double *between = malloc(n * sizeof *between), scale = x[1] * x[2], sum = 0;
#pragma omp parallel firstprivate(scale)
    {
#pragma omp for reduction(+ : sum)
        for (int i = 0; i < n; i++)
            sum += between[i] = x[i] * x[(i + 1) % n] * scale;
#pragma omp for schedule(dynamic, 5)
        for (int i = 0; i < n; i++)
            y[i] = between[i] * between[n - 1 - i] * x[0] / sum;
    }
    free(between);
}

static double seeds[2][N];

static double weighed(double *x)
{
    double y[N], sum = 0;
    smooth(x, y);
    for (int i = 0; i < N; i++)
        sum += y[i] * seeds[0][i];
    return sum;
}

static void check_same(const char *what, const double *got, const double *want, double times)
{
    for (int i = 0; i < N; i++)
        check_close(what, got[i], times * want[i], 1e-10);
}

int main(void)
{
    double x[N], y[N], want[N] = {0}, dx[2][N] = {{0}}, dy[2][N];
    check_fill(x, N, 0.2, 1, 1);
    check_fill(seeds[0], N, -1, 1, 2);
    for (int i = 0; i < N; i++)
        seeds[1][i] = 3 * seeds[0][i];
    omp_set_num_threads(1);
    __enzyme_autodiff((void *)weighed, x, want);
    check_gradient(weighed, x, want, N);

    omp_set_num_threads(3);
    memcpy(dy, seeds, sizeof dy);
    __enzyme_autodiff((void *)smooth, enzyme_width, 2, x, dx[0], dx[1], y, dy[0], dy[1]);
    check_same("first lane", dx[0], want, 1);
    check_same("second lane", dx[1], want, 3);

    __enzyme_fwddiff_lanes((void *)smooth, enzyme_width, 2, x, dx[0], dx[1], y, dy[0], dy[1]);
    double forwards = 0, backwards = 0;
    for (int i = 0; i < N; i++) {
        forwards += dy[1][i] * seeds[0][i];
        backwards += 3 * want[i] * want[i];
    }
    check_close("tangent", forwards, backwards, 1e-10);

    void *tapes[2];
    for (int i = 0; i < 2; i++) {
        omp_set_num_threads(4 - 2 * i);
        tapes[i] = __enzyme_augmentfwd((void *)smooth, x, dx[0], y, dy[0]);
    }
    omp_set_num_threads(1);
    memset(dx, 0, sizeof dx);
    memcpy(dy, seeds, sizeof dy);
    __enzyme_reverse((void *)smooth, enzyme_nofree, x, dx[0], y, dy[0], tapes[0]);
    for (int i = 0; i < 2; i++) {
        memcpy(dy, seeds, sizeof dy);
        __enzyme_reverse((void *)smooth, x, dx[0], y, dy[0], tapes[i]);
    }
    check_same("split", dx[0], want, 3);
    return 0;
}
