#include "springs.h"

double row_energy(const double *positions, int count)
{
    double sum = 0;
    for (int i = 1; i < count; i++)
        sum += spring_energy(positions[i] - positions[i - 1] - 1);
    return sum;
}
