// Remote sensing: radiances at the top of the atmosphere, by its layers' warmth and humidity.
#include <math.h>

void shape(int large, int *n, int *m)
{
    *n = large ? 400 : 60;
    *m = large ? 24 : 6;
}

void map(const double *x, double *y, int n, int m)
{
    int layers = n / 2;
    const double *warmth = x, *humidity = x + layers;
    for (int channel = 0; channel < m; channel++) {
        double radiance = 0.5, frequency = 1 + 0.1 * channel;
        for (int layer = 0; layer < layers; layer++) {
            double passed = exp(-humidity[layer] * (1 + channel % 5) / layers);
            double emitted = frequency / (exp(frequency / (1 + warmth[layer])) - 1);
            radiance = radiance * passed + emitted * (1 - passed);
        }
        y[channel] = radiance;
    }
}
