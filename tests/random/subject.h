/* What the harness sees of the generated programs, once differentiated and once as the oracle. */
#ifndef RANDOM_SUBJECT_H
#define RANDOM_SUBJECT_H

enum { SCRATCH = 48, LANES = 3 };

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

struct lanes {
    double value, derivative[LANES];
};

/* A table of these ends with a null `primal`. Only the requests that a build has are set. */
struct subject {
    int seed, is_regular;
    double (*primal)(PARAMETERS_OF(double));
    struct outcome (*gradient)(const struct arguments *);
    struct outcome (*tangent)(const struct arguments *, double ds);
    struct augmented (*augmented)(const struct arguments *);
    double (*reverse)(const struct arguments *, double seed, void *tape);

    /* Vector mode takes the shadows of each lane from its own arguments. */
    struct lanes (*gradients)(const struct arguments *);
    struct lanes (*tangents)(const struct arguments *, const double *ds);

    /* The inner derivative takes `inner`, and `factor` as the tangent of s or to scale its adjoint.
     * The outer one finds the shadows of all of those in `outer`. */
    double (*second)(const struct arguments *inner, double factor, const struct arguments *outer);
    int inner_is_gradient, outer_is_gradient;
    /* Without the primal's result, which makes part of the primal dead. */
    struct outcome (*bare_gradient)(const struct arguments *);
};

#endif
