// Computed gotos, and a setjmp that nothing jumps to.
#include "cases.h"

#include <setjmp.h>

CASE(threaded_interpreter)
{
    static void *handlers[] = {&&add, &&multiply, &&again, &&done};
    static const unsigned char program[] = {0, 1, 1, 0, 2, 3};
    const unsigned char *next = program;
    double value = 1;
    int used = 0;
    goto *handlers[*next++];
add:
    value += sin(x[used++]);
    goto *handlers[*next++];
multiply:
    value *= x[used++];
    goto *handlers[*next++];
again:
    next = used < count ? program : next;
    goto *handlers[*next++];
done:
    return value;
}

struct solver {
    jmp_buf on_error;
    double sum;
};

static void add_root(struct solver *solver, double value)
{
    if (value < 0)
        longjmp(solver->on_error, 1);
    solver->sum += sqrt(value) * solver->sum;
}

CASE(handler_that_never_runs)
{
    struct solver solver = {.sum = x[0]};
    if (setjmp(solver.on_error))
        return -1;
    for (int i = 0; i < count / 2; i++)
        add_root(&solver, x[i]);
    return solver.sum;
}
