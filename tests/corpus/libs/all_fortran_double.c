// Every routine by the Fortran ABI, on operands that are overwritten afterwards.
// LINK: -lopenblas
// LEVELS: O2
#define OVERWRITE
typedef double real;
#define PRECISION d
#include "routines.h"
