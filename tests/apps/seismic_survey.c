// The misfit of first arrivals in a layered earth, by the fast marching method with a generic heap.
#include "both_modes.h"

#include <float.h>

enum { WIDTH = 9, DEPTH = 7 };
enum state { FAR, NEAR, FROZEN };

typedef struct {
    unsigned char *items;
    size_t size, count, capacity;
    int (*before)(const void *, const void *);
} Heap;

typedef struct {
    double time;
    short column, row;
} Front;

typedef struct {
    double slowness, time;
    unsigned state : 2, is_receiver : 1;
} Node;

static void *item(const Heap *h, size_t i)
{
    return h->items + i * h->size;
}

static void exchange(Heap *h, size_t i, size_t j)
{
    unsigned char *a = item(h, i), *b = item(h, j);
    for (size_t k = 0; k < h->size; k++) {
        unsigned char kept = a[k];
        a[k] = b[k];
        b[k] = kept;
    }
}

static void push(Heap *h, const void *value)
{
    if (h->count == h->capacity) {
        h->capacity = h->capacity ? 2 * h->capacity : 4;
        unsigned char *larger = realloc(h->items, h->capacity * h->size);
        if (!larger)
            abort();
        h->items = larger;
    }
    size_t i = h->count++;
    memcpy(item(h, i), value, h->size);
    for (; i && h->before(item(h, i), item(h, (i - 1) / 2)); i = (i - 1) / 2)
        exchange(h, i, (i - 1) / 2);
}

static int pop(Heap *h, void *value)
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
    return ((const Front *)a)->time < ((const Front *)b)->time;
}

static Node grid[DEPTH][WIDTH];

static int is_inside(int row, int column)
{
    return (unsigned)row < DEPTH && (unsigned)column < WIDTH;
}

static double known(int row, int column)
{
    return is_inside(row, column) && grid[row][column].state == FROZEN ? grid[row][column].time
                                                                       : DBL_MAX;
}

static double arrival(int row, int column)
{
    double a = fmin(known(row - 1, column), known(row + 1, column));
    double b = fmin(known(row, column - 1), known(row, column + 1));
    double s = grid[row][column].slowness;
    if (fabs(a - b) >= s)
        return fmin(a, b) + s;
    return 0.5 * (a + b + sqrt(2 * s * s - (a - b) * (a - b)));
}

static void march(int source)
{
    static const struct {
        int row, column;
    } moves[] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    Heap heap = {.size = sizeof(Front), .before = earlier};
    Front front = {0, (short)source, 0};
    for (Node *n = grid[0]; n < grid[0] + (size_t)WIDTH * DEPTH; n++)
        n->state = FAR;
    push(&heap, &front);
    while (pop(&heap, &front)) {
        Node *node = &grid[front.row][front.column];
        if (node->state == FROZEN)
            continue;
        node->state = FROZEN;
        node->time = front.time;
        for (int k = 0; k < 4; k++) {
            int row = front.row + moves[k].row, column = front.column + moves[k].column;
            if (!is_inside(row, column) || grid[row][column].state == FROZEN)
                continue;
            grid[row][column].state = NEAR;
            push(&heap, &(Front){arrival(row, column), (short)column, (short)row});
        }
    }
    free(heap.items);
}

static double misfit(double *p)
{
    for (int row = 0; row < DEPTH; row++)
        for (int column = 0; column < WIDTH; column++) {
            double below = 0.5 * erfc((p[2] + p[3] * column - row) / p[4]);
            grid[row][column] = (Node){.slowness = 1 / (p[0] + below * (p[1] - p[0])),
                                       .is_receiver = column == WIDTH - 1 || !row};
        }
    double sum = 0;
    for (int source = 0; source < WIDTH; source += 5) {
        march(source);
        for (int row = 0; row < DEPTH; row++)
            for (int column = 0; column < WIDTH; column++)
                if (grid[row][column].is_receiver)
                    sum += log(cosh(grid[row][column].time - 0.5 * hypot(row, column - source)));
    }
    return sum;
}

int main(void)
{
    double x[] = {1.43, 3.17, 1.71, 0.23, 1.9};
    CHECK_BOTH_MODES(misfit, x, 5);
    return 0;
}
