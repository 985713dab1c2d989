/* Fits the Lotka-Volterra equations to the Hudson's Bay Company's counts of hare and lynx pelts,
 * by differentiating the whole Runge-Kutta integration. */
#include <adcc.h>
#include <math.h>
#include <stdio.h>

enum { BIRTH, PREDATION, DEATH, CONVERSION, FIRST_HARES, FIRST_LYNXES, PARAMETERS };
enum { YEARS = 21, STEPS_PER_YEAR = 20, ITERATIONS = 3000 };

/* In thousands, from 1900 to 1920. */
static const double hares[YEARS] = {30.0, 47.2, 70.2, 77.4, 36.3, 20.6, 18.1,
                                    21.4, 22.0, 25.4, 27.1, 40.3, 57.0, 76.6,
                                    52.3, 19.5, 11.2, 7.6,  14.6, 16.2, 24.7};
static const double lynxes[YEARS] = {4.0, 6.1,  9.8,  35.2, 59.4, 41.7, 19.0, 13.0, 8.3,  9.1, 7.4,
                                     8.0, 12.3, 19.5, 45.7, 51.1, 29.7, 15.8, 9.7,  10.1, 8.6};

struct state {
    double hares, lynxes;
};

static struct state rate(const double *p, struct state s)
{
    return (struct state){s.hares * (p[BIRTH] - p[PREDATION] * s.lynxes),
                          s.lynxes * (p[CONVERSION] * s.hares - p[DEATH])};
}

static struct state advance(struct state s, double time, struct state speed)
{
    return (struct state){s.hares + time * speed.hares, s.lynxes + time * speed.lynxes};
}

static struct state runge_kutta(const double *p, struct state s, double h)
{
    struct state k1 = rate(p, s);
    struct state k2 = rate(p, advance(s, h / 2, k1));
    struct state k3 = rate(p, advance(s, h / 2, k2));
    struct state k4 = rate(p, advance(s, h, k3));
    return advance(advance(advance(advance(s, h / 6, k1), h / 3, k2), h / 3, k3), h / 6, k4);
}

/* The mean squared error of the logarithms. The parameters come as logarithms too, which keeps
 * them positive. */
static double misfit(const double *logarithms, int years)
{
    double p[PARAMETERS], sum = 0;
    for (int i = 0; i < PARAMETERS; i++)
        p[i] = exp(logarithms[i]);
    struct state s = {p[FIRST_HARES], p[FIRST_LYNXES]};
    for (int year = 0; year < years; year++) {
        sum += pow(log(s.hares / hares[year]), 2) + pow(log(s.lynxes / lynxes[year]), 2);
        for (int step = 0; step < STEPS_PER_YEAR; step++)
            s = runge_kutta(p, s, 1.0 / STEPS_PER_YEAR);
    }
    return sum / (2 * years);
}

int main(void)
{
    double x[PARAMETERS] = {log(0.7), log(0.04), log(0.7), log(0.02), log(30), log(4)};
    double velocity[PARAMETERS] = {0};
    for (int iteration = 0; iteration <= ITERATIONS; iteration++) {
        double dx[PARAMETERS] = {0};
        double error = ADCC_GRADIENT(misfit, ADCC_ACTIVE(x, dx), ADCC_CONST(YEARS));
        if (iteration % (ITERATIONS / 5) == 0)
            printf("iteration %4d: misfit %.4f\n", iteration, error);
        for (int i = 0; i < PARAMETERS; i++) {
            velocity[i] = 0.9 * velocity[i] - 0.005 * dx[i];
            x[i] += velocity[i];
        }
    }
    printf("hares'  = hares  * (%.3f - %.4f * lynxes)\n", exp(x[BIRTH]), exp(x[PREDATION]));
    printf("lynxes' = lynxes * (%.4f * hares - %.3f)\n", exp(x[CONVERSION]), exp(x[DEATH]));
    return 0;
}
