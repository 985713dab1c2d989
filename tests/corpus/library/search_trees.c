// The trees of search.h. The weights depend on depth, so the shape must be the library's own.
#define _GNU_SOURCE
#include "both_modes.h"

#include <search.h>

enum { N = 24 };
static volatile int count = N;
static double total;

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add(const void *node, VISIT visit, int depth)
{
    if (visit == postorder || visit == leaf)
        total += (1 + depth) * sin(**(double *const *)node);
}

static double weighted(double *x)
{
    void *root = NULL;
    char name[8];
    for (int i = 0; i < count; i++) {
        double *key = malloc(sizeof *key);
        *key = x[i] * x[0];
        tsearch(key, &root, compare);
    }
    total = 0;
    twalk(root, add);
    double wanted = x[3] * x[0], found = **(double **)tfind(&wanted, &root, compare);
    tdestroy(root, free);
    return total * found * (int)((char *)memccpy(name, "ab:cd", ':', count / 4) - name);
}

int main(void)
{
    double x[N];
    for (int i = 0; i < N; i++)
        x[i] = 0.5 + 0.04 * (i * 7 % N);
    CHECK_BOTH_MODES(weighted, x, N);
    return 0;
}
