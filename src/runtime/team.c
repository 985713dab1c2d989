/* Parallel regions on libomp. The reverse sweep forks as many threads as the forward sweep had, and
 * each undoes its namesake's work. */
#include "team.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

struct location {
    int32_t reserved, flags, unused[2];
    const char *source;
};

void __kmpc_fork_call(const struct location *where, int32_t count, void *function, ...);
void __kmpc_push_num_threads(const struct location *where, int32_t thread, int32_t count);
void __kmpc_barrier(const struct location *where, int32_t thread);
int32_t __kmpc_global_thread_num(const struct location *where);
int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_max_threads(void);
int omp_get_dynamic(void);
void omp_set_dynamic(int dynamic);

static const struct location adcc_team_here = {.flags = 2, .source = ";adcc;adcc;0;0;;"};

typedef void region_body(void *arguments, int32_t *thread, int32_t *number, void *frame,
                         struct tape *tape);

struct share {
    void *frame;
    struct tape *tape;
    char *mark;
    struct deferred *deferred;
};

/* The record of one run of a region. */
struct run {
    uint64_t size, events;
    struct share shares[];
};

struct job {
    struct tape *tape;
    region_body *body;
    void *arguments;
    struct run **run; /* NULL if no reverse sweep follows */
    uint64_t frame_bytes;
    uint32_t capacity;
    bool nested;
};

OUTLINE void adcc_team_pause(unsigned *rounds)
{
    enum { BUSY_ROUNDS = 200 };
    if (++*rounds > BUSY_ROUNDS)
        sched_yield();
}

OUTLINE void *adcc_team_allocate(uint64_t bytes)
{
    enum { ALIGN = _Alignof(struct seat) };
    void *block = aligned_alloc(ALIGN, (bytes + ALIGN - 1) / ALIGN * ALIGN);
    if (!block)
        adcc_stop("out of memory for the tape");
    return memset(block, 0, bytes);
}

static void disband(void *block, uintptr_t second, uintptr_t third)
{
    struct team *team = block;
    (void)second, (void)third;
    team->seats[0]->tape->seat = NULL;
    for (uint32_t i = 0; i < team->capacity; i++) {
        if (i && team->seats[i]->tape)
            adcc_tape_close_to(team->seats[i]->tape, i);
        free(team->seats[i]->copies);
        free(team->seats[i]);
    }
    free((void *)team->seats);
    free(team);
}

static void add_seats(struct team *team, uint32_t capacity)
{
    struct seat **seats = (struct seat **)adcc_team_allocate(capacity * sizeof *seats);
    for (uint32_t i = 0; i < capacity; i++) {
        seats[i] = i < team->capacity ? team->seats[i] : adcc_team_allocate(sizeof **seats);
        seats[i]->team = team;
        seats[i]->number = i;
    }
    free((void *)team->seats);
    team->seats = seats;
    team->capacity = capacity;
}

/* Giving back a run's record gives back what its threads took from their own tapes. */
static void forget(void *block, uintptr_t second, uintptr_t third)
{
    const struct run *run = block;
    (void)second, (void)third;
    for (uint64_t i = 1; i < run->size; i++)
        adcc_tape_release(run->shares[i].tape, run->shares[i].mark, run->shares[i].deferred);
}

static void make_room(const struct job *job, uint32_t size)
{
    struct tape *tape = job->tape;
    if (!tape->seat) {
        struct team *team = adcc_team_allocate(sizeof *team);
        add_seats(team, 1);
        tape->seat = team->seats[0];
        tape->seat->tape = tape;
        adcc_tape_defer(tape, disband, team, 0, 0);
    }
    if (tape->seat->team->capacity < size)
        add_seats(tape->seat->team, size);
    if (!job->run)
        return;
    *job->run = adcc_tape_reserve(tape, sizeof(struct run) + size * sizeof(struct share), 8);
    (*job->run)->size = 0;
    adcc_tape_defer(tape, forget, *job->run, 0, 0);
}

/* A region of one thread inside another leaves that thread in its seat. */
static struct tape *sit_down(const struct job *job, uint32_t number, uint32_t size)
{
    if (job->nested)
        return job->tape;
    struct seat *seat = job->tape->seat->team->seats[number];
    if (!seat->tape) {
        seat->tape = adcc_tape_open_from(number);
        seat->tape->seat = seat;
    }
    seat->team_size = size;
    return seat->tape;
}

static void run_forward(int32_t *thread, int32_t *bound, const struct job *job)
{
    uint32_t number = (uint32_t)omp_get_thread_num(), size = (uint32_t)omp_get_num_threads();
    if (job->nested && size > 1)
        adcc_stop("nested parallel regions with more than one thread at each level are not "
                  "supported");
    if (size > job->capacity) {
        if (!number)
            make_room(job, size);
        __kmpc_barrier(&adcc_team_here, *thread);
    }
    struct tape *tape = sit_down(job, number, size);
    struct share share = {NULL, tape, tape->top, tape->deferred};
    if (job->run) {
        share.frame = adcc_tape_reserve(tape, job->frame_bytes, 8);
        (*job->run)->shares[number] = share;
        if (!number)
            (*job->run)->size = size;
    }
    job->body(job->arguments, thread, bound, share.frame, tape);
}

static void run_reverse(int32_t *thread, int32_t *bound, const struct job *job)
{
    uint32_t number = (uint32_t)omp_get_thread_num(), size = (uint32_t)omp_get_num_threads();
    if (size != (*job->run)->size)
        adcc_stop(
            "the reverse sweep of a parallel region got fewer threads than its forward sweep");
    struct tape *tape = sit_down(job, number, size);
    job->body(job->arguments, thread, bound, (*job->run)->shares[number].frame, tape);
    drop_claim(tape->seat);
}

static void ask_for_threads(uint64_t count)
{
    __kmpc_push_num_threads(&adcc_team_here, __kmpc_global_thread_num(&adcc_team_here),
                            (int32_t)count);
}

OUTLINE void adcc_team_fork(struct tape *tape, region_body *body, void *arguments, struct run **run,
                            uint64_t frame_bytes, uint32_t parallel)
{
    struct job job = {tape, body, arguments, run, frame_bytes, 1, seat_of(tape)};
    if (!job.nested)
        job.capacity = (uint32_t)omp_get_max_threads();
    make_room(&job, job.capacity);
    if (!job.nested)
        tape->seat->team->clock = 0;
    if (!parallel)
        ask_for_threads(1);
    __kmpc_fork_call(&adcc_team_here, 1, (void *)run_forward, &job);
    if (job.nested)
        return;
    tape->seat->team_size = 1;
    if (run)
        (*run)->events = tape->seat->team->clock;
}

OUTLINE void adcc_team_fork_reverse(struct tape *tape, region_body *body, void *arguments,
                                    struct run **run)
{
    struct job job = {tape, body, arguments, run, .nested = seat_of(tape)};
    int dynamic = omp_get_dynamic();
    if (!job.nested)
        tape->seat->team->clock = (*run)->events;
    omp_set_dynamic(0);
    ask_for_threads((*run)->size);
    __kmpc_fork_call(&adcc_team_here, 1, (void *)run_reverse, &job);
    omp_set_dynamic(dynamic);
    if (!job.nested)
        tape->seat->team_size = 1;
}

/* Whether a construct that binds to a team has more than one thread. */
OUTLINE bool adcc_team_attend(const struct tape *tape)
{
    if (omp_get_num_threads() == 1)
        return false;
    if (!seat_of(tape))
        adcc_stop("an OpenMP construct binds to a parallel region that began outside the "
                  "differentiated function; differentiate the whole region");
    return true;
}

OUTLINE void adcc_team_barrier(const struct tape *tape, bool attended)
{
    if (!attended)
        return;
    drop_claim(tape->seat);
    __kmpc_barrier(&adcc_team_here, __kmpc_global_thread_num(&adcc_team_here));
}

/* Events are numbered in an order that agrees with all synchronisation between the threads. */
OUTLINE uint64_t adcc_team_event(const struct tape *tape)
{
    const struct seat *seat = seat_of(tape);
    return seat ? __atomic_add_fetch(&seat->team->clock, 1, __ATOMIC_ACQ_REL) : 0;
}

OUTLINE void adcc_team_undo_event(const struct tape *tape, uint64_t event)
{
    if (!event)
        return;
    uint64_t *clock = &tape->seat->team->clock;
    drop_claim(tape->seat);
    for (unsigned rounds = 0; __atomic_load_n(clock, __ATOMIC_ACQUIRE) != event;)
        adcc_team_pause(&rounds);
    __atomic_store_n(clock, event - 1, __ATOMIC_RELEASE);
}

static void lock(uint32_t *word)
{
    for (unsigned rounds = 0; __atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE);)
        while (__atomic_load_n(word, __ATOMIC_RELAXED))
            adcc_team_pause(&rounds);
}

static uint32_t adcc_team_atomic_lock;

OUTLINE void adcc_team_begin_atomic(void)
{
    lock(&adcc_team_atomic_lock);
}

OUTLINE void adcc_team_end_atomic(void)
{
    __atomic_store_n(&adcc_team_atomic_lock, 0, __ATOMIC_RELEASE);
}

/* The table of origins is the first thread's, and is lent to one thread at a time. */
OUTLINE void adcc_team_borrow_table(struct tape *tape)
{
    const struct seat *seat = seat_of(tape);
    if (!seat)
        return;
    lock(&seat->team->lock);
    tape->table = seat->team->seats[0]->tape->table;
}

OUTLINE void adcc_team_return_table(const struct tape *tape)
{
    const struct seat *seat = seat_of(tape);
    if (!seat)
        return;
    seat->team->seats[0]->tape->table = tape->table;
    __atomic_store_n(&seat->team->lock, 0, __ATOMIC_RELEASE);
}
