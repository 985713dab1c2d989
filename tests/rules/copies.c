// An operand of BLAS is copied only if something overwrites it.
// RUN: %cc -O1 -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll -f read_only --emit gradient --dump=lower -o %t.out.ll 2>&1 \
// RUN:     | FileCheck %s --implicit-check-not=adcc_snapshot
// RUN: %adcc %t.ll -f overwriting --emit gradient --dump=lower -o %t.out.ll 2>&1 \
// RUN:     | FileCheck %s --check-prefixes=CHECK,COPY --implicit-check-not=adcc_snapshot
// COPY: adcc_snapshot
// CHECK: adcc_matrix_dproduct_transposed

double cblas_ddot(int, const double *, int, const double *, int);

double read_only(int n, const double *restrict x, double *restrict y)
{
    return cblas_ddot(n, x, 1, y, 1);
}

double overwriting(int n, const double *restrict x, double *restrict y)
{
    double product = cblas_ddot(n, x, 1, y, 1);
    y[n / 2] = 0;
    return product;
}
