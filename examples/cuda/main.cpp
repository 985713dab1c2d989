/* Runs each kernel and its gradient on the GPU, holds the gradient against finite differences, and
 * prints what it costs beside the kernel. */
#include "kernels.h"

#include <cuda.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_ELEMENTS = 1 << 22, TIMINGS = 5 };

static double host[MOST_ELEMENTS];
static CUmodule module;
static CUdeviceptr x, dx, y, dy;

static void must(CUresult result)
{
    const char *message = NULL;
    if (result == CUDA_SUCCESS)
        return;
    cuGetErrorString(result, &message);
    fprintf(stderr, "CUDA error %d: %s\n", result, message ? message : "no driver");
    exit(1);
}

static double place(int i)
{
    return 1 + 0.5 * sin(i);
}
static double direction(int i)
{
    return sin(3.0 * i + 1);
}
static double weight(int i)
{
    return 1 + cos(5.0 * i);
}
static double zero(int)
{
    return 0;
}

/* Sets the array to `value`, moved by `step` along the direction. */
static void fill(CUdeviceptr array, int n, double (*value)(int), double step)
{
    for (int i = 0; i < n; i++)
        host[i] = value(i) + step * direction(i);
    must(cuMemcpyHtoD(array, host, n * sizeof *host));
}

static double dot(CUdeviceptr array, int n, double (*other)(int))
{
    double sum = 0;
    must(cuMemcpyDtoH(host, array, n * sizeof *host));
    for (int i = 0; i < n; i++)
        sum += host[i] * other(i);
    return sum;
}

/* Returns the milliseconds that it took. */
static float launch(const char *name, bool gradient, int n)
{
    char symbol[64];
    CUfunction kernel;
    CUevent start, end;
    float elapsed;
    void *plain[] = {&x, &y, &n}, *shadowed[] = {&x, &dx, &y, &dy, &n};
    void **arguments = gradient ? shadowed : plain;
    snprintf(symbol, sizeof symbol, gradient ? "%s_gradient" : "%s", name);
    must(cuModuleGetFunction(&kernel, module, symbol));
    must(cuEventCreate(&start, 0));
    must(cuEventCreate(&end, 0));
    must(cuEventRecord(start, NULL));
    must(cuLaunchKernel(kernel, n / BLOCK, 1, 1, BLOCK, 1, 1, 0, NULL, arguments, NULL));
    must(cuEventRecord(end, NULL));
    must(cuEventSynchronize(end));
    must(cuEventElapsedTime(&elapsed, start, end));
    must(cuEventDestroy(start));
    must(cuEventDestroy(end));
    return elapsed;
}

static double objective(const char *name, int n, double step)
{
    fill(x, n, place, step);
    launch(name, false, n);
    return dot(y, n, weight);
}

static bool check(const char *name, int n)
{
    double step = 1e-4;
    double expected = (objective(name, n, step) - objective(name, n, -step)) / (2 * step);
    fill(x, n, place, 0);
    fill(dx, n, zero, 0);
    fill(dy, n, weight, 0);
    launch(name, true, n);
    double found = dot(dx, n, direction), best[2] = {INFINITY, INFINITY};
    bool right = fabs(found - expected) <= 1e-4 * (fabs(expected) + sqrt(n));
    for (int i = 0; i < 2 * TIMINGS; i++)
        best[i % 2] = fmin(best[i % 2], launch(name, i % 2, n));
    printf("%-8s %s (%.8g against %.8g), gradient time over primal time %.2f\n", name,
           right ? "right" : "WRONG", found, expected, best[1] / best[0]);
    return right;
}

int main(void)
{
    CUdevice device;
    CUcontext context;
    must(cuInit(0));
    must(cuDeviceGet(&device, 0));
    must(cuDevicePrimaryCtxRetain(&context, device));
    must(cuCtxSetCurrent(context));
    must(cuModuleLoad(&module, "kernels.cubin"));
    CUdeviceptr *arrays[] = {&x, &dx, &y, &dy};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        must(cuMemAlloc(arrays[i], sizeof host));
    bool right = check("stencil", MOST_ELEMENTS);
    right &= check("lookup", 1 << 20);
    right &= check("nbody", 1 << 15);
    return !right;
}
