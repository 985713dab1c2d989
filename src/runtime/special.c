/* Derivatives of libm's functions that libm lacks. */
#include <math.h>

/* Reflection, then recurrence up to where the asymptotic series has converged (DLMF 5.5, 5.11). */
double adcc_digamma(double x)
{
    static const double pi = 3.14159265358979323846;
    double sum = 0;
    if (x < 0) {
        sum = -pi / tan(pi * x);
        x = 1 - x;
    }
    while (x < 16) {
        sum -= 1 / x;
        x += 1;
    }
    double y = 1 / (x * x);
    double tail = y * (1. / 12 - y * (1. / 120 - y * (1. / 252 - y * (1. / 240 - y / 132))));
    return sum + log(x) - 0.5 / x - tail;
}
