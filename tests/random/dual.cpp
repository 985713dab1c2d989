// The arithmetic of dual numbers, which also watches for kinks and large numbers.
#include "dual.h"

#include <math.h>

static constexpr double KINK_MARGIN = 1e-6;

Conditioning conditioning;

Dual::Dual(double value, double tangent) : value(value), tangent(tangent)
{
    double size = fabs(value) + fabs(tangent);
    if (size > conditioning.largest)
        conditioning.largest = size;
}

Dual operator+(Dual a, Dual b)
{
    return {a.value + b.value, a.tangent + b.tangent};
}

Dual operator-(Dual a, Dual b)
{
    return {a.value - b.value, a.tangent - b.tangent};
}

Dual operator*(Dual a, Dual b)
{
    return {a.value * b.value, a.tangent * b.value + a.value * b.tangent};
}

Dual operator/(Dual a, Dual b)
{
    double quotient = a.value / b.value;
    return {quotient, (a.tangent - quotient * b.tangent) / b.value};
}

Dual operator-(Dual a)
{
    return {-a.value, -a.tangent};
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
    return {sin(a.value), a.tangent * cos(a.value)};
}

Dual cos(Dual a)
{
    return {cos(a.value), -a.tangent * sin(a.value)};
}

Dual tanh(Dual a)
{
    return {tanh(a.value), a.tangent / (cosh(a.value) * cosh(a.value))};
}

Dual atan(Dual a)
{
    return {atan(a.value), a.tangent / (1 + a.value * a.value)};
}

Dual exp(Dual a)
{
    return {exp(a.value), a.tangent * exp(a.value)};
}

Dual log(Dual a)
{
    return {log(a.value), a.tangent / a.value};
}

Dual sqrt(Dual a)
{
    return {sqrt(a.value), a.tangent / (2 * sqrt(a.value))};
}

Dual pow(Dual a, double exponent)
{
    return {pow(a.value, exponent), a.tangent * exponent * pow(a.value, exponent - 1)};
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
