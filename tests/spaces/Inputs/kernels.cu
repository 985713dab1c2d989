// Each kernel reads x and writes y, both of n elements, in blocks of 64 threads.
#include "gpu.h"

DEVICE struct Buffer {
    char *start;
    unsigned long bytes;
} adcc_device_tape;

CONSTANT double weights[3] = {0.25, 0.5, 0.25};

KERNEL elementwise(const double *x, double *y, double a, int n)
{
    int i = INDEX;
    if (i < n)
        y[i] = a * MATH(sin)(x[i]) + MATH(pow)(x[i], a) * MATH(tanh)(y[i]);
}

// One thread owns each element of each array.
KERNEL owned(const double *x, double *y, double, int)
{
    int i = INDEX;
    y[i] = x[i] * x[i];
}

// A reduction in a tree, whose threads part and meet again at each level.
KERNEL tree(const double *x, double *y, double a, int n)
{
    SHARED double partial[64];
    int t = THREAD;
    partial[t] = x[INDEX] * a;
    for (int half = n / 4; half; half /= 2) {
        BARRIER();
        if (t < half)
            partial[t] = 0.5 * partial[t] * partial[t + half] + 0.25;
    }
    if (!t)
        atomic_add(y, partial[0]);
}

// Two steps in shared memory, the second of which overwrites what the first has read.
INLINE void smooth(const double *x, double *y, double a, int n)
{
    SHARED double tile[66];
    int t = THREAD, i = INDEX;
    tile[t + 1] = x[i];
    if (t < 2)
        tile[65 * t] = x[(i + n + (t ? 63 : -1)) % n];
    for (int step = 0; step < 2; step++) {
        BARRIER();
        double sum = 0;
        for (int k = 0; k < 3; k++)
            sum += weights[k] * tile[t + k] * tile[t + 1];
        BARRIER();
        tile[t + 1] = a * sum;
    }
    y[i] = tile[t + 1];
}

KERNEL stencil(const double *x, double *y, double a, int n)
{
    smooth(x, y, a, n);
}

// Threads read the same entries, and add to the same results.
KERNEL lookup(const double *x, double *y, double a, int n)
{
    int i = INDEX, entry = i * i % 7;
    double local[4];
    for (int k = 0; k < 4; k++)
        local[k] = x[entry + k] * (a + k);
    local[i % 4] *= x[i];
    atomic_add(&y[i % 5], local[i % 3] * local[(i + n) % 4]);
}

// Every thread reads x[j] at once, and the product needs a tape as long as n.
KERNEL nbody(const double *x, double *y, double a, int n)
{
    int i = INDEX;
    double pull = 1;
    for (int j = 0; j < n; j += 16) {
        double gap = x[j] - x[i];
        pull = pull * MATH(rsqrt)(gap * gap + a) + gap;
    }
    y[i] = pull;
}

KERNEL warps(const double *x, double *y, double a, int)
{
    int i = INDEX;
    double sum = x[i] * a;
    for (int by = 16; by > 2; by /= 2)
        sum += shuffle(word_down, sum, by) * x[i];
    sum *= shuffle(word_across, sum, 5);
    y[i] = sum * shuffle(word_from, x[i], i * i % 11);
}

// All the threads of a block store one value to one address, as CUDA allows.
KERNEL repeated(const double *x, double *y, double a, int)
{
    SHARED double scale;
    scale = x[INDEX - THREAD] * a;
    BARRIER();
    y[INDEX] = scale * x[INDEX];
}

struct Triple {
    double values[3];
    long tag;
};

// Structs are copied whole, from shared memory that many threads read.
KERNEL structs(const double *x, double *y, double a, int)
{
    SHARED Triple triples[64];
    int t = THREAD, i = INDEX;
    triples[t] = {{x[i], x[i] * a, a}, t};
    BARRIER();
    Triple copy = triples[t / 8];
    y[i] = copy.values[t % 3] * copy.values[(t + copy.tag) % 3];
}

// The same stencil through marker calls, in kernels with the signatures that adcc would give them.
static DEVICE void scaled_smooth(const double *x, double *y, const double *a, int n)
{
    smooth(x, y, *a, n);
}

KERNEL marked(const double *x, double *y, double a, int n)
{
    scaled_smooth(x, y, &a, n);
}

KERNEL marked_gradient(const double *x, double *dx, double *y, double *dy, double a, double *da,
                       int n)
{
    double adjoint = 0;
    __enzyme_autodiff((void *)scaled_smooth, x, dx, y, dy, &a, &adjoint, enzyme_const, n);
    atomic_add(da, adjoint);
}

KERNEL marked_tangent(const double *x, double *dx, double *y, double *dy, double a, double da,
                      int n)
{
    __enzyme_fwddiff((void *)scaled_smooth, x, dx, y, dy, &a, &da, enzyme_const, n);
}
