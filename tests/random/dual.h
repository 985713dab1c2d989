/* Dual numbers in two directions: the oracle is the generated program compiled as C++ over this
 * type. */
#ifndef RANDOM_DUAL_H
#define RANDOM_DUAL_H

#include "subject.h"

struct Dual {
    double value, tangent;
    double other, cross; /* the derivative along the second direction, and along both */

    Dual() = default;
    Dual(double value, double tangent = 0, double other = 0, double cross = 0);
};

/* What the operations have met since this was last reset. */
struct Conditioning {
    bool near_kink;
    double largest;       /* of all values and tangents */
    double largest_cross; /* of the other two parts */
};

extern Conditioning conditioning;

using Oracle = Dual(PARAMETERS_OF(Dual));

Dual operator+(Dual a, Dual b);
Dual operator-(Dual a, Dual b);
Dual operator*(Dual a, Dual b);
Dual operator/(Dual a, Dual b);
Dual operator-(Dual a);
void operator+=(Dual &a, Dual b);
void operator-=(Dual &a, Dual b);
void operator*=(Dual &a, Dual b);
bool operator<(Dual a, Dual b);
bool operator>(Dual a, Dual b);
Dual sin(Dual a);
Dual cos(Dual a);
Dual tanh(Dual a);
Dual atan(Dual a);
Dual exp(Dual a);
Dual log(Dual a);
Dual sqrt(Dual a);
Dual pow(Dual a, double exponent);
Dual fabs(Dual a);
Dual fmax(Dual a, Dual b);
Dual fmin(Dual a, Dual b);

#endif
