// Many threads call one gradient at once, with no race and the same answer.
// RUN: %cc -O2 -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll | opt -passes=forceattrs -force-attribute=sanitize_thread -o %t.bc
// RUN: %cc -O1 -w -fsanitize=thread %t.bc -lm -o %t && %t
#include "model.h"

#include <pthread.h>

enum { THREADS = 8, CALLS = 200, STEPS = 300 };

static const double point[] = {0.7, 0.9};
static double expected[2];

static double short_run(double *x)
{
    return model(x, 4);
}

static void *work(void *unused)
{
    for (int call = 0; call < CALLS; call++) {
        double dx[2];
        gradient(point, dx, STEPS);
        check_close("the gradient", dx[0] == expected[0] && dx[1] == expected[1], 1, 0);
    }
    return unused;
}

int main(void)
{
    gradient(point, expected, 4);
    check_gradient(short_run, point, expected, 2);
    gradient(point, expected, STEPS);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
