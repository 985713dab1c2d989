// Signal processing: the step response of a cascade of second-order sections, by its coefficients.
void shape(int large, int *n, int *m)
{
    *n = large ? 50 : 10;
    *m = large ? 2000 : 128;
}

void map(const double *x, double *y, int n, int m)
{
    for (int t = 0; t < m; t++)
        y[t] = 1;
    for (const double *c = x; c < x + n; c += 5) {
        double first = 0, second = 0;
        for (int t = 0; t < m; t++) {
            double in = y[t], out = c[0] * in + first;
            first = c[1] * in - 0.5 * c[3] * out + second;
            second = c[2] * in - 0.5 * c[4] * out;
            y[t] = out;
        }
    }
}
