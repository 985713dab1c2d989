// Hospital days in an epidemic among age groups, which are read from a table. The equations are
// integrated with an adaptive step, and the history is kept for a report.
#include "both_modes.h"

#include <assert.h>
#include <stdbool.h>

enum compartment { SUSCEPTIBLE, EXPOSED, INFECTIOUS, HOSPITAL, COMPARTMENTS };

struct group {
    char *name;
    double share, severity;
    bool shielded;
};

struct model {
    struct group *groups;
    int count;
    double **contacts;
    double transmission, incubation, recovery, shielding;
};

struct sample {
    struct sample *next;
    double time;
    double state[];
};

typedef void equations(double time, const double *state, double *rate, void *context);

static const char table[] = "# name share severity\n"
                            "young,0.25,0.01\n"
                            "adult,0.55,0.05\n"
                            "old*,0.20,0.22\n";

static int read_groups(struct model *m)
{
    char *text = strdup(table);
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
        char name[32];
        if (*line == '#')
            continue;
        struct group *larger = realloc(m->groups, (m->count + 1) * sizeof *larger);
        assert(larger);
        m->groups = larger;
        struct group *g = &m->groups[m->count++];
        if (sscanf(line, "%31[^,],%lf,%lf", name, &g->share, &g->severity) != 3) {
            fprintf(stderr, "bad line: %s\n", line);
            exit(2);
        }
        g->name = strdup(name);
        g->shielded = strchr(name, '*') != NULL;
    }
    free(text);
    return m->count;
}

static void spread(double time, const double *state, double *rate, void *context)
{
    const struct model *m = context;
    const double (*y)[COMPARTMENTS] = (const void *)state;
    double (*dy)[COMPARTMENTS] = (void *)rate;
    for (int a = 0; a < m->count; a++) {
        double force = 0;
        for (int b = 0; b < m->count; b++)
            force += m->contacts[a][b] * y[b][INFECTIOUS] / m->groups[b].share;
        force *= m->transmission * (1 + 0.2 * cos(time / 9));
        if (m->groups[a].shielded)
            force *= 1 - m->shielding * tanh(time / 5);
        double leaving = m->recovery * y[a][INFECTIOUS];
        dy[a][SUSCEPTIBLE] = -force * y[a][SUSCEPTIBLE];
        dy[a][EXPOSED] = force * y[a][SUSCEPTIBLE] - y[a][EXPOSED] / m->incubation;
        dy[a][INFECTIOUS] = y[a][EXPOSED] / m->incubation - leaving;
        dy[a][HOSPITAL] = m->groups[a].severity * leaving - 0.1 * y[a][HOSPITAL];
    }
}

// Heun's method against Euler's. Returns the history, newest first.
static struct sample *integrate(equations *f, void *context, double *y, int n, double end)
{
    struct sample *history = NULL;
    double time = 0, step = 0.5, first[n], second[n], trial[n];
    while (time < end - 1e-9) {
        step = fmin(step, end - time);
        f(time, y, first, context);
        for (int i = 0; i < n; i++)
            trial[i] = y[i] + step * first[i];
        f(time + step, trial, second, context);
        double error = 1e-12;
        for (int i = 0; i < n; i++)
            error = hypot(error, 0.5 * step * (second[i] - first[i]));
        if (error < 2e-3) {
            for (int i = 0; i < n; i++)
                y[i] += 0.5 * step * (first[i] + second[i]);
            time += step;
            struct sample *s = malloc(sizeof *s + sizeof trial);
            s->next = history;
            s->time = time;
            memcpy(s->state, y, sizeof trial);
            history = s;
        }
        step *= fmin(2, 0.8 * sqrt(2e-3 / error));
    }
    return history;
}

static double hospital_days(double *p)
{
    struct model m = {
        .transmission = p[0], .incubation = p[1], .recovery = p[2], .shielding = p[3]};
    int n = read_groups(&m);
    m.groups[n - 1].severity *= p[4];
    m.contacts = malloc(n * sizeof *m.contacts);
    double *y = calloc((size_t)n * COMPARTMENTS, sizeof *y), days = 0;
    for (int a = 0; a < n; a++) {
        m.contacts[a] = malloc(n * sizeof **m.contacts);
        for (int b = 0; b < n; b++)
            m.contacts[a][b] = pow(p[5], abs(a - b)) * m.groups[b].share;
        y[a * COMPARTMENTS + SUSCEPTIBLE] = 0.99 * m.groups[a].share;
        y[a * COMPARTMENTS + EXPOSED] = 0.01 * m.groups[a].share;
    }
    for (struct sample *s = integrate(spread, &m, y, n * COMPARTMENTS, 30), *next; s; s = next) {
        next = s->next;
        for (int a = 0; a < n; a++)
            days += s->state[a * COMPARTMENTS + HOSPITAL] * (s->time - (next ? next->time : 0));
        free(s);
    }
    for (int a = 0; a < n; a++) {
        printf("%-8s %5.1f%% spared\n", m.groups[a].name, 100 * y[(size_t)a * COMPARTMENTS]);
        free(m.groups[a].name);
        free(m.contacts[a]);
    }
    free(m.contacts);
    free(m.groups);
    free(y);
    return days;
}

int main(void)
{
    double x[] = {0.9, 3.1, 0.21, 0.6, 1.1, 0.55};
    CHECK_BOTH_MODES(hospital_days, x, 6);
    return 0;
}
