/* A thread that waits for no other may as well run to its end when it is started. An idle one
 * then takes its place, for the program to join or detach. */
#include "library.h"

#include <pthread.h>

static void *give_back(void *result)
{
    return result;
}

HELPER void start_idle(pthread_t *handle, const pthread_attr_t *attributes, void *result)
{
    pthread_t idle;
    if (pthread_create(&idle, attributes, give_back, result))
        adcc_unsupported("a thread that cannot be started");
    *handle = idle;
}

int adcc_lib_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*work)(void *), void *argument)
{
    start_idle(handle, attributes, work(argument));
    return 0;
}

/* std::thread::_State, whose virtual functions are two destructors and the work. */
struct state {
    void (*const *methods)(struct state *);
};

void adcc_lib_start_thread(pthread_t *handle, struct state **owner,
                           __attribute__((unused)) void (*dependency)(void))
{
    struct state *state = *owner;
    *owner = NULL;
    state->methods[2](state);
    state->methods[1](state);
    start_idle(handle, NULL, NULL);
}
