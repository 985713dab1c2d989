// Compiled apart from inactive.c.
void halve_second(double *a)
{
    a[1] /= 2;
}
