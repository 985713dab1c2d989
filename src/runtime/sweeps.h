/* The state of a Jacobian between its sweeps. adcc's own code shares this file with runtime/. */
#ifndef ADCC_RUNTIME_SWEEPS_H
#define ADCC_RUNTIME_SWEEPS_H

#include <stdint.h>

/* The input or the output. */
struct swept {
    char *primal, *shadow;
    const char *initial; /* what the primal holds before each sweep; null for zeros */
    uint64_t length, bytes;
};

struct sweeps {
    struct swept input, output;
    const char *direction;
    char *result;
    struct tape *tape;
    uint64_t seeded;  /* how many directions the sweeps so far have covered */
    uint64_t running; /* how many of those are the sweep's that has yet to be read */
};

#endif
