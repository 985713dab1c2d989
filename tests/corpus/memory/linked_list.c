// A linked list that is built, reversed in place, and freed node by node as it is read.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

typedef struct Node {
    struct Node *next;
    double value;
} Node;

static double listed(const double *x, int n)
{
    Node *head = NULL, *reversed = NULL;
    for (int i = 0; i < n; i++) {
        Node *node = malloc(sizeof *node);
        *node = (Node){head, head ? x[i] * cos(head->value) : x[i]};
        head = node;
    }
    while (head) {
        Node *rest = head->next;
        head->next = reversed;
        reversed = head;
        head = rest;
    }
    double value = 1;
    while (reversed) {
        Node *rest = reversed->next;
        value = value * reversed->value + 0.5;
        free(reversed);
        reversed = rest;
    }
    return value;
}

static volatile int count = N;
static double primal(double *x)
{
    return listed(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 84);
    __enzyme_autodiff((void *)listed, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
