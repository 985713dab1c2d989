/* The finished module, and what is made of it. */
#ifndef ADCC_DRIVER_OUTPUT_H
#define ADCC_DRIVER_OUTPUT_H

#include "driver/options.h"

/* Writes, or compares, every file that the options name. */
void output_write(struct front *front, const struct options *options, const char *header);

#endif
