// A number passes through file descriptors.
// REFUSE: active data is written out and comes back
#include "check.h"

#include <unistd.h>

void __enzyme_autodiff(void *, ...);

int ends[2];

static double f(double *x)
{
    double sent = x[0] * x[1], received = 0;
    write(ends[1], &sent, sizeof sent);
    read(ends[0], &received, sizeof received);
    return received * x[2];
}

int main(void)
{
    double x[4] = {0.7, 1.3, 0.45, 2.1}, dx[4] = {0};
    __enzyme_autodiff((void *)f, enzyme_dup, x, dx);
    return 0;
}
