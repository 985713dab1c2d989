// Three kernels that read x and write y, both of n elements. n is a multiple of the block's size.
#include "kernels.h"

// A step of nonlinear diffusion round a ring, through a tile of shared memory.
extern "C" __global__ void stencil(const double *x, double *y, int n)
{
    __shared__ double tile[BLOCK + 2];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    tile[t + 1] = x[i];
    if (t < 2)
        tile[t * (BLOCK + 1)] = x[(i + n + (t ? BLOCK - 1 : -1)) % n];
    __syncthreads();
    double left = tile[t], middle = tile[t + 1], right = tile[t + 2];
    y[i] = middle + 0.1 * middle * middle * (left - 2 * middle + right);
}

// Each thread interpolates in the table x at scattered places, and each warp sums what it found.
extern "C" __global__ void lookup(const double *x, double *y, int n)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, random = i;
    double found = 0;
    for (int k = 0; k < 8; k++) {
        random = random * 1664525U + 1013904223U;
        unsigned entry = (random >> 8) % (n - 1);
        double weight = (random & 255) / 256.0;
        found += exp(-(1 - weight) * x[entry] - weight * x[entry + 1]);
    }
    for (int distance = 16; distance; distance /= 2)
        found += __shfl_down_sync(~0U, found, distance);
    y[i] = found;
}

// The pull of all bodies on each, on a line. The reverse sweep recomputes the distances.
extern "C" __global__ void nbody(const double *__restrict__ x, double *__restrict__ y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double pull = 0;
    for (int j = 0; j < n; j++) {
        double gap = x[j] - x[i], inverse = rsqrt(gap * gap + 0.1);
        pull += gap * inverse * inverse * inverse;
    }
    y[i] = pull;
}
