typedef double real;
#define NAME(stem) adcc_matrix_d##stem
#define FORTRAN(name) d##name##_
#define CBLAS(name) cblas_d##name

#include "actions_body.h"
