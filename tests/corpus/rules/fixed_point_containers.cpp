// A fixed point in floats, whose step assigns one container to another and calls BLAS.
// LINK: -lopenblas
// LEVELS: O0 O2
#include "check.h"

#include <vector>

using Vector = std::vector<float>;
template <typename... T> void __enzyme_autodiff(void *, T...);
template <typename... T> void __enzyme_fixed_point(void *, T...);
extern "C" {
extern int enzyme_fp_state;
void cblas_saxpy(int, float, const float *, int, float *, int);
}

static volatile int count = 3;

// z = x + z / 2, so z = 2 x.
static bool step(long i, Vector *z, const float *x)
{
    Vector next(x, x + z->size());
    cblas_saxpy(next.size(), 0.5, z->data(), 1, next.data(), 1);
    bool changed = next != *z;
    *z = next;
    return changed && i < 200;
}

static float squares(const float *x)
{
    Vector z(count);
    __enzyme_fixed_point((void *)step, enzyme_fp_state, z.data(), z.size() * sizeof(float), &z, x);
    float sum = 0;
    for (float each : z)
        sum += each * each;
    return sum;
}

int main()
{
    float x[] = {1, 2, 3}, dx[3] = {};
    __enzyme_autodiff((void *)squares, &x[0], &dx[0]);
    for (int i = 0; i < 3; i++)
        check_close("gradient", dx[i], 8 * x[i], 1e-5);
}
