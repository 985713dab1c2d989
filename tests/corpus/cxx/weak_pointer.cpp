// Locking a weak pointer swaps a count that shares its block with active numbers.
#include "check.h"

#include <memory>
#include <vector>

void __enzyme_autodiff(void *, ...);

struct Node {
    double weights[3];
    std::weak_ptr<Node> parent;
};

static volatile int count = 3;

static double chain(double *x)
{
    std::vector<std::shared_ptr<Node>> nodes;
    auto scale = std::make_shared<double>(x[0]);
    for (int i = 0; i < count; i++) {
        nodes.push_back(std::make_shared<Node>());
        for (int k = 0; k < count; k++)
            nodes[i]->weights[k] = x[i] * x[k];
        if (i)
            nodes[i]->parent = nodes[i - 1];
    }
    std::vector<std::shared_ptr<void>> owners{scale, nodes[0]};
    double sum = 0;
    for (auto node = nodes.back(); node; node = node->parent.lock())
        sum = sum * *scale + node->weights[count - 1];
    return sum;
}

int main()
{
    double x[] = {0.7, 1.3, 0.4}, dx[3] = {};
    __enzyme_autodiff((void *)chain, enzyme_dup, x, dx);
    check_gradient(chain, x, dx, 3);
}
