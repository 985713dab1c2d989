// Chemical kinetics: the rates of change of species under mass action, by their concentrations.
void shape(int large, int *n, int *m)
{
    *n = *m = large ? 200 : 20;
}

void map(const double *x, double *y, int n, int m)
{
    for (int i = 0; i < m; i++)
        y[i] = -0.01 * x[i];
    for (int reaction = 0; reaction < 6 * n; reaction++) {
        int a = reaction % n, b = (7 * reaction + reaction / n + 1) % n, c = (3 * a + b + 2) % n;
        double rate = (1 + 0.01 * reaction) * x[a] * x[b] - 0.1 * x[c] / (1 + x[c]);
        y[a] -= rate;
        y[b] -= rate;
        y[c] += rate;
    }
}
