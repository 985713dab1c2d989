// A pointer is the caller's array of unions or a temporary copy of it, on the stack or the heap.
// The shadow holds an earlier gradient, which must not be taken for a pointer's shadow.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

union word {
    double number;
    const double *address;
};

static volatile int indirect = -1;

static double sum_of(const union word *words, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += sin(i == indirect ? *words[i].address : words[i].number) * i;
    return sum;
}

static double total(union word *words, int n, int place)
{
    union word stack[N], *heap = malloc(n * sizeof *heap);
    union word *used = place == 0 ? words : place == 1 ? stack : heap;
    if (place)
        memcpy(used, words, n * sizeof *used);
    double sum = sum_of(used, n);
    free(heap);
    return sum;
}

static volatile int count = N;

static double thrice(double *x)
{
    union word words[N];
    memcpy(words, x, sizeof words);
    return 3 * total(words, count, 0);
}

int main(void)
{
    double x[N], dx[N];
    union word words[N], shadow[N] = {0};
    check_fill(x, N, -1, 1, 5);
    memcpy(words, x, sizeof words);
    for (volatile int place = 0; place < 3; place++)
        __enzyme_autodiff(total, enzyme_dup, words, shadow, count, place);
    memcpy(dx, shadow, sizeof dx);
    check_gradient(thrice, x, dx, N);
    return 0;
}
