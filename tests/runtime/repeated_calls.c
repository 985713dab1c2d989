// After the first call, a million more leave nothing allocated; and ASan finds no fault or leak.
// RUN: %cc -O2 -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll -o %t.grad.ll
// RUN: %cc -O2 %t.grad.ll -lm -o %t && %t 1000000
// RUN: opt -passes=forceattrs -force-attribute=sanitize_address %t.grad.ll -o %t.bc
// RUN: %cc -O1 -w -fsanitize=address %t.bc -lm -o %t.asan && %t.asan 100
#include "model.h"

#include <malloc.h>

int main(int argc, char **argv)
{
    double x[] = {0.7, 0.9}, dx[2];
    gradient(x, dx, 20000);
    size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
    for (long call = strtol(argv[argc - 1], NULL, 10); call > 0; call--)
        gradient(x, dx, 2);
    return mallinfo2().uordblks + mallinfo2().hblkhd > before;
}
