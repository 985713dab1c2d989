// Every routine of CBLAS in single precision, on operands that are overwritten afterwards.
// LINK: -lopenblas
// LEVELS: O2
#define CBLAS
#define OVERWRITE
typedef float real;
#define PRECISION s
#include "routines.h"
