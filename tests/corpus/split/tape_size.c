// __enzyme_augmentsize takes activities alone and becomes the constant that enzyme_allocated needs.
#include "check.h"

size_t __enzyme_augmentsize(void *, ...);
void __enzyme_augmentfwd(void *, ...);
void __enzyme_reverse(void *, ...);
extern int enzyme_allocated, enzyme_tape;

static void twist(double *x, double scale)
{
    double a = x[0], b = x[1];
    x[0] = scale * a * b;
    x[1] = sin(a) + b * b;
}

#define SIZE __enzyme_augmentsize((void *)twist, enzyme_dup, enzyme_const)

int main(void)
{
    double x[2] = {0.5, 1.5}, dx[2] = {0, 0};
    size_t size = SIZE;
    unsigned char *tape = malloc(size + 1);
    tape[size] = 0x5a;
    __enzyme_augmentfwd((void *)twist, enzyme_allocated, SIZE, enzyme_tape, tape, enzyme_dup, x, dx,
                        enzyme_const, 3.0);
    dx[0] = 1, dx[1] = 10;
    __enzyme_reverse((void *)twist, enzyme_allocated, SIZE, enzyme_tape, tape, enzyme_dup, x, dx,
                     enzyme_const, 3.0);
    check_close("guard byte", tape[size], 0x5a, 0);
    check_close("dx[0]", dx[0], 3 * 1.5 + 10 * cos(0.5), 1e-12);
    check_close("dx[1]", dx[1], 3 * 0.5 + 10 * 2 * 1.5, 1e-12);
    free(tape);
    return 0;
}
