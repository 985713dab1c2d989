// The timber of a forest stand. Trees shade each other through a grid of cells, die, are thinned
// and are removed from a growable array; a snapshot allows two plans to be compared.
#include "both_modes.h"

#include <stdbool.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, room;                                                                        \
    }
#define APPEND(array, ...)                                                                         \
    (grow((void **)&(array).items, &(array).room, (array).count, sizeof *(array).items),           \
     (array).items[(array).count++] = (__VA_ARGS__))

enum { SIDE = 3 };

typedef struct {
    const char *name;
    double vigour, tolerance, price;
} Species;

typedef struct {
    const Species *species;
    float x, y;
    double diameter;
    uint16_t age;
    bool marked;
} Tree;

typedef struct {
    ARRAY(Tree) trees;
    double income;
    uint64_t random;
} Stand;

static void grow(void **items, size_t *room, size_t count, size_t size)
{
    if (count < *room)
        return;
    void *larger = reallocarray(*items, *room = *room * 3 / 2 + 4, size);
    if (!larger)
        abort();
    *items = larger;
}

static double uniform(Stand *stand)
{
    stand->random ^= stand->random << 13;
    stand->random ^= stand->random >> 7;
    stand->random ^= stand->random << 17;
    union {
        uint64_t bits;
        double value;
    } one_to_two = {stand->random >> 12 | UINT64_C(0x3ff) << 52};
    return one_to_two.value - 1;
}

static double worth(const Tree *tree)
{
    return tree->species->price * pow(tree->diameter, 2.5);
}

static void pass_year(Stand *stand)
{
    ARRAY(Tree *) cells[SIDE][SIDE] = {0};
    for (Tree *t = stand->trees.items; t < stand->trees.items + stand->trees.count; t++)
        APPEND(cells[(int)t->x][(int)t->y], t);
    for (int i = 0; i < SIDE * SIDE; i++) {
        __typeof__(**cells) *cell = &cells[i / SIDE][i % SIDE];
        double cover = 0;
        for (size_t k = 0; k < cell->count; k++)
            cover += M_PI_4 * cell->items[k]->diameter * cell->items[k]->diameter;
        for (size_t k = 0; k < cell->count; k++) {
            Tree *t = cell->items[k];
            t->diameter +=
                t->species->vigour * exp(-cover / t->species->tolerance) / log2(2 + t->age++);
            t->marked = uniform(stand) < 0.03;
        }
        free(cell->items);
    }
    for (size_t k = stand->trees.count; k--;)
        if (stand->trees.items[k].marked)
            stand->trees.items[k] = stand->trees.items[--stand->trees.count];
}

static int thicker_first(const void *a, const void *b)
{
    return ((const Tree *)a)->diameter > ((const Tree *)b)->diameter ? -1 : 1;
}

static double follow_plan(Stand stand, int thinning, double interest)
{
    size_t bytes = stand.trees.room * sizeof(Tree);
    stand.trees.items = memcpy(malloc(bytes), stand.trees.items, bytes);
    for (int year = 1; year <= 8; year++) {
        pass_year(&stand);
        if (year != thinning && year != 8)
            continue;
        qsort(stand.trees.items, stand.trees.count, sizeof(Tree), thicker_first);
        for (size_t kept = year == 8 ? 0 : stand.trees.count / 2; stand.trees.count > kept;)
            stand.income += worth(&stand.trees.items[--stand.trees.count]) * exp(-interest * year);
    }
    free(stand.trees.items);
    return stand.income;
}

static double best_income(double *p)
{
    const Species species[] = {{"pine", p[0], p[1], 1}, {"beech", 0.6 * p[0], p[2], p[3]}};
    Stand stand = {.random = 88172645463325252};
    for (int i = 0; i < 24; i++) {
        float x = (float)(SIDE * uniform(&stand)), y = (float)(SIDE * uniform(&stand));
        APPEND(stand.trees, (Tree){&species[i % 2], x, y, 0.1 + 0.3 * uniform(&stand), 0, false});
    }
    double early = follow_plan(stand, 3, p[4]), late = follow_plan(stand, 6, p[4]);
    free(stand.trees.items);
    return early > late ? early : late;
}

int main(void)
{
    double x[] = {0.25, 0.8, 1.7, 1.6, 0.04};
    CHECK_BOTH_MODES(best_income, x, 5);
    return 0;
}
