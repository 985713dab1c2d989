// Aerodynamics: the velocity of a sheet of vortices, by their heights and strengths.
// strengths.
void shape(int large, int *n, int *m)
{
    *n = *m = large ? 160 : 24;
}

void map(const double *x, double *y, int n, int m)
{
    int count = n / 2;
    for (int i = 0; i < count; i++) {
        double along = 0, across = 0;
        for (int j = 0; j < count; j++) {
            double dx = (double)(i - j) / count, dy = 0.1 * (x[i] - x[j]);
            double scale = x[count + j] / (dx * dx + dy * dy + 0.01);
            along -= scale * dy;
            across += scale * dx;
        }
        y[i] = along;
        y[m / 2 + i] = across;
    }
}
