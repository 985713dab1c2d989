// Sorting and searching with comparators, on numbers, on records with ties, and on pointers.
#define _GNU_SOURCE
#include "cases.h"

#include <search.h>

struct record {
    int key;
    double value;
};

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int by_key(const void *a, const void *b)
{
    return ((const struct record *)a)->key - ((const struct record *)b)->key;
}

static int by_distance(const void *a, const void *b, void *centre)
{
    double first = fabs(**(double *const *)a - *(double *)centre);
    double second = fabs(**(double *const *)b - *(double *)centre);
    return (first > second) - (first < second);
}

CASE(numbers)
{
    qsort(x, count - 3, sizeof *x, by_value);
    qsort(x + 1, count - N, sizeof *x, by_value);
    return weigh(x, N);
}

CASE(records_with_ties)
{
    struct record records[N], wanted = {2, 0};
    for (int i = 0; i < N; i++)
        records[i] = (struct record){i * 7 % 5, x[i]};
    qsort(records, count, sizeof *records, by_key);
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += sin(records[i].value * i);
    struct record *found = bsearch(&wanted, records, count, sizeof *records, by_key);
    return sum * found->value;
}

CASE(pointers_with_context)
{
    double *nearest[N], centre = x[3];
    for (int i = 0; i < N; i++)
        nearest[i] = &x[i];
    qsort_r(nearest, count, sizeof *nearest, by_distance, &centre);
    return *nearest[1] * sin(*nearest[2]) + *nearest[N - 1];
}

CASE(linear_search)
{
    struct record records[N];
    size_t used = 0;
    for (int i = 0; i < count; i++) {
        struct record fresh = {i * i % 7, x[i]};
        ((struct record *)lsearch(&fresh, records, &used, sizeof fresh, by_key))->value *= x[i];
    }
    struct record present = {4, 0}, absent = {3, 0};
    if (lfind(&absent, records, &used, sizeof absent, by_key))
        abort();
    return ((struct record *)lfind(&present, records, &used, sizeof present, by_key))->value;
}
