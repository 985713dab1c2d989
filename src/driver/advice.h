/* Tells the user of front-end flags that would give a better derivative. */
#ifndef ADCC_DRIVER_ADVICE_H
#define ADCC_DRIVER_ADVICE_H

#include "request/front.h"

/* One note at most, about the requests that have been answered. */
void advise_on_vectorised_input(struct front *front);

#endif
