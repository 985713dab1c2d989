// Groundwater inversion: the misfit of well heads, from log-conductivities, by preconditioned
// conjugate gradients on a sparse matrix. The solver takes callbacks and a reusable workspace.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { SIDE = 4, CELLS = SIDE * SIDE };

typedef struct {
    int rows, count, capacity;
    int *start, *column;
    double *value;
} sparse;

typedef struct {
    void (*apply)(const void *data, const double *in, double *out);
    const void *data;
} linear_operator;

typedef struct {
    int max_iterations, iterations;
    double tolerance;
    double *work;
} solver;

typedef struct {
    int cell;
    double head, pumping;
} well;

typedef struct {
    int side, well_count;
    const well *wells;
    solver cg;
} aquifer;

static void append(sparse *a, int column, double value)
{
    if (a->count == a->capacity) {
        a->capacity = a->capacity ? 2 * a->capacity : 8;
        a->column = realloc(a->column, a->capacity * sizeof *a->column);
        a->value = realloc(a->value, a->capacity * sizeof *a->value);
    }
    a->column[a->count] = column;
    a->value[a->count++] = value;
}

static void multiply(const void *data, const double *in, double *out)
{
    const sparse *a = data;
    for (int r = 0; r < a->rows; r++) {
        out[r] = 0;
        for (int k = a->start[r]; k < a->start[r + 1]; k++)
            out[r] += a->value[k] * in[a->column[k]];
    }
}

// The diagonal is the last entry of each row.
static void jacobi(const void *data, const double *in, double *out)
{
    const sparse *a = data;
    for (int r = 0; r < a->rows; r++)
        out[r] = in[r] / a->value[a->start[r + 1] - 1];
}

static double dot(int n, const double *a, const double *b)
{
    double sum = 0;
    while (n--)
        sum += *a++ * *b++;
    return sum;
}

static int solve(solver *s, linear_operator a, linear_operator m, int n, const double *b, double *x)
{
    double *r = s->work, *z = r + n, *p = z + n, *q = p + n;
    memset(x, 0, n * sizeof *x);
    memcpy(r, b, n * sizeof *r);
    m.apply(m.data, r, z);
    memcpy(p, z, n * sizeof *p);
    double rho = dot(n, r, z);
    for (s->iterations = 0; s->iterations < s->max_iterations; s->iterations++) {
        a.apply(a.data, p, q);
        double alpha = rho / dot(n, p, q);
        for (int i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
        }
        if (sqrt(dot(n, r, r)) < s->tolerance)
            return 0;
        m.apply(m.data, r, z);
        double next = dot(n, r, z);
        for (int i = 0; i < n; i++)
            p[i] = z[i] + next / rho * p[i];
        rho = next;
    }
    return -1;
}

static sparse assemble(const double *log_k, int side)
{
    static const int steps[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    sparse a = {.rows = side * side, .start = calloc(side * side + 1, sizeof(int))};
    for (int cell = 0; cell < a.rows; cell++) {
        double own = exp(log_k[cell]), diagonal = 0;
        for (int d = 0; d < 4; d++) {
            int r = cell / side + steps[d][0], c = cell % side + steps[d][1];
            if (r < 0 || r >= side || c < 0 || c >= side) {
                diagonal += 2 * own;
                continue;
            }
            double other = exp(log_k[r * side + c]), face = 2 * own * other / (own + other);
            append(&a, r * side + c, -face);
            diagonal += face;
        }
        append(&a, cell, diagonal);
        a.start[cell + 1] = a.count;
    }
    return a;
}

static double misfit(const double *log_k, aquifer *model)
{
    sparse a = assemble(log_k, model->side);
    double *source = calloc(a.rows, sizeof *source), *head = malloc(a.rows * sizeof *head), sum = 0;
    for (int w = 0; w < model->well_count; w++)
        source[model->wells[w].cell] -= model->wells[w].pumping;
    if (solve(&model->cg, (linear_operator){multiply, &a}, (linear_operator){jacobi, &a}, a.rows,
              source, head))
        fprintf(stderr, "no convergence in %d iterations\n", model->cg.iterations);
    for (int w = 0; w < model->well_count; w++)
        sum += pow(head[model->wells[w].cell] - model->wells[w].head, 2);
    free(source);
    free(head);
    free(a.start);
    free(a.column);
    free(a.value);
    return sum;
}

static const well wells[] = {{1, -0.2, 2.0}, {6, -1.9, 1.5}, {12, 0.3, -1.0}};
static aquifer site = {SIDE, 3, wells, {.max_iterations = 60, .tolerance = 1e-13}};

static double primal(double *x)
{
    return misfit(x, &site);
}

int main(void)
{
    double x[CELLS], dx[CELLS] = {0};
    check_fill(x, CELLS, -0.7, 0.7, 1);
    site.cg.work = malloc(4 * CELLS * sizeof(double));
    __enzyme_autodiff((void *)misfit, enzyme_dup, x, dx, enzyme_const, &site);
    check_gradient(primal, x, dx, CELLS);
    free(site.cg.work);
    return 0;
}
