// Every routine on matrices that lie in a workspace with no shadow.
// LINK: -lopenblas
// LEVELS: O0
#define WORKSPACE
typedef double real;
#define PRECISION d
#include "routines.h"
