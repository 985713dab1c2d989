// The likelihood of blood samples under a two-compartment drug model with saturable clearance. The
// integrator is a general one: a callback, an opaque context and a workspace of row pointers.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { STATES = 3, STAGES = 4, INPUTS = 7 };

typedef int (*derivative_fn)(double t, const double *y, double *rate, void *context);

typedef struct {
    size_t size;
    derivative_fn derivative;
    void *context;
    double **k, *trial;
    unsigned long evaluations;
} integrator;

typedef struct {
    double absorption, v_max, k_m, outward, inward, volume;
} physiology;

typedef struct {
    double time;
    char kind;
    double amount;
} event;

static const double tableau[STAGES][STAGES] = {{0}, {1.0 / 3}, {-1.0 / 3, 1}, {1, -1, 1}};
static const double weights[STAGES] = {0.125, 0.375, 0.375, 0.125};

static integrator *integrator_new(size_t size, derivative_fn derivative, void *context)
{
    integrator *s =
        malloc(sizeof *s + STAGES * sizeof(double *) + (STAGES + 1) * size * sizeof(double));
    if (!s)
        return NULL;
    *s = (integrator){.size = size, .derivative = derivative, .context = context};
    s->k = (double **)(s + 1);
    s->trial = (double *)(s->k + STAGES);
    for (int i = 0; i < STAGES; i++)
        s->k[i] = s->trial + (i + 1) * size;
    return s;
}

static int integrator_step(integrator *s, double t, double h, double *y)
{
    for (int stage = 0; stage < STAGES; stage++) {
        memcpy(s->trial, y, s->size * sizeof *y);
        for (int j = 0; j < stage; j++)
            for (size_t i = 0; i < s->size; i++)
                s->trial[i] += h * tableau[stage][j] * s->k[j][i];
        s->evaluations++;
        int status = s->derivative(t + h * stage / 3, s->trial, s->k[stage], s->context);
        if (status)
            return status;
    }
    for (int stage = 0; stage < STAGES; stage++)
        for (size_t i = 0; i < s->size; i++)
            y[i] += h * weights[stage] * s->k[stage][i];
    return 0;
}

static int integrator_advance(integrator *s, double *t, double end, double *y)
{
    while (*t < end - 1e-9) {
        double h = fmin(0.3, end - *t);
        int status = integrator_step(s, *t, h, y);
        if (status)
            return status;
        *t += h;
    }
    return 0;
}

static int compartments(double t, const double *y, double *rate, void *context)
{
    const physiology *p = context;
    double concentration = y[1] / p->volume, daily = 1 + 0.2 * cos(t * M_PI / 12);
    if (concentration <= -p->k_m)
        return 1;
    double exchange = p->outward * y[1] - p->inward * y[2];
    rate[0] = -p->absorption * y[0];
    rate[1] = -rate[0] - exchange - daily * p->v_max * concentration / (p->k_m + concentration);
    rate[2] = exchange;
    return 0;
}

// Student's t for a measurement, and the normal's tail for one below the assay's limit.
static double log_likelihood(const event *e, double predicted, double freedom)
{
    double z = (log(e->amount) - log(predicted)) / 0.4;
    if (e->kind == '<')
        return log(0.5 * erfc(-z / M_SQRT2));
    return lgamma((freedom + 1) / 2) - lgamma(freedom / 2) - 0.5 * log(freedom * M_PI) -
           (freedom + 1) / 2 * log1p(z * z / freedom);
}

static double deviance(const double *theta, const event *events)
{
    physiology p = {exp(theta[0]), exp(theta[1]), exp(theta[2]),
                    exp(theta[3]), exp(theta[4]), exp(theta[5])};
    integrator *s = integrator_new(STATES, compartments, &p);
    double y[STATES] = {0}, t = 0, total = 0;
    for (const event *e = events; s && e->kind; e++) {
        if (integrator_advance(s, &t, e->time, y)) {
            total = -1e30;
            break;
        }
        if (e->kind == 'D')
            y[0] += e->amount;
        else
            total += log_likelihood(e, y[1] / p.volume, 2 + exp(theta[6]));
    }
    free(s);
    return -2 * total;
}

static const event patient[] = {{0, 'D', 10}, {0.5, '=', 1.4}, {2, '=', 1.9},  {5, '=', 0.8},
                                {6, 'D', 5},  {7, '=', 1.7},   {12, '<', 0.4}, {0, 0, 0}};

static double primal(double *x)
{
    return deviance(x, patient);
}

int main(void)
{
    double x[INPUTS] = {0.1, 0.8, 0.4, -0.9, -1.2, 0.9, 1}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)deviance, enzyme_dup, x, dx, enzyme_const, patient);
    check_gradient(primal, x, dx, INPUTS);
    return 0;
}
