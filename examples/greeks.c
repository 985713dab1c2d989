/* Prices a European call by Monte Carlo simulation, and gets four of its sensitivities from one
 * gradient. The Black-Scholes formula, differentiated in the same way, gives their exact values. */
#include <adcc.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { PATHS = 400000 };

static const double strike = 105;

static double uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(*state >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *state)
{
    double radius = sqrt(-2 * log(uniform(state)));
    return radius * cos(2 * acos(-1) * uniform(state));
}

static double simulated(double spot, double volatility, double rate, double years)
{
    uint64_t state = 1;
    double drift = (rate - volatility * volatility / 2) * years, payoff = 0;
    for (int path = 0; path < PATHS; path++)
        payoff += fmax(spot * exp(drift + volatility * sqrt(years) * normal(&state)) - strike, 0);
    return exp(-rate * years) * payoff / PATHS;
}

static double probability_below(double x)
{
    return erfc(-x / sqrt(2)) / 2;
}

static double black_scholes(double spot, double volatility, double rate, double years)
{
    double spread = volatility * sqrt(years);
    double d = (log(spot / strike) + rate * years) / spread + spread / 2;
    return spot * probability_below(d) -
           strike * exp(-rate * years) * probability_below(d - spread);
}

/* A request may name its function through a parameter, if adcc can see every caller. */
static void print_greeks(const char *method, double (*price)(double, double, double, double))
{
    double delta = 0, vega = 0, rho = 0, ageing = 0;
    double value = ADCC_GRADIENT(price, ADCC_ACTIVE(100.0, &delta), ADCC_ACTIVE(0.2, &vega),
                                 ADCC_ACTIVE(0.05, &rho), ADCC_ACTIVE(1.0, &ageing));
    printf("%-14s %7.3f %7.3f %7.2f %7.2f %7.3f\n", method, value, delta, vega, rho, -ageing);
}

int main(void)
{
    printf("%-14s %7s %7s %7s %7s %7s\n", "", "price", "delta", "vega", "rho", "theta");
    print_greeks("Monte Carlo", simulated);
    print_greeks("Black-Scholes", black_scholes);
    return 0;
}
