// The lanes are one vector, and four times as many of them make the derivative's loops no longer.
// RUN: %cc -O1 -DWIDTH=4 -S -emit-llvm %s -o - | %adcc --dump lower -o /dev/null > %t.4
// RUN: %cc -O1 -DWIDTH=16 -S -emit-llvm %s -o - | %adcc --dump lower -o %t.ll > %t.16
// RUN: test "$(wc -l < %t.4)" = "$(wc -l < %t.16)"
// RUN: FileCheck %s < %t.ll

// The shadow of `squares` is interleaved.
// CHECK-DAG: fmul {{.*}}<16 x double>
// CHECK-DAG: store <16 x double>

#include <stdlib.h>

#ifndef WIDTH
#define WIDTH 4
#endif

extern int enzyme_width, enzyme_dupv;
void __enzyme_autodiff(void *, ...);

static void mirror(const double *x, double *y, int n)
{
    double *squares = malloc(n * sizeof *squares);
    for (int i = 0; i < n; i++)
        squares[i] = x[i] * x[i];
    for (int i = 0; i < n; i++)
        y[i] = squares[i] * squares[n - 1 - i];
    free(squares);
}

void rows(const double *x, double *dx, double *y, double *dy, int n)
{
    __enzyme_autodiff((void *)mirror, enzyme_width, WIDTH, enzyme_dupv, n * sizeof *x, x, dx,
                      enzyme_dupv, n * sizeof *y, y, dy, n);
}
