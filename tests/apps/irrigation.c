// The pumping cost of an irrigation network. Parts are kept in intrusive lists and found by name in
// an open hash table; flows come from Newton's method on the heads.
#include "both_modes.h"

#include <stddef.h>

#define OWNER(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define FOR_EACH(item, type, head)                                                                 \
    for (type *item = OWNER((head)->next, type, link); &item->link != (head);                      \
         item = OWNER(item->link.next, type, link))

struct link {
    struct link *next, *previous;
};

struct junction {
    char name[12];
    double head, demand, excess, slope;
    int fixed;
    struct link link;
};

struct part {
    struct junction *from, *to;
    struct link link;
    enum { PIPE, PUMP } kind;
    union {
        struct {
            double length, diameter;
        } pipe;
        struct {
            float shutoff;
            double droop;
        } pump;
    };
};

struct network {
    struct link junctions, parts;
    struct junction *table[16];
};

static void append(struct link *head, struct link *link)
{
    *link = (struct link){head, head->previous};
    head->previous = head->previous->next = link;
}

static struct junction *junction(struct network *net, const char *name)
{
    unsigned hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 ^ (unsigned char)*c;
    struct junction **slot;
    while (*(slot = &net->table[hash++ % 16]))
        if (strcmp((*slot)->name, name) == 0)
            return *slot;
    *slot = calloc(1, sizeof **slot);
    snprintf((*slot)->name, sizeof(*slot)->name, "%s", name);
    (*slot)->head = 30 - (hash & 7);
    append(&net->junctions, &(*slot)->link);
    return *slot;
}

static void join(struct network *net, const char *from, const char *to, struct part model)
{
    struct part *part = malloc(sizeof *part);
    *part = model;
    part->from = junction(net, from);
    part->to = junction(net, to);
    append(&net->parts, &part->link);
}

static double flow(const struct part *part, double *slope)
{
    double drop = part->from->head - part->to->head;
    if (part->kind == PUMP) {
        *slope = 1 / part->pump.droop;
        return (part->pump.shutoff + drop) * *slope;
    }
    double conductance = 280 * pow(part->pipe.diameter, 2.63) / pow(part->pipe.length, 0.54);
    *slope = conductance * pow(drop * drop + 1, -0.23);
    return *slope * drop;
}

static void balance(struct network *net)
{
    for (int sweep = 0; sweep < 25; sweep++) {
        FOR_EACH(j, struct junction, &net->junctions)
        {
            j->excess = -j->demand * tanh(j->head / 10);
            j->slope = 0;
        }
        FOR_EACH(part, struct part, &net->parts)
        {
            double slope, q = flow(part, &slope);
            part->from->excess -= q;
            part->to->excess += q;
            part->from->slope += slope;
            part->to->slope += slope;
        }
        FOR_EACH(j, struct junction, &net->junctions)
        if (!j->fixed)
            j->head += 0.9 * j->excess / j->slope;
    }
}

static double pumping_cost(double *p)
{
    struct network net = {{&net.junctions, &net.junctions}, {&net.parts, &net.parts}, {0}};
    join(&net, "river", "outlet", (struct part){.kind = PUMP, .pump = {45, 10 * p[0]}});
    join(&net, "outlet", "orchard", (struct part){.pipe = {300, p[1]}});
    join(&net, "outlet", "meadow", (struct part){.pipe = {450, p[2]}});
    join(&net, "orchard", "meadow", (struct part){.pipe = {200 * p[3], 0.2}});
    junction(&net, "river")->fixed = 1;
    junction(&net, "river")->head = 0;
    junction(&net, "orchard")->demand = p[4];
    junction(&net, "meadow")->demand = 0.6;
    balance(&net);
    double cost = 0, unused;
    FOR_EACH(part, struct part, &net.parts)
    cost += part->kind == PUMP ? flow(part, &unused) * part->to->head
                               : 0.1 * part->pipe.length * part->pipe.diameter;
    for (struct link *l = net.parts.next, *next; l != &net.parts; l = next) {
        next = l->next;
        free(OWNER(l, struct part, link));
    }
    for (int i = 0; i < 16; i++)
        free(net.table[i]);
    return cost;
}

int main(void)
{
    double x[] = {1.2, 0.35, 0.3, 1.1, 0.45};
    CHECK_BOTH_MODES(pumping_cost, x, 5);
    return 0;
}
