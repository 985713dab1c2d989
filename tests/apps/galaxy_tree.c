// A Barnes-Hut simulation of a few stars, whose quadtree lives in an arena that every step resets.
#include "check.h"

#include <assert.h>

void __enzyme_autodiff(void *, ...);

enum { STARS = 7, INPUTS = 3 * STARS, STEPS = 4, BLOCK_BYTES = 512 };

struct block {
    struct block *previous;
    size_t used;
    _Alignas(16) unsigned char bytes[BLOCK_BYTES];
};

struct star {
    double position[2], velocity[2], mass;
    short id;
};

struct node {
    struct node *child[4];
    const struct star *only;
    int count;
    double centre[2], half, mass, moment[2];
};

static void *allocate(struct block **arena, size_t size)
{
    size = (size + 15) & ~(size_t)15;
    assert(size <= BLOCK_BYTES);
    if (!*arena || (*arena)->used + size > BLOCK_BYTES) {
        struct block *fresh = malloc(sizeof *fresh);
        fresh->previous = *arena;
        fresh->used = 0;
        *arena = fresh;
    }
    void *memory = (*arena)->bytes + (*arena)->used;
    (*arena)->used += size;
    return memset(memory, 0, size);
}

// Keeps the first block for the next round.
static void reset(struct block **arena)
{
    while ((*arena)->previous) {
        struct block *last = *arena;
        *arena = last->previous;
        free(last);
    }
    (*arena)->used = 0;
}

static struct node *quadrant(struct block **arena, struct node *n, const struct star *s)
{
    int q = (s->position[0] > n->centre[0]) | (s->position[1] > n->centre[1]) << 1;
    if (!n->child[q]) {
        struct node *c = n->child[q] = allocate(arena, sizeof *c);
        c->half = n->half / 2;
        for (int k = 0; k < 2; k++)
            c->centre[k] = n->centre[k] + (q >> k & 1 ? c->half : -c->half);
    }
    return n->child[q];
}

static void insert(struct block **arena, struct node *n, const struct star *s)
{
    n->mass += s->mass;
    for (int k = 0; k < 2; k++)
        n->moment[k] += s->mass * s->position[k];
    if (n->count++ == 0) {
        n->only = s;
        return;
    }
    if (n->only)
        insert(arena, quadrant(arena, n, n->only), n->only);
    n->only = NULL;
    insert(arena, quadrant(arena, n, s), s);
}

static void attract(const struct node *n, const struct star *s, double *acceleration)
{
    if (!n || n->only == s)
        return;
    double dx = n->moment[0] / n->mass - s->position[0],
           dy = n->moment[1] / n->mass - s->position[1];
    double distance = sqrt(dx * dx + dy * dy + 0.05);
    if (n->only || 2 * n->half < 0.8 * distance) {
        acceleration[0] += n->mass * dx / (distance * distance * distance);
        acceleration[1] += n->mass * dy / (distance * distance * distance);
        return;
    }
    for (int q = 0; q < 4; q++)
        attract(n->child[q], s, acceleration);
}

static double kinetic_energy(const double *x, int count, double dt)
{
    struct star stars[count];
    struct block *arena = NULL;
    for (int i = 0; i < count; i++, x += 3)
        stars[i] = (struct star){{x[0], x[1]}, {-0.3 * x[1], 0.3 * x[0]}, 1.5 + x[2], (short)i};
    for (int step = 0; step < STEPS; step++) {
        struct node *root = allocate(&arena, sizeof *root);
        double (*pull)[2] = allocate(&arena, count * sizeof *pull);
        root->half = 2;
        for (int i = 0; i < count; i++)
            insert(&arena, root, &stars[i]);
        for (int i = 0; i < count; i++)
            attract(root, &stars[i], pull[stars[i].id]);
        for (int i = 0; i < count; i++)
            for (int k = 0; k < 2; k++) {
                stars[i].velocity[k] += dt * pull[i][k];
                stars[i].position[k] += dt * stars[i].velocity[k];
            }
        reset(&arena);
    }
    free(arena);
    double energy = 0;
    for (int i = 0; i < count; i++)
        energy += 0.5 * stars[i].mass * pow(hypot(stars[i].velocity[0], stars[i].velocity[1]), 2);
    return energy;
}

static double primal(double *x)
{
    return kinetic_energy(x, STARS, 0.02);
}

int main(void)
{
    double x[INPUTS], dx[INPUTS] = {0};
    check_fill(x, INPUTS, -1, 1, 5);
    __enzyme_autodiff((void *)kinetic_energy, enzyme_dup, x, dx, enzyme_const, STARS, enzyme_const,
                      0.02);
    check_gradient_within(primal, x, dx, INPUTS, 1e-5, 1e-6);
    return 0;
}
