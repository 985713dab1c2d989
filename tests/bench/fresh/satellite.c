// Misfit of a satellite's tracked orbit, from its first state and the gravity field's harmonics.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

// Lengths are in Earth radii, and GM is 1.
#define MAX_DEGREE 20
#define SPIN 0.0588
#define STEP 0.01

static int degree, steps;
static double (*fix)[3];

// Cunningham's recursion. `field` holds C(n, m) and then S(n, m) at n * (n + 1) + 2 * m.
static void gravity(const double r[3], const double *field, int top, double a[3])
{
    double V[MAX_DEGREE + 2][MAX_DEGREE + 2], W[MAX_DEGREE + 2][MAX_DEGREE + 2];
    double rho = 1 / (r[0] * r[0] + r[1] * r[1] + r[2] * r[2]);
    double x = r[0] * rho, y = r[1] * rho, z = r[2] * rho;
    V[0][0] = sqrt(rho);
    W[0][0] = 0;
    for (int m = 0; m <= top + 1; m++) {
        if (m > 0) {
            V[m][m] = (2 * m - 1) * (x * V[m - 1][m - 1] - y * W[m - 1][m - 1]);
            W[m][m] = (2 * m - 1) * (x * W[m - 1][m - 1] + y * V[m - 1][m - 1]);
        }
        if (m <= top) {
            V[m + 1][m] = (2 * m + 1) * z * V[m][m];
            W[m + 1][m] = (2 * m + 1) * z * W[m][m];
        }
        for (int n = m + 2; n <= top + 1; n++) {
            V[n][m] = ((2 * n - 1) * z * V[n - 1][m] - (n + m - 1) * rho * V[n - 2][m]) / (n - m);
            W[n][m] = ((2 * n - 1) * z * W[n - 1][m] - (n + m - 1) * rho * W[n - 2][m]) / (n - m);
        }
    }
    a[0] = a[1] = a[2] = 0;
    for (int n = 0; n <= top; n++) {
        const double *row = field + n * (n + 1);
        a[0] -= row[0] * V[n + 1][1];
        a[1] -= row[0] * W[n + 1][1];
        a[2] -= (n + 1) * row[0] * V[n + 1][0];
        for (int m = 1; m <= n; m++) {
            const double *v = V[n + 1] + m, *w = W[n + 1] + m;
            double C = row[2 * m], S = row[2 * m + 1], f = (n - m + 1) * (n - m + 2);
            a[0] += 0.5 * (f * (C * v[-1] + S * w[-1]) - C * v[1] - S * w[1]);
            a[1] += 0.5 * (f * (S * v[-1] - C * w[-1]) - C * w[1] + S * v[1]);
            a[2] -= (n - m + 1) * (C * v[0] + S * w[0]);
        }
    }
}

static void residuals(const double *x, double (*observed)[3], int top, int count, double *chi2)
{
    double field[(MAX_DEGREE + 1) * (MAX_DEGREE + 2)];
    for (int n = 0, k = 0; n <= top; n++)
        for (int m = 0; m <= n; m++, k += 2) {
            double norm = sqrt((m ? 2 : 1) * (2 * n + 1) * tgamma(n - m + 1) / tgamma(n + m + 1));
            field[k] = norm * x[6 + k];
            field[k + 1] = norm * x[7 + k];
        }
    double r[3] = {x[0], x[1], x[2]}, v[3] = {x[3], x[4], x[5]};
    *chi2 = 0;
    for (int t = 0; t < count; t++) {
        double c = cos(SPIN * STEP * t), s = sin(SPIN * STEP * t), g[3];
        double fixed[3] = {c * r[0] + s * r[1], c * r[1] - s * r[0], r[2]};
        gravity(fixed, field, top, g);
        double a[3] = {c * g[0] - s * g[1], s * g[0] + c * g[1], g[2]};
        for (int k = 0; k < 3; k++) {
            v[k] += STEP * a[k];
            r[k] += STEP * v[k];
            *chi2 += (r[k] - observed[t][k]) * (r[k] - observed[t][k]);
        }
    }
}

size_t bench_setup(int large)
{
    degree = large ? MAX_DEGREE : 4;
    steps = large ? 2500 : 80;
    fix = malloc(steps * sizeof *fix);
    for (int t = 0; t < steps; t++) {
        double angle = (t + 1) * STEP / pow(1.1, 1.5);
        for (int k = 0; k < 3; k++)
            fix[t][k] = 1.1 * (k ? sqrt(0.5) * sin(angle) : cos(angle)) + bench_random(-1e-4, 1e-4);
    }
    return 6 + (degree + 1) * (degree + 2);
}

void bench_input(double *x)
{
    const double start[] = {1.1, 0, 0, 0, 0.675, 0.675, 1};
    for (int i = 0; i < 6 + (degree + 1) * (degree + 2); i++)
        x[i] = i < 7 ? start[i] : bench_random(-1e-5, 1e-5);
}

double bench_primal(const double *x)
{
    double chi2;
    residuals(x, fix, degree, steps, &chi2);
    return chi2;
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE_OUTPUT(residuals, enzyme_dup, x, dx, enzyme_const, fix, enzyme_const, degree,
                         enzyme_const, steps);
}
