// Threads that wait for nothing but a lock.
#include "cases.h"

#include <pthread.h>

struct job {
    pthread_t thread;
    const double *input;
    double *total;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *work(void *argument)
{
    struct job *job = argument;
    double part = weigh(job->input, 4);
    pthread_mutex_lock(&lock);
    *job->total += part * part;
    pthread_mutex_unlock(&lock);
    return NULL;
}

CASE(shared_sum)
{
    struct job jobs[N / 4];
    double total = 0;
    for (size_t i = 0; i < N / 4; i++) {
        jobs[i] = (struct job){.input = x + 4 * i, .total = &total};
        if (pthread_create(&jobs[i].thread, NULL, work, &jobs[i]))
            abort();
    }
    for (int i = 0; i < N / 4; i++)
        pthread_join(jobs[i].thread, NULL);
    return total;
}
