// A file is written by one stream and read by another.
// REFUSE: active data is written out and comes back
#include "check.h"

#include <fstream>

extern "C" void __enzyme_autodiff(void *, ...);

static double f(double *x)
{
    double loaded = 0;
    std::ofstream("checkpoint") << x[0] * x[1];
    std::ifstream("checkpoint") >> loaded;
    return loaded * x[2];
}

int main(void)
{
    double x[4] = {0.7, 1.3, 0.45, 2.1}, dx[4] = {0};
    __enzyme_autodiff((void *)f, enzyme_dup, x, dx);
    return 0;
}
