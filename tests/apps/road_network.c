// Total travel time in a congested road network, from the roads' free-flow times: trips are loaded
// in slices along shortest paths, found with a generic binary heap that moves its items bytewise.
#include "check.h"

#include <float.h>

void __enzyme_autodiff(void *, ...);

enum { TOWNS = 6, ROADS = 10, SLICES = 3 };

struct heap {
    char *items;
    size_t size, count, capacity;
    int (*before)(const void *, const void *);
};

struct road {
    int from, to;
    double free_time, capacity, flow;
    struct road *sibling;
};

struct visit {
    double time;
    int town;
};

struct trip {
    int from, to;
    double vehicles;
};

static void *item(const struct heap *h, size_t i)
{
    return h->items + i * h->size;
}

static void exchange(struct heap *h, size_t i, size_t j)
{
    char *a = item(h, i), *b = item(h, j), spare[64];
    memcpy(spare, a, h->size);
    memcpy(a, b, h->size);
    memcpy(b, spare, h->size);
}

static void heap_push(struct heap *h, const void *value)
{
    if (h->count == h->capacity)
        h->items = realloc(h->items, (h->capacity += 2) * h->size);
    memcpy(item(h, h->count), value, h->size);
    for (size_t i = h->count++; i && h->before(item(h, i), item(h, (i - 1) / 2)); i = (i - 1) / 2)
        exchange(h, i, (i - 1) / 2);
}

static int heap_pop(struct heap *h, void *value)
{
    if (!h->count)
        return 0;
    memcpy(value, h->items, h->size);
    memmove(h->items, item(h, --h->count), h->size);
    for (size_t i = 0, child; (child = 2 * i + 1) < h->count; i = child) {
        child += child + 1 < h->count && h->before(item(h, child + 1), item(h, child));
        if (!h->before(item(h, child), item(h, i)))
            break;
        exchange(h, i, child);
    }
    return 1;
}

static int earlier(const void *a, const void *b)
{
    return ((const struct visit *)a)->time < ((const struct visit *)b)->time;
}

static double travel_time(const struct road *r)
{
    return r->free_time * (1 + 0.15 * pow(r->flow / r->capacity, 4));
}

static double shortest_path(struct road **leaving, const struct trip *trip, struct road **via)
{
    double best[TOWNS];
    for (int t = 0; t < TOWNS; t++) {
        best[t] = DBL_MAX;
        via[t] = NULL;
    }
    struct heap open = {.size = sizeof(struct visit), .before = earlier};
    struct visit here = {best[trip->from] = 0, trip->from};
    heap_push(&open, &here);
    while (heap_pop(&open, &here) && here.town != trip->to)
        for (struct road *r = leaving[here.town]; r; r = r->sibling) {
            struct visit next = {here.time + travel_time(r), r->to};
            if (next.time >= best[r->to])
                continue;
            best[r->to] = next.time;
            via[r->to] = r;
            heap_push(&open, &next);
        }
    free(open.items);
    return here.time;
}

static double total_time(const double *free_times)
{
    static const int ends[ROADS][2] = {{0, 1}, {0, 2}, {1, 2}, {1, 3}, {2, 4},
                                       {3, 4}, {2, 3}, {3, 5}, {4, 5}, {1, 4}};
    static const struct trip trips[] = {{0, 5, 3}, {1, 5, 2}, {0, 4, 1.5}};
    struct road roads[ROADS], *leaving[TOWNS] = {0}, *via[TOWNS];
    for (int i = 0; i < ROADS; i++) {
        roads[i] = (struct road){ends[i][0],  ends[i][1], free_times[i],
                                 1 + 0.1 * i, 0,          leaving[ends[i][0]]};
        leaving[ends[i][0]] = &roads[i];
    }
    for (int slice = 0; slice < SLICES; slice++)
        for (const struct trip *t = trips; t < trips + 3; t++) {
            double demand = t->vehicles / SLICES * exp(-0.05 * shortest_path(leaving, t, via));
            for (struct road *r = via[t->to]; r; r = via[r->from])
                r->flow += demand;
        }
    double total = 0;
    for (int i = 0; i < ROADS; i++)
        total += roads[i].flow * travel_time(&roads[i]);
    return total;
}

static double primal(double *x)
{
    return total_time(x);
}

int main(void)
{
    double x[ROADS], dx[ROADS] = {0};
    check_fill(x, ROADS, 1, 2, 8);
    __enzyme_autodiff((void *)total_time, enzyme_dup, x, dx);
    check_gradient(primal, x, dx, ROADS);
    return 0;
}
