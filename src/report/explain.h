/* --explain: what became of each loop of the source. */
#ifndef ADCC_REPORT_EXPLAIN_H
#define ADCC_REPORT_EXPLAIN_H

#include "job.h"

/* Remarks on what each loop caches and recomputes. Needs the plan, before the tape is laid out. */
void explain_plan(const struct job *job);
void explain_loops(const struct job *job);

#endif
