/* Decides whether a claimed slope is that of a function which can only be evaluated. */
#ifndef ADCC_CHECK_DIFFERENCES_H
#define ADCC_CHECK_DIFFERENCES_H

/* A later verdict outweighs an earlier one. */
enum verdict {
    VERDICT_NONE,
    VERDICT_UNCHECKED,
    VERDICT_AGREES,
    VERDICT_NOISE,
    VERDICT_KINK,
    VERDICT_WRONG
};

struct change {
    double amount;    /* f(step) - f(0); NaN if f has no value there */
    double magnitude; /* of the terms of f that changed, which bounds the rounding error */
};

struct curve {
    struct change (*evaluate)(void *context, double step);
    void *context;
    double epsilon;   /* of the arithmetic; a step of 1 is as large as the arguments */
    double magnitude; /* of all the terms of f */
};

/* Also gives the slope that the differences show. */
enum verdict differences_judge(const struct curve *curve, double claimed, double *measured);

#endif
