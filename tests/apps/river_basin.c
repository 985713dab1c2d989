// Rainfall and runoff in a river basin: the misfit of the outlet's hydrograph, from the soil and
// channel constants. Reaches sit on intrusive lists and end in a ring buffer of their own length.
#include "check.h"

#include <stdbool.h>
#include <stddef.h>

void __enzyme_autodiff(void *, ...);

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

enum { DAYS = 20, INPUTS = 6 };

struct link {
    struct link *next, *previous;
};

struct reach {
    char name[12];
    float area;
    double soil, snow;
    struct link sibling, tributaries;
    unsigned head : 5, lag : 5, alpine : 1;
    double in_transit[];
};

struct constants {
    double capacity, shape, recession, melt, threshold, attenuation;
};

struct weather {
    float rain, temperature;
};

static void list_append(struct link *list, struct link *item)
{
    item->previous = list->previous;
    item->next = list;
    list->previous->next = item;
    list->previous = item;
}

static struct reach *reach_new(struct reach *below, const char *name, float area, unsigned lag)
{
    struct reach *r = calloc(1, sizeof *r + lag * sizeof r->in_transit[0]);
    if (!r) {
        perror("reach_new");
        exit(2);
    }
    snprintf(r->name, sizeof r->name, "%s", name);
    r->area = area;
    r->lag = lag;
    r->alpine = strstr(name, "peak") != NULL;
    r->tributaries.next = r->tributaries.previous = &r->tributaries;
    if (below)
        list_append(&below->tributaries, &r->sibling);
    return r;
}

static void reach_free(struct reach *r)
{
    for (struct link *l = r->tributaries.next, *next; l != &r->tributaries; l = next) {
        next = l->next;
        reach_free(CONTAINER_OF(l, struct reach, sibling));
    }
    free(r);
}

static double runoff(struct reach *r, const struct constants *c, struct weather w)
{
    double temperature = w.temperature - (r->alpine ? 6 : 0), water = w.rain;
    bool freezing = temperature < c->threshold;
    if (freezing) {
        r->snow += water;
        water = 0;
    } else {
        double melted = fmin(r->snow, c->melt * (temperature - c->threshold));
        r->snow -= melted;
        water += melted;
    }
    double quick = water * pow(fmin(r->soil / c->capacity, 1), c->shape);
    r->soil += water - quick;
    double slow = c->recession * r->soil;
    r->soil -= slow;
    return r->area * (quick + slow);
}

static double discharge(struct reach *r, const struct constants *c, struct weather w)
{
    double inflow = runoff(r, c, w);
    for (struct link *l = r->tributaries.next; l != &r->tributaries; l = l->next)
        inflow += discharge(CONTAINER_OF(l, struct reach, sibling), c, w);
    double outflow = r->in_transit[r->head];
    r->in_transit[r->head] = inflow + c->attenuation * outflow;
    r->head = (r->head + 1) % r->lag;
    return (1 - c->attenuation) * outflow;
}

static double misfit(double *x)
{
    struct constants c;
    memcpy(&c, x, sizeof c);
    struct reach *outlet = reach_new(NULL, "estuary", 1.5f, 1);
    struct reach *valley = reach_new(outlet, "valley", 2, 2);
    reach_new(valley, "north peak", 0.7f, 3);
    reach_new(valley, "south peak", 0.4f, 2);
    reach_new(outlet, "marsh", 1.1f, 4);

    double error = 0;
    for (int day = 0; day < DAYS; day++) {
        struct weather w = {(day * 7 % 5) * 2.5f, 2 + 0.55f * day};
        double observed = 4 + 0.8 * day,
               residual = sqrt(1 + discharge(outlet, &c, w)) - sqrt(observed);
        error += residual * residual;
    }
    reach_free(outlet);
    return error / DAYS;
}

int main(void)
{
    double x[INPUTS] = {40, 1.7, 0.08, 1.3, 0.6, 0.3}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)misfit, enzyme_dup, x, dx);
    check_gradient(misfit, x, dx, INPUTS);
    return 0;
}
