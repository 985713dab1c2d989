// A checkpoint is written to a file, which is opened again by name.
// REFUSE: active data is written out and comes back
#include "check.h"

void __enzyme_autodiff(void *, ...);

static double restored(double *x)
{
    double saved = x[0] * x[1], loaded = 0;
    FILE *out = fopen("checkpoint", "wb");
    fwrite(&saved, sizeof saved, 1, out);
    fclose(out);
    FILE *in = fopen("checkpoint", "rb");
    size_t count = fread(&loaded, sizeof loaded, 1, in);
    fclose(in);
    return count * loaded;
}

int main(void)
{
    double x[2] = {2, 3}, dx[2] = {0};
    __enzyme_autodiff((void *)restored, enzyme_dup, x, dx);
    return 0;
}
