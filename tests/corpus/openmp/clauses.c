// Schedules, reductions and the clauses that share data out.
// FLAGS: -fopenmp
#include "threads.h"

CASE(schedules)
{
    double a[N], b[N], sum = 0;
    int n = count;
#pragma omp parallel
    {
#pragma omp for schedule(guided)
        for (int i = 0; i < n; i++)
            a[i] = x[i] * x[(i + 1) % n];
#pragma omp for schedule(static, 1)
        for (long i = n - 1; i >= 0; i--)
            b[i] = a[i] * a[n - 1 - i];
#pragma omp for schedule(runtime) reduction(+ : sum)
        for (unsigned i = 0; i < (unsigned)n; i += 3)
            sum += b[i] * b[i / 2];
    }
    return sum;
}

CASE(reductions)
{
    double sum = x[0], product = x[1], least = 9, most = -9, bins[3] = {0};
    int n = count;
#pragma omp parallel for collapse(2) reduction(+ : sum, bins) reduction(* : product)               \
    reduction(min : least) reduction(max : most)
    for (int i = 0; i < n / 6; i++)
        for (int j = 0; j < 6; j++) {
            double v = x[6 * i + j] * x[j];
            sum += v;
            bins[j % 3] += v * v;
            product *= 1 + v / 20;
            least = fmin(least, v);
            most = v > most ? v : most;
        }
    return sum * product + least * most + bins[0] * bins[1] / bins[2];
}

CASE(privates)
{
    double scale = x[3] * x[4], last = 0, scratch, table[2] = {x[0], x[1]}, sum = 0;
    float narrow = 0.5f;
    int n = count;
#pragma omp parallel for simd firstprivate(scale, table, narrow) private(scratch)                  \
    lastprivate(last) reduction(+ : sum)
    for (int i = 0; i < n; i++) {
        scratch = scale * x[i] + table[i & 1];
        last = scratch * scratch;
        sum += last * narrow;
    }
    return sum * last;
}

/* The inner region has one thread unless the outer one has. */
CASE(team_sizes)
{
    double sum = 0;
    int n = count;
    for (int step = 0; step < 3; step++) {
#pragma omp parallel for if (step != 1) num_threads(2 + 3 * step) reduction(+ : sum)
        for (int i = 0; i < 4; i++) {
            double row = 0;
#pragma omp parallel for reduction(+ : row)
            for (int j = 0; j < n; j++)
                row += x[j] * x[(i + step) * 5];
            sum += row * row;
        }
    }
    return sum;
}

int main(void)
{
    check_schedules();
    check_reductions();
    check_privates();
    check_team_sizes();
    return 0;
}
