// A soft alignment of proteins: how well a family stands out from a decoy, from the scoring scheme.
// Memoised recursion keeps its results in a trie with tagged pointers, which lives in an arena.
#include "check.h"

#include <ctype.h>

void __enzyme_autodiff(void *, ...);

enum { INPUTS = 5, CHUNK = 1000, FANOUT = 4 };
enum state { MATCH, GAP_IN_FIRST, GAP_IN_SECOND };

struct stack {
    uintptr_t next, limit;
    void *chunks;
};

struct branch {
    uintptr_t child[FANOUT];
};

struct leaf {
    unsigned key;
    long double weight;
};

struct aligner {
    const char *first, *second;
    const struct scheme {
        double same, similar, different, open, extend;
    } *scheme;
    struct stack stack;
    uintptr_t root;
};

static void *take(struct stack *s, size_t size, size_t alignment)
{
    uintptr_t at = (s->next + alignment - 1) & -alignment;
    if (at + size > s->limit) {
        void **chunk = calloc(1, CHUNK);
        *chunk = s->chunks;
        *s = (struct stack){(uintptr_t)(chunk + 1), (uintptr_t)chunk + CHUNK, chunk};
        return take(s, size, alignment);
    }
    s->next = at + size;
    return (void *)at;
}

static void release(struct stack *s)
{
    for (void **chunk; (chunk = s->chunks); free(chunk))
        s->chunks = *chunk;
}

// The low bit of a link says that it leads to a leaf.
static struct leaf *find(struct aligner *a, unsigned key, int *fresh)
{
    uintptr_t *link = &a->root;
    for (int shift = 0; *link; shift += 2) {
        if (*link & 1) {
            struct leaf *leaf = (struct leaf *)(*link - 1);
            if (leaf->key == key)
                return leaf;
            struct branch *fork = take(&a->stack, sizeof *fork, _Alignof(struct branch));
            fork->child[leaf->key >> shift & 3] = *link;
            *link = (uintptr_t)fork;
        }
        link = &((struct branch *)*link)->child[key >> shift & 3];
    }
    struct leaf *leaf = take(&a->stack, sizeof *leaf, _Alignof(struct leaf));
    leaf->key = key;
    *link = (uintptr_t)leaf | 1;
    *fresh = 1;
    return leaf;
}

static double substitution(const struct scheme *s, int x, int y)
{
    static const char *const classes[] = {"AVLIM", "FWY", "KRH", "DE", "STNQ", NULL};
    x = toupper(x), y = toupper(y);
    if (x == y)
        return s->same;
    for (const char *const *c = classes; *c; c++)
        if (strchr(*c, x) && strchr(*c, y))
            return s->similar;
    return s->different;
}

static long double partition(struct aligner *a, int i, int j, enum state last)
{
    if (!a->first[i] && !a->second[j])
        return 1;
    int fresh = 0;
    struct leaf *memo = find(a, (i * 16 + j) * 4 + last, &fresh);
    if (!fresh)
        return memo->weight;
    const struct scheme *s = a->scheme;
    if (a->first[i] && a->second[j])
        memo->weight +=
            expl(substitution(s, a->first[i], a->second[j])) * partition(a, i + 1, j + 1, MATCH);
    if (a->first[i])
        memo->weight += expl(-(last == GAP_IN_SECOND ? s->extend : s->open)) *
                        partition(a, i + 1, j, GAP_IN_SECOND);
    if (a->second[j])
        memo->weight += expl(-(last == GAP_IN_FIRST ? s->extend : s->open)) *
                        partition(a, i, j + 1, GAP_IN_FIRST);
    return memo->weight;
}

static double similarity(const struct scheme *scheme, const char *first, const char *second)
{
    struct aligner a = {first, second, scheme};
    double score = logl(partition(&a, 0, 0, MATCH));
    release(&a.stack);
    return score;
}

static double separation(double *x)
{
    struct scheme s = {x[0], x[1], x[2], x[3], x[4]};
    return log1p(exp(similarity(&s, "MKVLDE", "wqpgsa") - similarity(&s, "MKVLDE", "MRIdE")));
}

int main(void)
{
    double x[INPUTS] = {0.9, 0.4, -0.3, 1.5, 0.5}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)separation, enzyme_dup, x, dx);
    check_gradient(separation, x, dx, INPUTS);
    return 0;
}
