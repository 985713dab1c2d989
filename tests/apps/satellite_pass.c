// The fit of a satellite's orbit to range measurements, from its elements. Settings are parsed
// into a struct by a table of offsets, errors go through a status, and the Moon is cached.
#include "check.h"

#include <errno.h>
#include <stddef.h>

void __enzyme_autodiff(void *, ...);

enum { INPUTS = 5, CACHED = 4 };

typedef struct {
    double v[3];
} vector;

typedef struct {
    char station[16];
    double mu, lunar_mu, latitude;
    int iterations;
    double axis, eccentricity, inclination, anomaly;
} settings;

static const struct field {
    const char *name, *format;
    size_t offset;
} fields[] = {{"station", "%15s", offsetof(settings, station)},
              {"mu", "%lf", offsetof(settings, mu)},
              {"latitude", "%lf", offsetof(settings, latitude)},
              {"iterations", "%d", offsetof(settings, iterations)}};

static const size_t estimated[INPUTS] = {offsetof(settings, axis), offsetof(settings, eccentricity),
                                         offsetof(settings, inclination),
                                         offsetof(settings, anomaly), offsetof(settings, lunar_mu)};

static char last_error[80];

static int configure(settings *s, const char *text)
{
    char key[16], value[16];
    for (int used; sscanf(text, " %15[a-z] = %15s%n", key, value, &used) == 2; text += used) {
        size_t i = 0;
        while (i < sizeof fields / sizeof *fields && strcmp(fields[i].name, key) != 0)
            i++;
        if (i == sizeof fields / sizeof *fields ||
            sscanf(value, fields[i].format, (char *)s + fields[i].offset) != 1) {
            snprintf(last_error, sizeof last_error, "bad setting %s", key);
            return -EINVAL;
        }
    }
    return 0;
}

static int kepler(const settings *s, double mean, double *eccentric)
{
    double e = mean = remainder(mean, 2 * M_PI), step = 1;
    for (int i = 0; fabs(step) > 1e-13; i++) {
        if (i == s->iterations) {
            snprintf(last_error, sizeof last_error, "Kepler's equation is off by %g", step);
            return -ERANGE;
        }
        e -= step = (e - s->eccentricity * sin(e) - mean) / (1 - s->eccentricity * cos(e));
    }
    *eccentric = e;
    return 0;
}

static struct {
    long day;
    vector pull;
} cache[CACHED];

static const vector *lunar_pull(const settings *s, double t)
{
    long day = 1 + (long)(t / 4);
    if (cache[day % CACHED].day != day) {
        cache[day % CACHED].day = day;
        cache[day % CACHED].pull =
            (vector){{s->lunar_mu * cos(0.23 * day), s->lunar_mu * sin(0.23 * day)}};
    }
    return &cache[day % CACHED].pull;
}

static int locate(const settings *s, double t, vector *out)
{
    double e;
    int status = kepler(s, s->anomaly + t * sqrt(s->mu / pow(s->axis, 3)), &e);
    if (status < 0)
        return status;
    double across = s->axis * sqrt(1 - s->eccentricity * s->eccentricity) * sin(e);
    *out = (vector){{s->axis * (cos(e) - s->eccentricity), across * cos(s->inclination),
                     across * sin(s->inclination)}};
    for (int k = 0; k < 3; k++)
        out->v[k] += t * lunar_pull(s, t)->v[k];
    return 0;
}

static double residuals(double *x)
{
    settings s = {0};
    memset(cache, 0, sizeof cache);
    for (int i = 0; i < INPUTS; i++)
        *(double *)((char *)&s + estimated[i]) = x[i];
    int status = configure(&s, "station = kiruna mu = 1.2 latitude = 1.18 iterations = 30");
    double total = 0;
    for (int pass = 0; pass < 12 && !status; pass++) {
        double t = 1.7 * pass, squared = 0;
        vector at,
            site = {{cos(s.latitude) * cos(t / 4), cos(s.latitude) * sin(t / 4), sin(s.latitude)}};
        if ((status = locate(&s, t, &at)))
            break;
        for (int k = 0; k < 3; k++)
            squared += (at.v[k] - site.v[k]) * (at.v[k] - site.v[k]);
        total += pow(sqrt(squared) - 2 - 0.5 * sin(pass), 2);
    }
    if (status)
        fprintf(stderr, "%s: %s (%s)\n", s.station, last_error, strerror(-status));
    return total;
}

int main(void)
{
    double x[INPUTS] = {2.1, 0.3, 0.9, 0.4, 0.012}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)residuals, enzyme_dup, x, dx);
    check_gradient(residuals, x, dx, INPUTS);
    return 0;
}
