/* Puts what a check found into words. */
#ifndef ADCC_CHECK_REPORT_H
#define ADCC_CHECK_REPORT_H

#include "check/examine.h"

/* Only a wrong derivative is an error. */
void report_tally(struct front *front, const struct tally *tally);

#endif
