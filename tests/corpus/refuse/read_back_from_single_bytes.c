// A number goes through a file one byte at a time.
// REFUSE: active data is written out and comes back
#include "check.h"

void __enzyme_autodiff(void *, ...);

static double restored(double x)
{
    double sent = x * x;
    unsigned long bits, again = 0;
    memcpy(&bits, &sent, sizeof bits);
    FILE *file = tmpfile();
    if (!file)
        return 0;
    for (int i = 0; i < 64; i += 8)
        fputc((int)(bits >> i & 255), file);
    fseek(file, 0, SEEK_SET);
    for (int i = 0; i < 64; i += 8)
        again |= (unsigned long)fgetc(file) << i;
    fclose(file);
    double back;
    memcpy(&back, &again, sizeof back);
    return back;
}

int main(void)
{
    __enzyme_autodiff((void *)restored, 1.1);
    return 0;
}
