/* Delivery cost on a congested road grid, loading orders one after another. */
// LEVELS: O0
#include "check.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 5, NODES = SIDE * SIDE };
typedef struct {
    int from, to, next;
    float length;
    double time, load;
} Road;
typedef struct {
    double key;
    int node;
} Entry;
typedef struct {
    Road *roads;
    int nroads, first[NODES], nheap;
    Entry *heap;
    double *dist;
    int *via;
} Planner;

static void *xrealloc(void *p, size_t bytes)
{
    if (!(p = realloc(p, bytes))) {
        fputs("out of memory\n", stderr);
        exit(2);
    }
    return p;
}

static void add_road(Planner *p, int a, int b)
{
    p->roads = xrealloc(p->roads, (p->nroads + 1) * sizeof(Road));
    p->roads[p->nroads] = (Road){a, b, p->first[a], 6 + 3 * sinf(1.7f * a + 0.61f * b), 0, 0};
    p->first[a] = p->nroads++;
}

static void swap(void *a, void *b, size_t size)
{
    unsigned char tmp[size];
    memcpy(tmp, a, size);
    memcpy(a, b, size);
    memcpy(b, tmp, size);
}

static void heap_push(Planner *p, Entry e)
{
    int i = p->nheap++;
    p->heap[i] = e;
    for (; i && p->heap[(i - 1) / 2].key > p->heap[i].key; i = (i - 1) / 2)
        swap(&p->heap[i], &p->heap[(i - 1) / 2], sizeof e);
}

static Entry heap_pop(Planner *p)
{
    Entry *h = p->heap, top = h[0];
    h[0] = h[--p->nheap];
    for (int i = 0, c; (c = 2 * i + 1) < p->nheap; i = c) {
        if (c + 1 < p->nheap && h[c + 1].key < h[c].key)
            c++;
        if (h[i].key <= h[c].key)
            break;
        swap(h + i, h + c, sizeof *h);
    }
    return top;
}

static double shortest(Planner *p, int from, int to)
{
    for (int i = 0; i < NODES; i++) {
        p->dist[i] = DBL_MAX;
        p->via[i] = -1;
    }
    p->dist[from] = 0;
    p->nheap = 0;
    heap_push(p, (Entry){0, from});
    while (p->nheap) {
        Entry e = heap_pop(p);
        if (e.node == to)
            return e.key;
        if (e.key > p->dist[e.node])
            continue;
        for (int k = p->first[e.node]; k >= 0; k = p->roads[k].next) {
            Road *r = &p->roads[k];
            if (e.key + r->time >= p->dist[r->to])
                continue;
            p->dist[r->to] = e.key + r->time;
            p->via[r->to] = k;
            heap_push(p, (Entry){p->dist[r->to], r->to});
        }
    }
    return INFINITY;
}

/* x: speed, capacity, congestion exponent, deadline, then tonnage per order */
static double objective(const double *x, int n)
{
    Planner p = {0};
    memset(p.first, -1, sizeof p.first);
    for (int i = 0; i < NODES; i++) {
        if (i % SIDE) {
            add_road(&p, i, i - 1);
            add_road(&p, i - 1, i);
        }
        if (i >= SIDE) {
            add_road(&p, i, i - SIDE);
            add_road(&p, i - SIDE, i);
        }
    }
    char *work =
        xrealloc(NULL, (p.nroads + 1) * sizeof(Entry) + NODES * (sizeof(double) + sizeof(int)));
    p.heap = (Entry *)work;
    p.dist = (double *)(p.heap + p.nroads + 1);
    p.via = (int *)(p.dist + NODES);
    double cost = 0;
    for (int order = 4; order < n; order++) {
        int depot = order % 2, shop = NODES - 1 - (order * 5) % 13;
        for (Road *r = p.roads; r < p.roads + p.nroads; r++)
            r->time = r->length / x[0] * (1 + 0.15 * pow((2 + r->load) / x[1], x[2]));
        double hours = shortest(&p, depot, shop);
        if (!isfinite(hours)) {
            fprintf(stderr, "shop %d unreachable\n", shop);
            continue;
        }
        for (int k = p.via[shop]; k >= 0; k = p.via[p.roads[k].from])
            p.roads[k].load += x[order];
        cost += x[order] * hours + 10 * erfc((x[3] - hours) / 0.4) + cbrt(x[order]);
    }
    free(work);
    free(p.roads);
    return cost;
}

void __enzyme_autodiff(void *, ...);

enum { INPUTS = 10 };

static double primal(double *x)
{
    return objective(x, INPUTS);
}

int main(void)
{
    double x[INPUTS] = {47, 14, 3.2, 0.8, 6.1, 8.3, 4.7, 9.2, 5.5, 7.4}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)objective, enzyme_dup, x, dx, enzyme_const, (int)INPUTS);
    check_gradient(primal, x, dx, INPUTS);
    return 0;
}
