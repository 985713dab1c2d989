// The arithmetic of dual numbers, which also watches for kinks and large numbers.
#include "dual.h"

#include <math.h>

static constexpr double KINK_MARGIN = 1e-6;

Conditioning conditioning;

Dual::Dual(double value, double tangent, double other, double cross)
    : value(value), tangent(tangent), other(other), cross(cross)
{
    double size = fabs(value) + fabs(tangent);
    if (size > conditioning.largest)
        conditioning.largest = size;
    conditioning.largest_cross = fmax(conditioning.largest_cross, fabs(other) + fabs(cross));
}

// A function of `a`, given its value and its first two derivatives there.
static Dual chain(Dual a, double value, double slope, double curvature)
{
    return {value, slope * a.tangent, slope * a.other,
            slope * a.cross + curvature * a.tangent * a.other};
}

Dual operator+(Dual a, Dual b)
{
    return {a.value + b.value, a.tangent + b.tangent, a.other + b.other, a.cross + b.cross};
}

Dual operator-(Dual a, Dual b)
{
    return a + -b;
}

Dual operator*(Dual a, Dual b)
{
    return {a.value * b.value, a.tangent * b.value + a.value * b.tangent,
            a.other * b.value + a.value * b.other,
            a.cross * b.value + a.tangent * b.other + a.other * b.tangent + a.value * b.cross};
}

Dual operator/(Dual a, Dual b)
{
    double quotient = a.value / b.value;
    double tangent = (a.tangent - quotient * b.tangent) / b.value;
    double other = (a.other - quotient * b.other) / b.value;
    return {quotient, tangent, other,
            (a.cross - tangent * b.other - other * b.tangent - quotient * b.cross) / b.value};
}

Dual operator-(Dual a)
{
    return {-a.value, -a.tangent, -a.other, -a.cross};
}

void operator+=(Dual &a, Dual b)
{
    a = a + b;
}

void operator-=(Dual &a, Dual b)
{
    a = a - b;
}

void operator*=(Dual &a, Dual b)
{
    a = a * b;
}

bool operator<(Dual a, Dual b)
{
    if (fabs(a.value - b.value) < KINK_MARGIN * (1 + fabs(a.tangent - b.tangent)))
        conditioning.near_kink = true;
    return a.value < b.value;
}

bool operator>(Dual a, Dual b)
{
    return b < a;
}

Dual sin(Dual a)
{
    return chain(a, sin(a.value), cos(a.value), -sin(a.value));
}

Dual cos(Dual a)
{
    return chain(a, cos(a.value), -sin(a.value), -cos(a.value));
}

Dual tanh(Dual a)
{
    double slope = 1 / (cosh(a.value) * cosh(a.value));
    return chain(a, tanh(a.value), slope, -2 * tanh(a.value) * slope);
}

Dual atan(Dual a)
{
    double slope = 1 / (1 + a.value * a.value);
    return chain(a, atan(a.value), slope, -2 * a.value * slope * slope);
}

Dual exp(Dual a)
{
    double value = exp(a.value);
    return chain(a, value, value, value);
}

Dual log(Dual a)
{
    return chain(a, log(a.value), 1 / a.value, -1 / (a.value * a.value));
}

Dual sqrt(Dual a)
{
    double root = sqrt(a.value);
    return chain(a, root, 0.5 / root, -0.25 / (root * a.value));
}

Dual pow(Dual a, double exponent)
{
    return chain(a, pow(a.value, exponent), exponent * pow(a.value, exponent - 1),
                 exponent * (exponent - 1) * pow(a.value, exponent - 2));
}

Dual fabs(Dual a)
{
    return fmax(a, -a);
}

/* Two copies of one number, tangent included, make no kink: either choice is right. */
Dual fmax(Dual a, Dual b)
{
    bool same = a.value == b.value && a.tangent == b.tangent;
    return same || b < a ? a : b;
}

Dual fmin(Dual a, Dual b)
{
    return -fmax(-a, -b);
}
