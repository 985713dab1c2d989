/* One request on its way through the pipeline. */
#ifndef ADCC_JOB_H
#define ADCC_JOB_H

#include "differentiate.h"
#include "linearize/linearize.h"
#include "reverse/plan.h"

struct job {
    struct request *request;
    const struct settings *settings;
    const struct scratch *scratch;
    LLVMValueRef entry;
    struct program *p;
    struct types *types;
    struct activities *activity;
    struct boundary boundary;
    struct plan plan;
};

#endif
