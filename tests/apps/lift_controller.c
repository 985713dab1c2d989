// The comfort of a ride in a lift, from the gains of its firmware. Tasks are stackless coroutines
// on a timer list, signals go through a bank of registers, and posted events carry a word each.
#include "check.h"

#include <stdatomic.h>
#include <sys/queue.h>

void __enzyme_autodiff(void *, ...);

enum { INPUTS = 5, TICKS = 60 };
enum { REG_STATUS, REG_HEIGHT, REG_SPEED, REG_TORQUE, REGISTERS };

#define BEGIN(task)                                                                                \
    switch ((task)->line) {                                                                        \
    case 0:
#define SLEEP(task, ticks)                                                                         \
    do {                                                                                           \
        (task)->line = __LINE__;                                                                   \
        return ticks;                                                                              \
    case __LINE__:;                                                                                \
    } while (0)
#define END                                                                                        \
    }                                                                                              \
    return -1

struct task {
    TAILQ_ENTRY(task) timers;
    int line, due;
    int (*run)(struct task *);
    void *context;
};

struct regulator {
    double gain, damping, reset, integral, target;
};

struct event {
    SLIST_ENTRY(event) link;
    void (*handle)(uintptr_t context, uint64_t word);
    uintptr_t context;
    uint64_t word;
};

static volatile uint64_t registers[REGISTERS];
static atomic_uint interrupts;
static TAILQ_HEAD(, task) timers;
static SLIST_HEAD(, event) events;

static uint64_t word_of(double value)
{
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

static double value_of(uint64_t word)
{
    double value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static void schedule(struct task *task, int due)
{
    struct task *later;
    task->due = due;
    TAILQ_FOREACH(later, &timers, timers)
    {
        if (later->due > due) {
            TAILQ_INSERT_BEFORE(later, task, timers);
            return;
        }
    }
    TAILQ_INSERT_TAIL(&timers, task, timers);
}

static void retarget(uintptr_t context, uint64_t word)
{
    ((struct regulator *)context)->target += value_of(word);
}

static int dispatcher(struct task *task)
{
    static int floors;
    BEGIN(task);
    for (floors = 0; floors < 3; floors++) {
        struct event *e = malloc(sizeof *e);
        *e = (struct event){.handle = retarget,
                            (uintptr_t)task->context,
                            word_of(3 - 0.1 * value_of(registers[REG_SPEED]))};
        SLIST_INSERT_HEAD(&events, e, link);
        SLEEP(task, 14);
    }
    END;
}

static int regulate(struct task *task)
{
    struct regulator *r = task->context;
    BEGIN(task);
    while (!(registers[REG_STATUS] & 1))
        SLEEP(task, 1);
    for (;;) {
        double error = r->target - value_of(registers[REG_HEIGHT]);
        r->integral += r->reset * error;
        registers[REG_TORQUE] = word_of(
            4 * tanh((r->gain * error + r->integral - r->damping * value_of(registers[REG_SPEED])) /
                     4));
        SLEEP(task, 2);
    }
    END;
}

static double discomfort(double *x)
{
    struct regulator r = {x[0], x[1], x[2]};
    struct task tasks[] = {{.run = dispatcher, .context = &r}, {.run = regulate, .context = &r}};
    double height = 0, speed = 0, total = 0;
    for (int i = 0; i < REGISTERS; i++)
        registers[i] = 0;
    TAILQ_INIT(&timers);
    schedule(&tasks[0], 0);
    schedule(&tasks[1], 1);
    for (int now = 0; now < TICKS; now++) {
        atomic_fetch_add(&interrupts, 1);
        registers[REG_STATUS] |= now > 2;
        for (struct task *t; (t = TAILQ_FIRST(&timers)) && t->due <= now;) {
            TAILQ_REMOVE(&timers, t, timers);
            int delay = t->run(t);
            if (delay > 0)
                schedule(t, now + delay);
        }
        for (struct event *e; (e = SLIST_FIRST(&events)); free(e)) {
            SLIST_REMOVE_HEAD(&events, link);
            e->handle(e->context, e->word);
        }
        double acceleration = (value_of(registers[REG_TORQUE]) - x[4] * speed) / x[3];
        registers[REG_SPEED] = word_of(speed += 0.1 * acceleration);
        registers[REG_HEIGHT] = word_of(height += 0.1 * speed);
        total += 0.01 * acceleration * acceleration;
    }
    return total + pow(height - r.target, 2);
}

int main(void)
{
    double x[INPUTS] = {1.8, 2.2, 0.02, 1.3, 0.25}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)discomfort, enzyme_dup, x, dx);
    check_gradient(discomfort, x, dx, INPUTS);
    return 0;
}
