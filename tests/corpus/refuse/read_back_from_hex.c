// A number's bits are printed and parsed as an integer.
// REFUSE: active data is written out and comes back
#include "check.h"

void __enzyme_autodiff(void *, ...);

static double restored(double x)
{
    double sent = x * x;
    unsigned long bits;
    char text[32];
    memcpy(&bits, &sent, sizeof bits);
    snprintf(text, sizeof text, "%lx", bits);
    bits = strtoul(text, NULL, 16);
    double back;
    memcpy(&back, &bits, sizeof back);
    return back;
}

int main(void)
{
    __enzyme_autodiff((void *)restored, 1.1);
    return 0;
}
