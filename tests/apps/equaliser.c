// An audio chain in mixed precision: filters designed in double run on float samples, and the
// loss, summed in long double, also holds their complex frequency response against a target.
#include "check.h"

#include <complex.h>

void __enzyme_autodiff(void *, ...);

enum { BANDS = 2, INPUTS = 3 * BANDS + 2, FRAMES = 48, BLOCK = 8, DELAY = 5 };

typedef struct {
    float left, right;
} frame;

typedef struct {
    double b[3], a[3];
} coefficients;

typedef struct {
    unsigned char enabled;
    float b0, b1, b2, a1, a2;
    frame z1, z2;
} biquad;

typedef struct {
    biquad bands[BANDS];
    frame history[DELAY + BLOCK];
    float echo, drive;
    unsigned blocks;
} chain;

static coefficients peaking(double frequency, double decibels, double q)
{
    double gain = pow(10, decibels / 4), alpha = sin(frequency) / (2 * q), norm = 1 + alpha / gain;
    double middle = -2 * cos(frequency) / norm;
    return (coefficients){{(1 + alpha * gain) / norm, middle, (1 - alpha * gain) / norm},
                          {1, middle, (1 - alpha / gain) / norm}};
}

static double complex response(const coefficients *c, double frequency)
{
    double complex z = cexp(-I * frequency);
    return (c->b[0] + z * (c->b[1] + z * c->b[2])) / (c->a[0] + z * (c->a[1] + z * c->a[2]));
}

static frame filter(biquad *f, frame in)
{
    frame out = {f->b0 * in.left + f->z1.left, f->b0 * in.right + f->z1.right};
    f->z1.left = f->b1 * in.left - f->a1 * out.left + f->z2.left;
    f->z1.right = f->b1 * in.right - f->a1 * out.right + f->z2.right;
    f->z2 = (frame){f->b2 * in.left - f->a2 * out.left, f->b2 * in.right - f->a2 * out.right};
    return out;
}

static float magnitude(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits &= 0x7fffffffu;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static float saturate(float x, float drive)
{
    return copysignf(tanhf(drive * magnitude(x)), x) / drive;
}

static void process(chain *c, const int16_t *pcm, frame *out)
{
    for (int i = 0; i < BLOCK; i++) {
        frame f = {pcm[2 * i] / 32768.0f, pcm[2 * i + 1] / 32768.0f};
        for (biquad *band = c->bands; band < c->bands + BANDS; band++)
            if (band->enabled)
                f = filter(band, f);
        c->history[DELAY + i] = f;
        out[i].left = saturate(f.left + c->echo * c->history[i].right, c->drive);
        out[i].right = saturate(f.right + c->echo * c->history[i].left, c->drive);
    }
    memmove(c->history, c->history + BLOCK, DELAY * sizeof(frame));
    c->blocks++;
}

static double loss(const double *knobs, const int16_t *pcm)
{
    chain c = {.echo = (float)knobs[3 * BANDS], .drive = (float)knobs[3 * BANDS + 1]};
    coefficients designs[BANDS];
    for (int k = 0; k < BANDS; k++) {
        coefficients d = designs[k] = peaking(knobs[3 * k], knobs[3 * k + 1], knobs[3 * k + 2]);
        c.bands[k] = (biquad){.enabled = 1, d.b[0], d.b[1], d.b[2], d.a[1], d.a[2]};
    }
    long double energy = 0;
    while (c.blocks < FRAMES / BLOCK) {
        frame out[BLOCK];
        process(&c, pcm + 2 * BLOCK * c.blocks, out);
        for (int i = 0; i < BLOCK; i++)
            energy += (long double)out[i].left * out[i].left + out[i].right * out[i].right;
    }
    double error = 0;
    for (int bin = 1; bin < 6; bin++) {
        double complex total = 1;
        for (int k = 0; k < BANDS; k++)
            total *= response(&designs[k], 0.5 * bin);
        error += pow(log(cabs(total)) - 0.1 * bin, 2) + 0.1 * carg(total);
    }
    return (double)logl(energy) + error;
}

static int16_t recording[2 * FRAMES];

static double primal(double *x)
{
    return loss(x, recording);
}

int main(void)
{
    double x[INPUTS] = {0.7, 0.8, 0.9, 1.9, -0.6, 1.3, 0.4, 1.5}, dx[INPUTS] = {0};
    for (int i = 0; i < 2 * FRAMES; i++)
        recording[i] = (int16_t)(9000 * sin(0.37 * i + 1) + 7000 * cos(0.011 * i * i));
    __enzyme_autodiff((void *)loss, enzyme_dup, x, dx, enzyme_const, recording);
    check_gradient_within(primal, x, dx, INPUTS, 1e-2, 2e-4);
    return 0;
}
