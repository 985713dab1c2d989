// The thread's function gets no argument: only a private global links it to the active data.
// Its result is asked for, so it is not run as a call.
// REFUSE: pthread_create
#include <pthread.h>

double __enzyme_autodiff(void *, ...);

static double shared;

static void *square(void *unused)
{
    shared *= shared;
    return unused;
}

static double on_thread(double x)
{
    pthread_t thread;
    void *result;
    shared = x;
    pthread_create(&thread, 0, square, 0);
    pthread_join(thread, &result);
    return shared;
}

int main(void)
{
    return __enzyme_autodiff((void *)on_thread, 3.0) != 6;
}
