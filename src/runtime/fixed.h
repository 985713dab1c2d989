/* What adcc's own code knows of runtime/fixed.c. */
#ifndef ADCC_RUNTIME_FIXED_H
#define ADCC_RUNTIME_FIXED_H

enum { FIXED_CONTROL_BYTES = 128 };

#endif
