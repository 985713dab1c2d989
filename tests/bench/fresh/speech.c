// Connectionist temporal classification loss of a batch of transcripts, from the frames' logits.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

#define BLANK 0
#define LOG_ZERO (-1e30)

struct utterance {
    int offset, frames, length;
    int *label;
};

static struct utterance *batch;
static int batch_size, alphabet, total_frames;

static double log_add(double a, double b)
{
    if (a <= LOG_ZERO)
        return b;
    if (b <= LOG_ZERO)
        return a;
    return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

static void log_softmax(const double *in, double *out, int n)
{
    double top = in[0], sum = 0;
    for (int k = 1; k < n; k++)
        if (in[k] > top)
            top = in[k];
    for (int k = 0; k < n; k++)
        sum += exp(in[k] - top);
    double shift = top + log(sum);
    for (int k = 0; k < n; k++)
        out[k] = in[k] - shift;
}

// The states are the labels with a blank before, between and after them.
static double log_likelihood(const double *logits, const struct utterance *u, int classes)
{
    int states = 2 * u->length + 1;
    double *log_p = malloc(u->frames * classes * sizeof *log_p);
    double *alpha = malloc(u->frames * states * sizeof *alpha);
    for (int t = 0; t < u->frames; t++)
        log_softmax(logits + t * classes, log_p + t * classes, classes);
    alpha[0] = log_p[BLANK];
    alpha[1] = log_p[u->label[0]];
    for (int s = 2; s < states; s++)
        alpha[s] = LOG_ZERO;
    for (int t = 1; t < u->frames; t++) {
        const double *before = alpha + (t - 1) * states;
        for (int s = 0; s < states; s++) {
            int symbol = s % 2 ? u->label[s / 2] : BLANK;
            double sum = before[s];
            if (s > 0)
                sum = log_add(sum, before[s - 1]);
            if (s > 2 && symbol != BLANK && symbol != u->label[s / 2 - 1])
                sum = log_add(sum, before[s - 2]);
            alpha[t * states + s] = sum + log_p[t * classes + symbol];
        }
    }
    double result = log_add(alpha[u->frames * states - 1], alpha[u->frames * states - 2]);
    free(alpha);
    free(log_p);
    return result;
}

static double ctc_loss(const double *logits, const struct utterance *u, int count, int classes)
{
    double loss = 0;
    for (int i = 0; i < count; i++)
        loss -= log_likelihood(logits + u[i].offset * classes, &u[i], classes) / u[i].length;
    return loss / count;
}

size_t bench_setup(int large)
{
    batch_size = large ? 16 : 1;
    alphabet = large ? 29 : 12;
    batch = malloc(batch_size * sizeof *batch);
    for (int i = 0; i < batch_size; i++) {
        int frames = large ? (int)bench_random(100, 200) : 36, length = frames / 5;
        batch[i] = (struct utterance){total_frames, frames, length, malloc(length * sizeof(int))};
        for (int k = 0; k < length; k++)
            batch[i].label[k] = (int)bench_random(1, alphabet);
        total_frames += frames;
    }
    return total_frames * alphabet;
}

void bench_input(double *x)
{
    for (int i = 0; i < total_frames * alphabet; i++)
        x[i] = bench_random(-2, 2) + (i % alphabet == BLANK ? 2 : 0);
}

double bench_primal(const double *x)
{
    return ctc_loss(x, batch, batch_size, alphabet);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(ctc_loss, enzyme_dup, x, dx, enzyme_const, batch, enzyme_const, batch_size,
                  enzyme_const, alphabet);
}
