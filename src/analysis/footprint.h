/* The memory that a short function reads, for callers that would reorder its derivative's calls. */
#ifndef ADCC_ANALYSIS_FOOTPRINT_H
#define ADCC_ANALYSIS_FOOTPRINT_H

#include "analysis/types.h"

/* Fills in `is_bounded` of the request, and the footprints of its parameters. */
void footprint_measure(const struct program *p, struct request *request);

#endif
