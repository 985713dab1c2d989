// Every routine by the Fortran ABI, in single precision.
// LINK: -lopenblas
// LEVELS: O0
typedef float real;
#define PRECISION s
#include "routines.h"
