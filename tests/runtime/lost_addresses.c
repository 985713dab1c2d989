// Addresses that the analyses cannot follow stop the program, and offsets within a block do not.
// RUN: %cc -O2 -S -emit-llvm %s -o %t.ll && %adcc %t.ll -o %t.out.ll && clang -w %t.out.ll -lm -o %t
// RUN: %t within
// RUN: not --crash %t across 2>&1 | FileCheck %s --check-prefix=DISTANCE
// RUN: not --crash %t linked 2>&1 | FileCheck %s --check-prefix=DISTANCE
// RUN: not --crash %t shifted 2>&1 | FileCheck %s --check-prefix=REBUILT
// RUN: not --crash %t printed 2>&1 | FileCheck %s --check-prefix=REBUILT
// DISTANCE: active data is addressed by its distance from another block
// REBUILT: an address that was rebuilt from bits or text
#include "check.h"

void __enzyme_autodiff(void *, ...);

static volatile int count = 2;

static double by_offset(double *base, double *item)
{
    volatile intptr_t offset = (intptr_t)item - (intptr_t)base;
    return sin(*(double *)((char *)base + offset));
}

struct node {
    intptr_t next;
    double value;
};

// The blocks are 48 bytes apart, and their shadows, which are aligned, 64.
static double linked(double *x)
{
    struct node *head = NULL;
    for (int i = 0; i < count; i++) {
        struct node *node = malloc(sizeof *node + 24);
        *node = (struct node){head ? (char *)head - (char *)node : 0, x[i]};
        head = node;
    }
    return ((struct node *)((char *)head + head->next))->value;
}

static double shifted(double *x)
{
    volatile uint64_t handle = (uint64_t)x << 16 | count;
    return *(double *)(handle >> 16);
}

static double printed(double *x)
{
    char text[32];
    void *address = NULL;
    snprintf(text, sizeof text, "%p", (void *)x);
    return sscanf(text, "%p", &address) == 1 ? *(double *)address : 0;
}

int main(int argc, char **argv)
{
    double x[] = {1, 2}, dx[3] = {0};
    if (argv[1][0] == 'l')
        __enzyme_autodiff((void *)linked, x, dx);
    else if (argv[1][0] == 's')
        __enzyme_autodiff((void *)shifted, x, dx);
    else if (argv[1][0] == 'p')
        __enzyme_autodiff((void *)printed, x, dx);
    else
        __enzyme_autodiff((void *)by_offset, x, dx, x + 1, dx + (argv[1][0] == 'w' ? 1 : 2));
    check_close("within a block", dx[1], cos(2), 1e-12);
    return 0;
}
