typedef float real;
#define NAME(stem) adcc_matrix_s##stem
#define FORTRAN(name) s##name##_
#define CBLAS(name) cblas_s##name

#include "actions_body.h"
