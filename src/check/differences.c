/* One central difference at the usual step, the cube root of epsilon, settles most cases. Otherwise
 * the function is sampled on a ladder of steps, each a quarter of the last. The gap between the two
 * one-sided slopes shrinks with the step where the function is smooth, stays at a kink, grows
 * steadily at a jump and erratically in noise. A claim is wrong only where the differences agree
 * with each other far better than with it. */
#include "check/differences.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_RUNGS = 13 };

struct rung {
    double step, slope, gap, magnitude;
    double noise, error; /* bounds on the slope's rounding error, and on all of its error */
};

struct ladder {
    struct rung rungs[MOST_RUNGS];
    int count;
    double epsilon, tolerance, magnitude;
    bool flat; /* no step changed anything */
};

static struct rung sample(const struct curve *curve, double step)
{
    struct change up = curve->evaluate(curve->context, step);
    struct change down = curve->evaluate(curve->context, -step);
    return (struct rung){
        .step = step,
        .slope = (up.amount - down.amount) / (2 * step),
        .gap = fabs(up.amount + down.amount) / step,
        .magnitude = fmax(up.magnitude, down.magnitude),
    };
}

static bool confirms(const struct rung *rung, double claimed, double tolerance)
{
    return isfinite(rung->slope) && fabs(claimed - rung->slope) <= tolerance * fabs(rung->slope) &&
           rung->gap <= fabs(rung->slope) / 8;
}

static void climb(struct ladder *ladder, const struct curve *curve, double largest_step)
{
    struct rung *rungs = ladder->rungs;
    for (int k = 0; k < ladder->count; k++) {
        rungs[k] = sample(curve, ldexp(largest_step, -2 * k));
        ladder->magnitude = fmax(ladder->magnitude, rungs[k].magnitude);
    }
    ladder->flat = ladder->magnitude == 0;
    if (ladder->flat)
        ladder->magnitude = curve->magnitude;
    for (int k = 0; k < ladder->count; k++) {
        double drift = fabs(rungs[k].slope - rungs[k + 1 < ladder->count ? k + 1 : k - 1].slope);
        rungs[k].noise =
            4 * curve->epsilon * (ladder->magnitude + fabs(rungs[k].slope)) / rungs[k].step;
        rungs[k].error = drift + rungs[k].gap + rungs[k].noise;
    }
}

/* A step too small to move the result tells nothing, unless every step is. */
static bool is_informative(const struct ladder *ladder, int k)
{
    const struct rung *rung = &ladder->rungs[k];
    if (!isfinite(rung->error) || (rung->magnitude == 0 && !ladder->flat))
        return false;
    bool smooth = k + 2 < ladder->count && fabs(rung[1].gap * 4 - rung->gap) < rung->gap / 8 &&
                  fabs(rung[2].gap * 16 - rung->gap) < rung->gap / 8;
    return smooth || rung->error <= fabs(rung->slope) / 8 || rung->error <= 4 * rung->noise;
}

/* The first minimum of the error: at smaller steps, rounding can feign a steady slope. */
static const struct rung *best_rung(const struct ladder *ladder)
{
    for (int k = 0; k < ladder->count; k++) {
        if (!is_informative(ladder, k))
            continue;
        while (k + 1 < ladder->count && ladder->rungs[k + 1].magnitude > 0 &&
               ladder->rungs[k + 1].error < ladder->rungs[k].error)
            k++;
        return &ladder->rungs[k];
    }
    return NULL;
}

static bool gap_persists(const struct ladder *ladder, int from)
{
    const struct rung *rungs = ladder->rungs;
    double gap = rungs[from].gap;
    if (!(gap > 8 * rungs[from + 1].noise && fabs(rungs[from + 1].gap - gap) < gap / 16))
        return false;
    for (int k = from + 1; k < ladder->count && gap > 8 * rungs[k].noise; k++)
        if (rungs[k].gap < gap / 2)
            return false;
    return true;
}

/* The edge of the function's domain and a jump count too. */
static bool has_kink(const struct ladder *ladder)
{
    const struct rung *finest = &ladder->rungs[ladder->count - 1];
    double growth = finest->gap / finest[-1].gap;
    bool steady = growth > 1 && fabs(finest[-1].gap / finest[-2].gap - growth) < growth / 16;
    if (!isfinite(finest->gap) || (steady && finest->gap > 8 * finest->noise))
        return true;
    for (int k = 0; k + 2 < ladder->count; k++)
        if (gap_persists(ladder, k))
            return true;
    return false;
}

enum verdict differences_judge(const struct curve *curve, double claimed, double *measured)
{
    int bits = -ilogb(curve->epsilon), reach = (bits + 1) / 8;
    double usual_step = ldexp(1, -(bits + 2) / 3);
    struct ladder ladder = {
        .count = 2 * reach + 1, .epsilon = curve->epsilon, .tolerance = pow(curve->epsilon, 0.4)};
    struct rung usual = sample(curve, usual_step);
    *measured = usual.slope;
    if (confirms(&usual, claimed, ladder.tolerance))
        return VERDICT_AGREES;

    climb(&ladder, curve, ldexp(usual_step, 2 * reach));
    const struct rung *best = best_rung(&ladder);
    for (int k = 0; k < ladder.count; k++) {
        const struct rung *rung = &ladder.rungs[k];
        if (confirms(rung, claimed, ladder.tolerance) &&
            (!best || rung->noise <= fabs(best->slope) / 64))
            return VERDICT_AGREES;
    }
    bool kink = has_kink(&ladder);
    if (!best)
        return kink ? VERDICT_KINK : VERDICT_NOISE;
    *measured = best->slope;
    double margin = 4 * best->error + ladder.tolerance * fabs(best->slope);
    if (isfinite(claimed) ? fabs(claimed - best->slope) > margin : !kink)
        return VERDICT_WRONG;
    if (confirms(best, claimed, 1.0 / 256))
        return VERDICT_AGREES;
    if (kink)
        return VERDICT_KINK;
    double negligible = ladder.flat ? 0 : 16 * curve->epsilon * ladder.magnitude;
    return fabs(claimed) <= negligible ? VERDICT_AGREES : VERDICT_NOISE;
}
