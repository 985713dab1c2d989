// Vectors that are shared, and others that each thread allocates for itself.
// FLAGS: -fopenmp
#include "threads.h"
#include <vector>

struct particle {
    int kind;
    double position, charge;
};

CASE(energy)
{
    std::vector<particle> all;
    for (int i = 0; i < count; i += 2)
        all.push_back({i % 3, x[i] + i, x[i + 1]});
    double sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
    for (size_t i = 0; i < all.size(); i++) {
        std::vector<particle> near;
        for (const particle &other : all)
            if (other.kind != all[i].kind)
                near.push_back(other);
        for (const particle &other : near)
            sum += all[i].charge * other.charge / fabs(all[i].position - other.position);
    }
    return sum;
}

int main()
{
    check_energy();
}
