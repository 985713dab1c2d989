/* A function's arguments, from words of the command line. */
#ifndef ADCC_CHECK_VALUES_H
#define ADCC_CHECK_VALUES_H

#include "request/export.h"

/* A word is a number, or for a pointer TYPE:COUNT or TYPE=VALUE,... Gives a frame (probe.h) whose
 * arrays are blocks, or NULL after an error. */
char *values_frame(struct front *front, LLVMValueRef primal, string_list words);

#endif
