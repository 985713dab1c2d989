/* What keeps a request as a whole from being answered, where no one operation is to blame. */
#ifndef ADCC_ANALYSIS_OBSTACLES_H
#define ADCC_ANALYSIS_OBSTACLES_H

#include "analysis/activity.h"

/* The reason, or NULL. Needs shadows_decide(). */
const char *request_obstacle(const struct activities *a);

#endif
