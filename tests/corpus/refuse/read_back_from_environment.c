// A number is kept in an environment variable.
// REFUSE: active data is written out and comes back
#include "check.h"

void __enzyme_autodiff(void *, ...);

static double restored(double x)
{
    double sent = x * x;
    char text[32];
    snprintf(text, sizeof text, "%.17g", sent);
    setenv("KEPT", text, 1);
    const char *kept = getenv("KEPT");
    return kept ? strtod(kept, NULL) : 0;
}

int main(void)
{
    __enzyme_autodiff((void *)restored, 1.1);
    return 0;
}
