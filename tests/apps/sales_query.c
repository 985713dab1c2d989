// A database engine: the profit that a query over a sales table reports, from prices and their
// elasticity. Rows are packed by a schema, cells are 64-bit datums, and operators pull from
// cursors.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { ROWS = 10, COLUMNS = 3, PRODUCTS = 3, INPUTS = PRODUCTS + 2 };
enum type { INT16, FLOAT64 };

typedef uintptr_t datum;

struct tuple {
    datum values[COLUMNS];
    uint8_t nulls;
};

struct cursor {
    int (*next)(struct cursor *, struct tuple *);
    struct cursor *input;
};

struct scan {
    struct cursor base;
    const unsigned char *at, *end;
};

struct projection {
    struct cursor base;
    datum (*function)(const struct tuple *, datum argument);
    datum argument;
};

struct group {
    datum key, sum;
};

static const enum type schema[COLUMNS] = {INT16, FLOAT64, FLOAT64};

static inline datum from_float(double value)
{
    union {
        double value;
        datum bits;
    } u = {.value = value};
    return u.bits;
}

static inline double to_float(datum bits)
{
    union {
        datum bits;
        double value;
    } u = {.bits = bits};
    return u.value;
}

static unsigned char *pack(unsigned char *out, const struct tuple *t)
{
    *out++ = t->nulls;
    for (int c = 0; c < COLUMNS; c++) {
        size_t size = t->nulls >> c & 1 ? 0 : schema[c] == INT16 ? 2 : 8;
        memcpy(out, &t->values[c], size);
        out += size;
    }
    return out;
}

static int scan_next(struct cursor *self, struct tuple *t)
{
    struct scan *s = (struct scan *)self;
    if (s->at == s->end)
        return 0;
    *t = (struct tuple){.nulls = *s->at++};
    for (int c = 0; c < COLUMNS; c++) {
        size_t size = t->nulls >> c & 1 ? 0 : schema[c] == INT16 ? 2 : 8;
        memcpy(&t->values[c], s->at, size);
        s->at += size;
    }
    return 1;
}

static int projection_next(struct cursor *self, struct tuple *t)
{
    struct projection *p = (struct projection *)self;
    while (self->input->next(self->input, t))
        if (!t->nulls) {
            t->values[1] = p->function(t, p->argument);
            return 1;
        }
    return 0;
}

static datum margin(const struct tuple *t, datum costs)
{
    return from_float((to_float(t->values[1]) - *(const double *)costs) * to_float(t->values[2]));
}

static datum taxed(const struct tuple *t, datum rate)
{
    return from_float(to_float(t->values[1]) * (1 - to_float(rate) * (t->values[0] != 1)));
}

static double profit(double *x)
{
    unsigned char page[256], *end = page;
    for (int row = 0; row < ROWS; row++) {
        double price = x[row % PRODUCTS] * (1 - 0.02 * row), sold = 40 * pow(price, -x[PRODUCTS]);
        end = pack(end, &(struct tuple){{row % PRODUCTS, from_float(price), from_float(sold)},
                                        row == 4 ? 4 : 0});
    }
    struct scan scan = {{scan_next, NULL}, page, end};
    struct projection gross = {{projection_next, &scan.base}, margin, (datum)&x[PRODUCTS + 1]};
    struct projection net = {{projection_next, &gross.base}, taxed, from_float(0.1 * x[0])};

    struct group groups[PRODUCTS];
    int count = 0;
    for (struct tuple t; net.base.next(&net.base, &t);) {
        int g = 0;
        while (g < count && groups[g].key != t.values[0])
            g++;
        if (g == count)
            groups[count++] = (struct group){t.values[0], from_float(0)};
        groups[g].sum = from_float(to_float(groups[g].sum) + to_float(t.values[1]));
    }
    double total = 0;
    for (int g = 0; g < count; g++)
        total += sqrt(to_float(groups[g].sum)) * (1 + groups[g].key);
    return total;
}

int main(void)
{
    double x[INPUTS] = {2.4, 3.1, 1.9, 1.3, 0.8}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)profit, enzyme_dup, x, dx);
    check_gradient(profit, x, dx, INPUTS);
    return 0;
}
