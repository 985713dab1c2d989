// Every routine of CBLAS in both layouts.
// LINK: -lopenblas
// LEVELS: O2
#define CBLAS
typedef double real;
#define PRECISION d
#include "routines.h"
