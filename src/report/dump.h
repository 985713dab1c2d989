/* --dump: each stage's result as stable text. */
#ifndef ADCC_REPORT_DUMP_H
#define ADCC_REPORT_DUMP_H

#include "job.h"

void dump_stage(const struct job *job, enum stage stage);

#endif
