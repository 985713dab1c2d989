/* Holds a derivative against finite differences, at one call whose inputs and outputs are known. */
#ifndef ADCC_CHECK_COMPARE_H
#define ADCC_CHECK_COMPARE_H

#include "check/differences.h"
#include "check/survey.h"

struct finding {
    enum verdict verdict;
    const char *obstacle; /* for VERDICT_UNCHECKED */
    unsigned input_count, output_count;
    /* For the verdicts after VERDICT_AGREES: the first of the inputs that were moved together, and
     * the two slopes of the weighted sum of the outputs. */
    struct cell input;
    unsigned together;
    double claimed, measured;
};

/* A run may take this many seconds. */
struct finding compare_call(const struct probe *probe, char *frame, const struct survey *survey,
                            unsigned seconds);

#endif
