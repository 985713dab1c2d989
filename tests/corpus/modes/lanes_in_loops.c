// Vector mode through fused loops, and nests that read a copy of the caller's shadows. Every shadow
// ends where its page does, and what a function skips must keep its bits.
#define _DEFAULT_SOURCE
#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

void __enzyme_autodiff(void *, ...), __enzyme_fwddiff(void *, ...);
extern int enzyme_dupv;

enum { N = 21, LANES = 4 };
typedef void map(const double *x, double *y, int n);
static int neighbours[N * N];

static void triangle(const double *x, double *y, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++)
            sum += x[i] * x[j] * (i + 1 < n - j ? x[n - j] : 0.5);
    y[0] = sum;
}

static void evens(const double *x, double *y, int n)
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j += 2)
            sum += sin(i + x[j]) / n;
        y[i] = sum;
    }
}

static void gathered(const double *x, double *y, int n)
{
    for (int i = 0, next = 0; i < n; i++) {
        double product = 1;
        for (int j = 0; j < 4 + i % 5; j++)
            product *= x[neighbours[next++]];
        y[i] = product;
    }
}

static void scratch(const double *x, double *y, int n)
{
    double *work = malloc(n * sizeof *work), sum = 0;
    for (int i = 0; i < n; i++) {
        memcpy(work, x, n * sizeof *work);
        for (int j = 1; j < n; j++)
            work[j] = sin(work[j] * work[j - 1] + i);
        sum += work[n - 1] * x[i];
    }
    free(work);
    y[0] = sum;
}

static map *current;
static int in_place;
static double weights[N];

static double weighed(double *x)
{
    double own[N] = {0}, *y = in_place ? x : own, sum = 0;
    current(x, y, N);
    for (int i = 0; i < N; i++)
        sum += weights[i] * y[i];
    return sum;
}

// A page for each lane, each followed by one that cannot be touched.
static double *new_shadows(long stride)
{
    char *pages = mmap(NULL, LANES * stride, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    for (int lane = 0; lane < LANES; lane++)
        mprotect(pages + lane * stride + stride / 2, stride / 2, PROT_NONE);
    return (double *)(pages + stride / 2) - N;
}

typedef void request(double *x, double *dx, double *y, double *dy, long stride, int n);

static void check(map *f, request *forward, request *reverse)
{
    long stride = 2 * sysconf(_SC_PAGESIZE), step = stride / (long)sizeof(double);
    double start[N], x[N], own[N], gradients[LANES][N], direction[N];
    double *dx = new_shadows(stride), *dy = in_place ? dx : new_shadows(stride);
    double *y = in_place ? x : own;
    current = f;
    check_fill(start, N, 0.5, 1, 1);
    for (int lane = 0; lane < LANES; lane++) {
        for (int i = 0; i < N; i++)
            dx[lane * step + i] = -0.0;
        check_fill(dy + lane * step, N, -1, 1, lane);
    }
    reverse(memcpy(x, start, sizeof x), dx, y, dy, stride, N);
    for (int lane = 0; lane < LANES; lane++) {
        check_fill(weights, N, -1, 1, lane);
        memcpy(gradients[lane], dx + lane * step, sizeof *gradients);
        check_gradient(weighed, start, gradients[lane], N);
        if (f == evens && !in_place)
            check_close("a skipped sign", !signbit(*(volatile double *)&dx[lane * step + 1]), 0, 0);
        memset(dy + lane * step, 0, sizeof x);
        check_fill(dx + lane * step, N, -1, 1, LANES + lane);
    }
    forward(memcpy(x, start, sizeof x), dx, y, dy, stride, N);
    for (int lane = 0; lane < LANES; lane++) {
        double got = 0, want = 0;
        check_fill(weights, N, -1, 1, lane);
        check_fill(direction, N, -1, 1, LANES + lane);
        for (int i = 0; i < N; i++) {
            got += weights[i] * dy[lane * step + i];
            want += gradients[lane][i] * direction[i];
        }
        check_close("a tangent", got, want, 1e-9);
    }
}

#define REQUEST(entry, f)                                                                          \
    static void f##_##entry(double *x, double *dx, double *y, double *dy, long stride, int n)      \
    {                                                                                              \
        __enzyme_##entry((void *)f, enzyme_width, LANES, enzyme_dupv, stride, x, dx, enzyme_dupv,  \
                         stride, y, dy, n);                                                        \
    }
#define REQUESTS(f) REQUEST(fwddiff, f) REQUEST(autodiff, f)
#define CHECK(f) check(f, f##_fwddiff, f##_autodiff)

REQUESTS(triangle)
REQUESTS(evens)
REQUESTS(gathered)
REQUESTS(scratch)

int main(void)
{
    for (int i = 0; i < N * N; i++)
        neighbours[i] = i * 8 % N;
    for (in_place = 0; in_place < 2; in_place++) {
        CHECK(triangle);
        CHECK(evens);
        CHECK(gathered);
        CHECK(scratch);
    }
}
