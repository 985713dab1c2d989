#ifndef SPRINGS_H
#define SPRINGS_H

double spring_energy(double stretch);
/* Of a row of masses at these positions, joined by springs. */
double row_energy(const double *positions, int count);

#endif
