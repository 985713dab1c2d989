/* What the harness sees of the generated programs, once differentiated and once as the oracle. */
#ifndef RANDOM_SUBJECT_H
#define RANDOM_SUBJECT_H

enum { SCRATCH = 48 };

/* x, y and s are active; x and y may overlap. c is constant data and w a constant workspace. */
#define PARAMETERS_OF(real)                                                                        \
    real *x, real *y, real s, const real *c, real *w, const int *index, int n, int m

struct arguments {
    double *x, *dx, *y, *dy, s, *c, *w;
    int *index, n, m;
};

struct outcome {
    double value, derivative;
};

struct augmented {
    void *tape;
    double value;
};

/* A table of these ends with a null `primal`. Only `primal` is set in a build with no requests. */
struct subject {
    int seed, is_regular;
    double (*primal)(PARAMETERS_OF(double));
    struct outcome (*gradient)(const struct arguments *);
    struct outcome (*tangent)(const struct arguments *, double ds);
    struct augmented (*augmented)(const struct arguments *);
    double (*reverse)(const struct arguments *, double seed, void *tape);
};

#endif
