#include "check/report.h"

#include "request/marks.h"

#include <math.h>

static const char *plural(unsigned long count)
{
    return count == 1 ? "" : "s";
}

static const char *spell_input(struct arena *arena, LLVMValueRef function,
                               const struct finding *finding)
{
    struct route route = finding->input.route;
    ptrdiff_t size = (ptrdiff_t)number_size(finding->input.number);
    const char *text = arena_printf(arena, "argument %u", diag_argument(function, route.parameter));
    if (route.pointers > 1)
        text = arena_printf(arena, "memory that %s leads to", text);
    if (route.offset % size)
        text = arena_printf(arena, "byte %td of %s", route.offset, text);
    else if (route.pointers || route.offset)
        text = arena_printf(arena, "element %td of %s", route.offset / size, text);
    text = arena_printf(arena, "%s, which is %.9Lg", text, finding->input.value);
    return finding->together > 1
               ? arena_printf(arena, "%s, and %u more input%s", text, finding->together - 1,
                              plural(finding->together - 1))
               : text;
}

/* Neither -0 nor -nan means anything to the reader. */
static double unsigned_if_moot(double slope)
{
    return slope < 0 ? slope : fabs(slope);
}

static void report_slopes(struct front *front, LLVMValueRef function, const struct finding *finding)
{
    diag_report(front->diag, DIAG_NOTE, NULL, "with respect to %s",
                spell_input(front->arena, function, finding));
    const char *of = finding->output_count > 1
                         ? arena_printf(front->arena, " of a weighted sum of its %u outputs",
                                        finding->output_count)
                         : "";
    diag_report(front->diag, DIAG_NOTE, NULL,
                "the derivative%s is %.7g, and finite differences give %.7g", of,
                unsigned_if_moot(finding->claimed), unsigned_if_moot(finding->measured));
}

static void report_culprit(struct front *front, const struct tally *tally)
{
    struct diag *diag = front->diag;
    const struct request *request = tally->probe->request;
    LLVMValueRef culprit = tally->culprit ? tally->culprit : request->primal;
    LLVMValueRef rule = examine_rule_of(culprit, request->mode);
    const char *name = diag_name(front->arena, culprit), *like = mark_of(culprit, MARK_LIKE);
    const char *help = "correct the registration";
    if (rule) {
        diag_report(diag, DIAG_NOTE, rule, "the custom rule '%s' of '%s' is at fault",
                    diag_name(front->arena, rule), name);
        help = request->mode == MODE_TANGENT
                   ? "correct the rule"
                   : "correct the rule, or what its augmented half records";
    } else if (like) {
        diag_report(diag, DIAG_NOTE, culprit,
                    "'%s' is registered as like '%s', but has another slope", name, like);
    } else if (mark_of(culprit, MARK_INACTIVE)) {
        diag_report(diag, DIAG_NOTE, culprit, "'%s' is registered as inactive, but has a slope",
                    name);
        help = "remove the registration, unless it is meant to stop the derivative";
    } else {
        diag_report(diag, DIAG_NOTE, tally->culprit, "the innermost function at fault is '%s'%s",
                    name, tally->culprit ? "" : " itself");
        help = "no derivative passes through comparisons, integers, text or files, nor through a "
               "constant pointer to active memory; "
               "if none of that applies, please report this as a bug in adcc";
    }
    if (tally->culprit)
        report_slopes(front, culprit, &tally->culprit_finding);
    diag_report(diag, DIAG_HELP, NULL, "%s", help);
}

void report_tally(struct front *front, const struct tally *tally)
{
    static const char *const modes[] = {
        [MODE_TANGENT] = "tangent", [MODE_GRADIENT] = "gradient", [MODE_SPLIT] = "split gradient"};
    const struct request *request = tally->probe->request;
    const struct finding *worst = &tally->worst;
    LLVMValueRef primal = request->primal;
    struct diag *diag = front->diag;
    const char *subject = arena_printf(front->arena, "the %s of '%s'", modes[request->mode],
                                       diag_name(front->arena, primal));
    const char *when =
        tally->calls > 1 ? arena_printf(front->arena, " at call %lu", tally->worst_call) : "";
    if (tally->agreed && worst->verdict != VERDICT_WRONG)
        diag_report(diag, DIAG_ADVICE, NULL,
                    "%s agrees with finite differences (%u input%s, %lu of %lu call%s)", subject,
                    worst->input_count, plural(worst->input_count), tally->agreed, tally->calls,
                    plural(tally->calls));
    switch (worst->verdict) {
    case VERDICT_NONE:
        if (tally->calls)
            diag_report(diag, DIAG_WARNING, primal, "%s is not checked: the check itself failed",
                        subject);
        else if (request->site && !request->nested)
            diag_report(diag, DIAG_WARNING, primal, "%s is not checked: the run never asked for it",
                        subject);
        break;
    case VERDICT_UNCHECKED:
        diag_report(diag, DIAG_WARNING, primal, "%s is not checked: %s", subject, worst->obstacle);
        break;
    case VERDICT_AGREES:
        break;
    case VERDICT_NOISE:
        diag_report(diag, DIAG_WARNING, primal,
                    "rounding noise hides part of %s%s from finite differences", subject, when);
        report_slopes(front, primal, worst);
        break;
    case VERDICT_KINK:
        diag_report(diag, DIAG_WARNING, primal,
                    "%s is taken at a kink%s, where no one slope is right", subject, when);
        report_slopes(front, primal, worst);
        break;
    case VERDICT_WRONG:
        diag_report(diag, DIAG_ERROR, primal, "%s is wrong%s", subject, when);
        report_slopes(front, primal, worst);
        report_culprit(front, tally);
        break;
    }
}
