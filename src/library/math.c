/* The functions of libm that write through pointers or work on complex numbers, in three
 * precisions. */
#include "library.h"

#include <complex.h>
#include <math.h>

/* The name of a function in the current precision. */
#define F(name) PASTE(name, SUFFIX)

#define REAL float
#define SUFFIX f
#define MODE s
#include "math_complex.h"
#include "math_real.h"
#undef REAL
#undef SUFFIX
#undef MODE

#define REAL double
#define SUFFIX
#define MODE d
#include "math_complex.h"
#include "math_real.h"
#undef REAL
#undef SUFFIX
#undef MODE

#define REAL long double
#define SUFFIX l
#define MODE x
#include "math_complex.h"
#include "math_real.h"
