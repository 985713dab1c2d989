// An address with a tag goes through an exception, whose memory is the library's, as an integer.
#include "both_modes.h"

struct Found {
    uintptr_t tagged;
};

__attribute__((noinline)) static void search(double *where)
{
    throw Found{reinterpret_cast<uintptr_t>(where) | 1};
}

static double found(double *x)
{
    double product = x[0] * x[1];
    try {
        search(&product);
    } catch (const Found &result) {
        return sin(*reinterpret_cast<double *>(result.tagged & ~uintptr_t{1}));
    }
    return 0;
}

int main()
{
    double x[] = {0.7, 1.3};
    CHECK_BOTH_MODES(found, x, 2);
}
