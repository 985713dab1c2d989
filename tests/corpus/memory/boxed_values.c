// A value is a double, or an address in the payload of a NaN. LLVM boxes two addresses at once.
#include "check.h"

void __enzyme_autodiff(void *, ...);

typedef uint64_t value;
static const value boxed = 0xfffc000000000000;

struct pair {
    value left, right;
};

static value number(double real)
{
    value bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static value pair(value left, value right)
{
    struct pair *p = malloc(sizeof *p);
    *p = (struct pair){left, right};
    return boxed | (uintptr_t)p;
}

static double evaluate(value v)
{
    double real;
    memcpy(&real, &v, sizeof real);
    if ((v & boxed) != boxed)
        return real;
    struct pair *p = (struct pair *)(v & ~boxed);
    real = evaluate(p->left) * sin(evaluate(p->right));
    free(p);
    return real;
}

static double tree(double *x)
{
    value root = number(x[0]);
    for (int i = 1; i < 4; i++)
        root = pair(root, pair(number(x[i]), number(x[0] * i)));
    return evaluate(root);
}

int main(void)
{
    double x[4] = {0.7, 1.3, 0.45, 2.1}, dx[4] = {0};
    __enzyme_autodiff((void *)tree, enzyme_dup, x, dx);
    check_gradient(tree, x, dx, 4);
    return 0;
}
