// Lanes past a loop's end touch nothing: each array ends where its page does.
// FLAGS: -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

void __enzyme_autodiff(void *, ...);

enum { TERMS = 5, MOST = 45 };

static double fit(const double *points, const int *order, int n, int terms)
{
    const double *c = points - TERMS;
    double sum = 0;
    for (int i = 0; i < n; i++) {
        double value = points[2 * order[i]];
        for (int j = 0; j < terms; j++)
            value = value * points[2 * i] + c[j];
        sum += value / points[2 * i + 1];
    }
    return sum;
}

static char *end_of_page(void)
{
    long page = sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + page, page, PROT_NONE))
        exit(2);
    return start + page;
}

static int *order;
static volatile int count, terms = TERMS;
static double primal(double *x)
{
    return fit(x + TERMS, order, count, terms);
}

int main(void)
{
    char *ends[] = {end_of_page(), end_of_page(), end_of_page()};
    for (count = 0; count <= MOST; count++) {
        int length = TERMS + 2 * count;
        double *x = (double *)ends[0] - length, *dx = (double *)ends[1] - length;
        order = (int *)ends[2] - count;
        for (int i = 0; i < count; i++)
            order[i] = i * 5 % count;
        check_fill(x, length, 0.5, 1, count);
        memset(dx, 0, length * sizeof *dx);
        __enzyme_autodiff((void *)fit, enzyme_dup, x + TERMS, dx + TERMS, enzyme_const, order,
                          enzyme_const, count, enzyme_const, terms);
        check_gradient(primal, x, dx, length);
    }
    return 0;
}
