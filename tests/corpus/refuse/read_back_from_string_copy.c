// A number's bytes are copied as characters.
// REFUSE: active data is written out and comes back
#include "check.h"

void __enzyme_autodiff(void *, ...);

static double restored(double x)
{
    double sent = x * x;
    double back = 0;
    strncpy((char *)&back, (const char *)&sent, sizeof back);
    return back;
}

int main(void)
{
    __enzyme_autodiff((void *)restored, 1.1);
    return 0;
}
