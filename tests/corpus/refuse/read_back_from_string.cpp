// A string is used as a buffer of bytes.
// REFUSE: active data is written out and comes back
#include "check.h"

#include <string>

void __enzyme_autodiff(void *, ...);

static double restored(double *x)
{
    std::string bytes;
    double saved = x[0] * x[1], loaded;
    bytes.append(reinterpret_cast<char *>(&saved), sizeof saved);
    memcpy(&loaded, bytes.data(), sizeof loaded);
    return loaded;
}

int main(void)
{
    double x[2] = {2, 3}, dx[2] = {0};
    __enzyme_autodiff((void *)restored, enzyme_dup, x, dx);
    return 0;
}
