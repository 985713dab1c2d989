// LLVM's own masked accesses and reductions, by way of clang's builtins and its vectoriser.
#include "cases.h"

typedef double doubles __attribute__((ext_vector_type(4)));
typedef int indices __attribute__((ext_vector_type(4)));
typedef _Bool truths __attribute__((ext_vector_type(4)));

static doubles four(const double *x)
{
    return (doubles){x[0], x[1], x[2], x[3]};
}

static double weigh_four(doubles v)
{
    return weigh((double[]){v[0], v[1], v[2], v[3]}, 4);
}

#define MASK __builtin_convertvector((indices){count, 0, 1, count / 2}, truths)

CASE(loads)
{
    return weigh_four(__builtin_masked_load(MASK, x + 5, four(x))) +
           weigh_four(__builtin_masked_expand_load(MASK, x + 13, four(x + 1))) +
           weigh_four(__builtin_masked_gather(MASK, (indices){9, 1000000, 2, 9}, x, four(x + 2)));
}

CASE(stores)
{
    __builtin_masked_store(MASK, four(x) * 2, x + 2);
    __builtin_masked_compress_store(MASK, four(x + 3) * four(x), x + 13);
    return weigh(x, N);
}

CASE(extremes)
{
    return __builtin_reduce_max(four(x)) * __builtin_reduce_min(four(x + 4)) +
           __builtin_reduce_maximum(four(x + 8)) / __builtin_reduce_minimum(four(x + 12));
}

CASE(conditional_loop)
{
    double kept[4 * N], product = 1;
    int n = 4 * count;
    for (int i = 0; i < n; i++)
        kept[i] = x[i * 7 % N];
    for (int i = 0; i < n; i++)
        if (kept[i] > 1)
            kept[i] = 1 / kept[i];
    for (int i = 0; i < n; i++)
        product *= kept[i] + 0.25;
    return product;
}
