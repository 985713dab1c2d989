/* Finds what a mistyped word was meant to be. */
#ifndef ADCC_SUPPORT_SPELLING_H
#define ADCC_SUPPORT_SPELLING_H

#include "support/diag.h"

/* Set `typed`, zero the rest, and offer every candidate. Ties go to the first. */
struct spelling {
    const char *typed;
    const char *best; /* NULL while nothing is close enough */
    size_t distance;
};

void spelling_offer(struct spelling *spelling, const char *candidate);
/* Reports "did you mean" if a candidate came close. */
void spelling_suggest(const struct spelling *spelling, struct diag *diag, const char *prefix);

#endif
