#include "springs.h"

double spring_energy(double stretch)
{
    return stretch * stretch / 2;
}
