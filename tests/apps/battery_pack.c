// A battery pack under its controller: the heat and imbalance after a drive, from the cells'
// resistances. Readings travel as packed messages through a byte queue, and the pack is a context
// that the caller owns, with a shadow of its own.
#include "check.h"

#include <stdarg.h>

void __enzyme_autodiff(void *, ...);

enum { CELLS = 4, KNOTS = 5, QUEUE = 101, INPUTS = CELLS + 1 };
enum topic { VOLTAGE = 1, TEMPERATURE, HEARTBEAT };

struct __attribute__((packed)) message {
    uint8_t topic, cell;
    union {
        double reading;
        uint32_t tick;
    };
};

struct queue {
    unsigned read, written;
    uint8_t bytes[QUEUE];
};

struct cell {
    double charge, polarisation, temperature;
    _Bool bleeding;
};

struct pack {
    const double *resistance;
    double gain;
    struct cell *cells;
    int count, verbosity;
    double seen[CELLS], hottest;
};

static const double open_circuit[KNOTS] = {3.0, 3.55, 3.7, 3.9, 4.2};

static void note(const struct pack *p, int level, const char *format, ...)
{
    if (level > p->verbosity)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

static void queue_put(struct queue *q, const void *data, size_t size)
{
    for (const uint8_t *byte = data; size--; byte++)
        q->bytes[q->written++ % QUEUE] = *byte;
}

static int queue_get(struct queue *q, void *data, size_t size)
{
    if (q->written - q->read < size)
        return 0;
    size_t at = q->read % QUEUE, first = size < QUEUE - at ? size : QUEUE - at;
    memcpy(data, q->bytes + at, first);
    memcpy((char *)data + first, q->bytes, size - first);
    q->read += size;
    return 1;
}

static double lookup(const double *table, double fraction)
{
    double knot, rest = modf(fraction * (KNOTS - 1), &knot);
    return table[(int)knot] * (1 - rest) + table[(int)knot + 1] * rest;
}

static void cell_step(struct pack *p, int i, double current, struct queue *bus)
{
    struct cell *c = &p->cells[i];
    double r = p->resistance[i] * exp(900 * (1 / c->temperature - 1 / 298.0));
    current += c->bleeding ? 0.3 : 0;
    c->charge -= current / 400;
    c->polarisation += 0.2 * (0.5 * r * current - c->polarisation);
    c->temperature += current * current * r - 0.05 * (c->temperature - 295);
    double volts = lookup(open_circuit, c->charge) - c->polarisation - r * current;
    struct message out[] = {{VOLTAGE, i, {volts}}, {TEMPERATURE, i, {c->temperature}}};
    queue_put(bus, out, sizeof out);
}

static double control(struct pack *p, struct queue *bus)
{
    struct message m;
    while (queue_get(bus, &m, sizeof m))
        switch (m.topic) {
        case VOLTAGE:
            p->seen[m.cell] = m.reading;
            break;
        case TEMPERATURE:
            p->hottest = fmax(p->hottest, m.reading);
            break;
        default:
            note(p, 2, "tick %u at %.1f K\n", m.tick, p->hottest);
        }
    for (int i = 0; i < p->count; i++)
        p->cells[i].bleeding = p->seen[i] > p->seen[(i + 1) % p->count] + 0.02;
    return 1 / (1 + p->gain * (p->hottest - 295));
}

static double drive(struct pack *p)
{
    struct queue bus = {0};
    double allowed = 1, spread = 0;
    for (uint32_t tick = 0; tick < 15; tick++) {
        queue_put(&bus, &(struct message){.topic = HEARTBEAT, .tick = tick},
                  sizeof(struct message));
        for (int i = 0; i < p->count; i++)
            cell_step(p, i, allowed * (6 + 4 * sin(tick)), &bus);
        allowed = control(p, &bus);
        spread += fabs(p->seen[0] - p->seen[p->count - 1]);
    }
    return p->hottest - 295 + spread;
}

static struct pack pack_new(const double *x, struct cell *cells)
{
    for (int i = 0; i < CELLS; i++)
        cells[i] = (struct cell){0.9 - 0.03 * i, 0, 296, 0};
    return (struct pack){.resistance = x, .gain = x[CELLS], .cells = cells, .count = CELLS};
}

static double primal(double *x)
{
    struct cell cells[CELLS];
    struct pack p = pack_new(x, cells);
    return drive(&p);
}

int main(void)
{
    double x[INPUTS] = {0.031, 0.045, 0.038, 0.052, 0.04}, dx[INPUTS] = {0};
    struct cell cells[CELLS], d_cells[CELLS] = {0};
    struct pack p = pack_new(x, cells), d_p = {.resistance = dx, .cells = d_cells};
    __enzyme_autodiff((void *)drive, enzyme_dup, &p, &d_p);
    dx[CELLS] = d_p.gain;
    check_gradient_within(primal, x, dx, INPUTS, 1e-6, 1e-6);
    return 0;
}
