// An inference engine for a microcontroller: a network's score, from the scales of its quantised
// weights. Tensors of several types share one static arena, whose regions are reused by offset.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { WIDTH = 8, BLOCK = 4, ARENA = 1024, INPUTS = 5 };
enum type { F32, I32, Q4 };
enum operation { LEAF, MATVEC, NORMALISE, GELU, ADD, ARGMAX };

typedef struct {
    float scale;
    uint8_t nibbles[BLOCK / 2];
} block;

typedef struct tensor {
    enum type type;
    enum operation operation;
    int count;
    struct tensor *source[2];
    size_t offset;
    int32_t parameters[2];
} tensor;

static _Alignas(16) uint8_t arena[ARENA];

#define DATA(type, t) ((type *)(arena + (t)->offset))

static void matvec(tensor *out, const tensor *matrix, const tensor *in)
{
    const block *b = DATA(block, matrix);
    for (int row = 0; row < out->count; row++) {
        float sum = 0;
        for (int column = 0; column < in->count; column += BLOCK, b++)
            for (int k = 0; k < BLOCK; k++)
                sum += b->scale * ((b->nibbles[k / 2] >> k % 2 * 4 & 15) - 8) *
                       DATA(float, in)[column + k];
        DATA(float, out)[row] = sum;
    }
}

static void normalise(tensor *out, const tensor *in)
{
    float epsilon, squares = 0;
    memcpy(&epsilon, out->parameters, sizeof epsilon);
    for (int i = 0; i < in->count; i++)
        squares += DATA(float, in)[i] * DATA(float, in)[i];
    for (int i = 0; i < in->count; i++)
        DATA(float, out)[i] = DATA(float, in)[i] / sqrtf(squares / in->count + epsilon);
}

static void compute(tensor *t)
{
    tensor *a = t->source[0], *b = t->source[1];
    switch (t->operation) {
    case LEAF:
        break;
    case MATVEC:
        matvec(t, a, b);
        break;
    case NORMALISE:
        normalise(t, a);
        break;
    case GELU:
        for (int i = 0; i < t->count; i++) {
            float z = DATA(float, a)[i];
            DATA(float, t)[i] = z * 0.5f * (1 + erff(z * 0.70710678f));
        }
        break;
    case ADD:
        for (int i = 0; i < t->count; i++)
            DATA(float, t)[i] = DATA(float, a)[i] + DATA(float, b)[i];
        break;
    case ARGMAX: {
        int32_t best = 0;
        for (int i = 1; i < a->count; i++)
            if (DATA(float, a)[i] > DATA(float, a)[best])
                best = i;
        memcpy(DATA(int32_t, t), &best, sizeof best);
    }
    }
}

static void load_weights(const tensor *t, const double *scales, unsigned seed)
{
    for (int i = 0; i < t->count / BLOCK; i++) {
        seed = seed * 1103515245 + 12345;
        DATA(block, t)[i] = (block){scales[i % 2], {seed >> 16, seed >> 24}};
    }
}

static double score(double *x)
{
    tensor graph[] = {
        {Q4, LEAF, WIDTH * WIDTH, {0}, 128},
        {Q4, LEAF, WIDTH * WIDTH, {0}, 384},
        {F32, LEAF, WIDTH, {0}, 0},
        {F32, MATVEC, WIDTH, {&graph[0], &graph[2]}, 32},
        {F32, NORMALISE, WIDTH, {&graph[3]}, 64},
        {F32, GELU, WIDTH, {&graph[4]}, 64},
        {F32, MATVEC, WIDTH, {&graph[1], &graph[5]}, 32},
        {F32, ADD, WIDTH, {&graph[6], &graph[2]}, 64},
        {I32, ARGMAX, 1, {&graph[7]}, 32},
    };
    float epsilon = x[4];
    memcpy(graph[4].parameters, &epsilon, sizeof epsilon);
    load_weights(&graph[0], x, 1);
    load_weights(&graph[1], x + 2, 2);
    for (int i = 0; i < WIDTH; i++)
        DATA(float, &graph[2])[i] = sinf(1 + i);
    for (size_t i = 0; i < sizeof graph / sizeof *graph; i++)
        compute(&graph[i]);
    const float *logits = DATA(float, &graph[7]);
    double total = 0;
    for (int i = 0; i < WIDTH; i++)
        total += exp(logits[i] - logits[*DATA(int32_t, &graph[8])]);
    return log(total);
}

int main(void)
{
    double x[INPUTS] = {0.21, 0.17, 0.12, 0.15, 0.4}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)score, enzyme_dup, x, dx);
    check_gradient_within(score, x, dx, INPUTS, 1e-3, 2e-3);
    return 0;
}
