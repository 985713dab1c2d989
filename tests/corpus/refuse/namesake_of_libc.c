// The program's own function shares a name with one of libc's that passes no derivative.
// REFUSE: times
double __enzyme_autodiff(void *, ...);
double times(double x, double y);

static double model(double x)
{
    return times(x, x);
}

int main(void)
{
    return __enzyme_autodiff((void *)model, 2.0) != 4;
}
