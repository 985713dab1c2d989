// Square: the right-hand side of a reaction and diffusion system on a ring.
void shape(int large, int *n, int *m)
{
    *n = *m = large ? 800 : 64;
}

void map(const double *x, double *y, int n, int m)
{
    int cells = n / 2;
    const double *u = x, *v = x + cells;
    for (int i = 0; i < cells; i++) {
        int left = i ? i - 1 : cells - 1, right = i + 1 < cells ? i + 1 : 0;
        double reaction = u[i] * u[i] * v[i];
        y[i] = 1 + reaction - 4 * u[i] + 0.02 * (u[left] - 2 * u[i] + u[right]);
        y[m / 2 + i] = 3 * u[i] - reaction + 0.02 * (v[left] - 2 * v[i] + v[right]);
    }
}
