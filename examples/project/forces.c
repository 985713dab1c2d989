#include "springs.h"

#include <adcc.h>
#include <stdio.h>

int main(void)
{
    double positions[] = {0, 1.5, 2.25}, slope[3] = {0};
    double energy = ADCC_GRADIENT(row_energy, ADCC_ACTIVE(positions, slope), ADCC_CONST(3));
    printf("energy %g, forces %g %g %g\n", energy, -slope[0], -slope[1], -slope[2]);
    return 0;
}
