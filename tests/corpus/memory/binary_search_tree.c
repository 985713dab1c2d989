// A search tree whose shape depends on the input, built, folded and freed by recursion.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

typedef struct Tree {
    double key;
    struct Tree *left, *right;
} Tree;

static Tree *insert(Tree *tree, double key)
{
    if (!tree) {
        tree = calloc(1, sizeof *tree);
        tree->key = key;
    } else if (key < tree->key) {
        tree->left = insert(tree->left, key);
    } else {
        tree->right = insert(tree->right, key);
    }
    return tree;
}

static double fold_and_free(Tree *tree)
{
    if (!tree)
        return 0.5;
    double left = fold_and_free(tree->left), right = fold_and_free(tree->right);
    double value = tree->key * left + sin(right);
    free(tree);
    return value;
}

static double planted(const double *x, int n)
{
    Tree *root = NULL;
    for (int i = 0; i < n; i++)
        root = insert(root, x[i]);
    return fold_and_free(root);
}

static volatile int count = N;
static double primal(double *x)
{
    return planted(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -2, 2, 76);
    __enzyme_autodiff((void *)planted, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
