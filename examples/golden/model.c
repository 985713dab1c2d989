#include <math.h>

double decay(double rate, double time)
{
    return exp(-rate * time);
}

double sum_of_cubes(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[i] * x[i];
    return sum;
}
