/* With random weights w on the outputs and a random direction v over a range of inputs, w.J.v is
 * one number that forward mode, reverse mode and finite differences can each compute. The inputs
 * are taken in a few ranges, and a range that does not agree is halved until one input is left. */
#include "check/compare.h"

#include "check/blocks.h"
#include "check/isolate.h"
#include "check/mirror.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { RANGES = 8, HALVINGS = 32 };

struct range {
    unsigned first, end;
};

struct trial {
    const struct probe *probe;
    char *frame;
    const struct survey *survey;
    unsigned seconds, halvings;
    double *direction, *weights;
    struct range range;
    double step;
    struct change *outcome; /* of the latest run */
};

static void run_primal(void *context)
{
    const struct trial *trial = context;
    const struct survey *survey = trial->survey;
    for (unsigned i = trial->range.first; i < trial->range.end; i++) {
        const struct cell *cell = &survey->inputs[i];
        number_store(cell->number, cell->address, cell->value + trial->step * trial->direction[i]);
    }
    trial->probe->primal(trial->frame);
    long double amount = 0, magnitude = 0;
    for (unsigned i = 0; i < survey->output_count; i++) {
        const struct cell *cell = &survey->outputs[i];
        long double value = number_load(cell->number, cell->address);
        amount += trial->weights[i] * (value - cell->value);
        if (value != cell->value && isfinite(value))
            magnitude += fabsl(trial->weights[i] * value);
    }
    *trial->outcome = (struct change){(double)amount, (double)magnitude};
}

static struct change evaluate(void *context, double step)
{
    struct trial *trial = context;
    trial->step = step;
    return isolate(run_primal, trial, trial->seconds) ? *trial->outcome : (struct change){NAN, 0};
}

/* One end of the Jacobian: the inputs with the direction, or the outputs with the weights. */
struct side {
    const struct cell *cells;
    const double *factors;
    struct range range;
};

/* Gives each parameter whose lanes share a block (vector/vector.h) that block as its shadow. */
static void interleave(const struct trial *trial, char *first_shadow)
{
    const struct probe *probe = trial->probe;
    for (unsigned i = 0; i < probe->count; i++) {
        char *const *argument = (char *const *)(trial->frame + probe->offsets[i]);
        const struct block *block =
            probe->request->parameters[i].interleaved ? blocks_find(*argument) : NULL;
        if (!block)
            continue;
        char *lanes = calloc(block->size, probe->width);
        *(char **)(first_shadow + probe->offsets[i]) =
            lanes + (*argument - block->start) * probe->width;
    }
}

static char *shadow_of(const struct trial *trial, const struct cell *cell, unsigned lane)
{
    const struct probe *probe = trial->probe;
    unsigned parameter = cell->route.parameter;
    if (parameter == probe->count || !probe->request->parameters[parameter].interleaved)
        return mirror(cell->address, lane, probe->width);
    char *first = *(char **)mirror(trial->frame + probe->offsets[parameter], 0, probe->width);
    return first + cell->route.offset * probe->width + lane * number_size(cell->number);
}

/* Each lane gets the seeds at a scale of its own, so that a mix-up of lanes shows. */
static void run_derivative(void *context)
{
    const struct trial *trial = context;
    struct side inputs = {trial->survey->inputs, trial->direction, trial->range};
    struct side outputs = {
        trial->survey->outputs, trial->weights, {0, trial->survey->output_count}};
    bool forward = trial->probe->request->mode == MODE_TANGENT;
    struct side from = forward ? inputs : outputs, to = forward ? outputs : inputs;
    unsigned width = trial->probe->width;
    char *shadows[MOST_LANES];
    interleave(trial, mirror(trial->frame, 0, width));
    for (unsigned lane = 0; lane < width; lane++) {
        shadows[lane] = mirror(trial->frame, lane, width);
        for (unsigned i = from.range.first; i < from.range.end; i++)
            number_store(from.cells[i].number, shadow_of(trial, &from.cells[i], lane),
                         from.factors[i] * (lane + 1));
    }
    trial->probe->derivative(trial->frame, shadows);
    long double slope = 0;
    for (unsigned lane = 0; lane < width; lane++)
        for (unsigned i = to.range.first; i < to.range.end; i++)
            slope += to.factors[i] *
                     number_load(to.cells[i].number, shadow_of(trial, &to.cells[i], lane)) /
                     (lane + 1);
    trial->outcome->amount = (double)(slope / width);
}

static struct finding measure(struct trial *trial, struct range range)
{
    const struct survey *survey = trial->survey;
    struct finding finding = {.input = survey->inputs[range.first],
                              .together = range.end - range.first};
    trial->range = range;
    if (!isolate(run_derivative, trial, trial->seconds))
        return (struct finding){.verdict = VERDICT_UNCHECKED,
                                .obstacle = "its derivative does not return"};
    finding.claimed = trial->outcome->amount;
    struct curve curve = {.evaluate = evaluate,
                          .context = trial,
                          .epsilon = survey->narrowest == NUMBER_FLOAT ? FLT_EPSILON : DBL_EPSILON};
    for (unsigned i = 0; i < survey->output_count; i++)
        curve.magnitude += fabs(trial->weights[i] * (double)survey->outputs[i].value);
    finding.verdict = differences_judge(&curve, finding.claimed, &finding.measured);
    finding.claimed /= trial->direction[range.first];
    finding.measured /= trial->direction[range.first];
    return finding;
}

static struct finding investigate(struct trial *trial, struct range whole, unsigned parts)
{
    struct finding worst = {0};
    uint64_t size = whole.end - whole.first;
    for (unsigned i = 0; i < parts && worst.verdict != VERDICT_WRONG; i++) {
        struct range part = {whole.first + (unsigned)(size * i / parts),
                             whole.first + (unsigned)(size * (i + 1) / parts)};
        if (part.first == part.end)
            continue;
        struct finding finding = measure(trial, part);
        if (finding.verdict == VERDICT_UNCHECKED)
            return finding;
        bool affordable = finding.verdict == VERDICT_WRONG || trial->halvings < HALVINGS;
        if (finding.verdict > VERDICT_AGREES && finding.together > 1 && affordable) {
            trial->halvings++;
            finding = investigate(trial, part, 2);
        }
        worst = finding.verdict > worst.verdict ? finding : worst;
    }
    return worst;
}

/* From 1 to 2 in size, of either sign, and with few enough bits to be exact in any precision. */
static double random_factor(unsigned short state[3])
{
    long bits = nrand48(state);
    return (bits & 64 ? -1 : 1) * (1 + (double)(bits & 63) / 64);
}

struct finding compare_call(const struct probe *probe, char *frame, const struct survey *survey,
                            unsigned seconds)
{
    struct arena arena = {0};
    struct trial trial = {
        .probe = probe,
        .frame = frame,
        .survey = survey,
        .seconds = seconds,
        .direction = NEW_ARRAY(&arena, double, survey->input_count),
        .weights = NEW_ARRAY(&arena, double, survey->output_count),
        .outcome = isolate_share(sizeof(struct change)),
    };
    unsigned short state[3] = {0};
    for (unsigned i = 0; i < survey->input_count; i++) {
        long double value = survey->inputs[i].value;
        trial.direction[i] = ldexp(random_factor(state), value != 0 ? ilogbl(value) : 0);
    }
    for (unsigned i = 0; i < survey->output_count; i++)
        trial.weights[i] = i ? random_factor(state) : 1;
    struct finding finding = investigate(&trial, (struct range){0, survey->input_count}, RANGES);
    finding.input_count = survey->input_count;
    finding.output_count = survey->output_count;
    arena_release(&arena);
    return finding;
}
