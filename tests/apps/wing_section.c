// The lift of a wing section by a vortex lattice, from its camber and incidence, in the style of an
// old numerical library: arrays from 1, macros, static scratch and a pool with a free list.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { PANELS = 6, POOL = 12, STEPS = 5, INPUTS = 4 };

static double squared;
#define SQUARE(a) ((squared = (a)) == 0.0 ? 0.0 : squared * squared)

typedef double vec2 __attribute__((vector_size(16)));

typedef union vortex {
    union vortex *next_free;
    struct {
        vec2 at;
        double strength;
        union vortex *older;
    } live;
} vortex;

static vortex pool[POOL], *free_list;

static void pool_reset(void)
{
    free_list = NULL;
    for (int i = 0; i < POOL; i++) {
        pool[i].next_free = free_list;
        free_list = &pool[i];
    }
}

static double **matrix(int rows, int columns)
{
    double **m = malloc((rows + 1) * sizeof *m);
    m[1] = malloc((rows * columns + 1) * sizeof **m);
    for (int i = 2; i <= rows; i++)
        m[i] = m[i - 1] + columns;
    m[0] = m[1];
    return m;
}

static int solve(double **a, int n, double *b)
{
    for (int k = 1; k <= n; k++) {
        int best = k;
        for (int i = k + 1; i <= n; i++)
            if (fabs(a[i][k]) > fabs(a[best][k]))
                best = i;
        if (a[best][k] == 0)
            return -1;
        double *row = a[k], value = b[k];
        a[k] = a[best], a[best] = row;
        b[k] = b[best], b[best] = value;
        for (int i = 1; i <= n; i++) {
            if (i == k)
                continue;
            double factor = a[i][k] / a[k][k];
            for (int j = k; j <= n; j++)
                a[i][j] -= factor * a[k][j];
            b[i] -= factor * b[k];
        }
    }
    for (int i = 1; i <= n; i++)
        b[i] /= a[i][i];
    return 0;
}

static vec2 induced(vec2 from, vec2 at)
{
    vec2 d = at - from;
    double r2 = SQUARE(d[0]);
    r2 += SQUARE(d[1]);
    return (vec2){d[1], -d[0]} / (2 * M_PI * (r2 + 1e-3));
}

static vec2 camber(const double *shape, double s)
{
    return (vec2){s, s * (1 - s) * (shape[0] + s * shape[1])};
}

static double lift(double *x)
{
    static double rhs[PANELS + 2];
    double **a = matrix(PANELS + 1, PANELS + 1), bound = 0, result = 0;
    vec2 stream = {x[3] * cos(x[2]), x[3] * sin(x[2])}, shed = {1 + 0.05 * x[3], 0};
    vortex *wake = NULL;
    pool_reset();
    for (int step = 0; step < STEPS; step++) {
        for (int i = 1; i <= PANELS; i++) {
            vec2 at = camber(x, (i - 0.25) / PANELS), flow = stream;
            vec2 along = camber(x, (double)i / PANELS) - camber(x, (i - 1.0) / PANELS);
            for (int j = 1; j <= PANELS + 1; j++) {
                vec2 v = induced(j > PANELS ? shed : camber(x, (j - 0.75) / PANELS), at);
                a[i][j] = v[1] * along[0] - v[0] * along[1];
                a[PANELS + 1][j] = 1;
            }
            for (vortex *w = wake; w; w = w->live.older)
                flow += w->live.strength * induced(w->live.at, at);
            rhs[i] = flow[0] * along[1] - flow[1] * along[0];
        }
        rhs[PANELS + 1] = bound;
        if (solve(a, PANELS + 1, rhs) || !free_list)
            goto done;
        bound -= rhs[PANELS + 1];
        vortex *fresh = free_list;
        free_list = fresh->next_free;
        fresh->live.at = shed;
        fresh->live.strength = rhs[PANELS + 1];
        fresh->live.older = wake;
        wake = fresh;
        for (vortex **w = &wake; *w;) {
            vortex *v = *w;
            v->live.at += 0.2 * stream;
            if (v->live.at[0] > 1.75) {
                *w = v->live.older;
                v->next_free = free_list;
                free_list = v;
            } else {
                w = &v->live.older;
            }
        }
    }
    result = x[3] * bound;
done:
    free(a[0]);
    free(a);
    return result;
}

int main(void)
{
    double x[INPUTS] = {0.15, -0.05, 0.08, 1.1}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)lift, enzyme_dup, x, dx);
    check_gradient(lift, x, dx, INPUTS);
    return 0;
}
