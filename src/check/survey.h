/* Finds a call's inputs and outputs by watching one run of the primal: the numbers that it reads
 * before writing them, and those that it writes, in memory that its active arguments lead to. What
 * the survey misses, such as a write inside a library, is merely left unchecked. */
#ifndef ADCC_CHECK_SURVEY_H
#define ADCC_CHECK_SURVEY_H

#include "check/number.h"
#include "check/probe.h"

/* How the function gets at a number. */
struct route {
    unsigned parameter;
    unsigned pointers; /* followed on the way: 0 for the argument itself */
    ptrdiff_t offset;  /* in bytes, from where the last of them points */
};

struct cell {
    char *address;
    enum number number;
    long double value; /* an input's before the call, an output's after it */
    struct route route;
};

enum { SURVEY_CELLS = 1 << 22, SURVEY_CALLEES = 1 << 12 };

struct survey {
    const char *obstacle;  /* why the call cannot be checked, or NULL */
    enum number narrowest; /* of all that it computes with */
    unsigned input_count, output_count, callee_count;
    void *callees[SURVEY_CALLEES]; /* what survey_enter was given, in the order of first calls */
    struct cell inputs[SURVEY_CELLS], outputs[SURVEY_CELLS];
};

/* The frame must be a block. The process is left as it was. */
const struct survey *survey_take(const struct probe *probe, char *frame);

/* Hooks, which do nothing outside a survey. `number` is an enum number. */
void survey_read(char *address, size_t size, size_t number);
/* Of any of the numbers from there to the end of the block. */
void survey_read_rest(char *address, size_t number);
void survey_write(char *address, size_t size, size_t number);
void survey_enter(void *callee);

#endif
