// Each result is the same in any order of the threads, but the steps that lead to it are not.
// FLAGS: -fopenmp
#include "threads.h"

CASE(locks)
{
    double product = 1, other = 1, chain = 0;
    omp_lock_t lock;
    int n = count;
    omp_init_lock(&lock);
#pragma omp parallel for schedule(dynamic) ordered
    for (int i = 0; i < n; i++) {
#pragma omp critical(outer)
        {
            product *= 0.5 + x[i];
#pragma omp critical(inner)
            product *= 1 + x[0] / 50;
        }
        omp_set_lock(&lock);
        other = other + x[i] / 9 + other * x[i] / 9;
        omp_unset_lock(&lock);
#pragma omp ordered
        chain = sin(chain + x[i]) + chain / 2;
    }
    omp_destroy_lock(&lock);
    return log(product) + log(other) + chain;
}

/* `seen` ends as the sum of the products of all pairs. */
CASE(atomics)
{
    double sums[2] = {0}, product = 1, total = 0, seen = 0, copy = 0;
    int n = count, next = 0;
#pragma omp parallel
    for (;;) {
        int i;
        double before;
#pragma omp atomic capture
        i = next++;
        if (i >= n)
            break;
#pragma omp atomic
        sums[i & 1] -= x[i] * x[0];
#pragma omp atomic
        product *= 0.5 + x[i];
#pragma omp atomic capture
        {
            before = total;
            total += x[i];
        }
#pragma omp atomic
        seen += before * x[i];
#pragma omp atomic write
        copy = x[1] * x[2];
    }
    return sums[0] * sums[1] + log(product) + seen + copy;
}

static __attribute__((noinline)) void wait_for_all(void)
{
#pragma omp barrier
}

CASE(phases)
{
    double a = 0, b = 0, c = 0, next[N];
    int n = count;
#pragma omp parallel
    for (int step = 0; step < 3; step++) {
#pragma omp sections
        {
#pragma omp section
            a = x[0] * x[n - 1] + c;
#pragma omp section
            b = sin(x[1] + c);
        }
#pragma omp master
        c = a * b / 2;
        wait_for_all();
#pragma omp for nowait
        for (int i = 0; i < n; i++)
            next[i] = c * x[(i + 7) % n] + x[i] / 2;
        wait_for_all();
#pragma omp single
        memcpy(x, next, sizeof next);
    }
    return c + x[5] * x[40];
}

/* Nothing in the first region is active. */
CASE(inactive_region)
{
    int order[N], n = count;
    double sum = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        order[i] = i * 7 % n;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[order[i]];
    return sum;
}

int main(void)
{
    check_locks();
    check_atomics();
    check_phases();
    check_inactive_region();
    return 0;
}
