/* A loop of the source may have become several, so remarks are filed under the source's loop. */
#include "report/explain.h"

#include "ir/print.h"

#include <string.h>

enum { MOST_NAMED = 6 };

struct tally {
    const char *names;
    unsigned cached, recomputed, bytes;
    bool reads_range;
};

static const char *describe(struct arena *arena, const struct value *value)
{
    const struct op *op = value->def;
    if (!op || op->arm[0])
        return op && op->code == OP_IF ? "a branch's result"
               : op                    ? "an inner loop's result"
                                       : "a carried value";
    const char *what = op->target ? diag_name(arena, op->target) : ir_mnemonic(op);
    if (op->code == LLVMLoad && !op->reloadable)
        what = "a load of memory that is overwritten";
    unsigned line = LLVMIsAInstruction(op->source) ? LLVMGetDebugLocLine(op->source) : 0;
    return line ? arena_printf(arena, "%s (line %u)", what, line) : what;
}

static void count(const struct job *job, const value_list *values, struct tally *tally)
{
    struct arena *arena = job->p->arena;
    EACH(i, *values) {
        const struct value *value = values->at[i];
        tally->recomputed += plan_fate(&job->plan, value) == FATE_RECOMPUTED && value->def;
        tally->reads_range |=
            plan_fate(&job->plan, value) == FATE_RECOMPUTED && value->def && value->def->range;
        if (plan_fate(&job->plan, value) != FATE_CACHED)
            continue;
        tally->bytes += ir_bytes(job->p, value->type);
        if (++tally->cached <= MOST_NAMED + 1)
            tally->names =
                arena_printf(arena, "%s%s%s", tally->names, tally->cached > 1 ? ", " : ": ",
                             tally->cached > MOST_NAMED ? "..." : describe(arena, value));
    }
}

static void count_region(const struct job *job, const struct region *region, struct tally *tally)
{
    count(job, &region->params, tally);
    EACH_OP(op, region) {
        count(job, &op->out, tally);
        for (unsigned i = 0; op->code == OP_IF && i < 2; i++)
            count_region(job, op->arm[i], tally);
    }
}

void explain_plan(const struct job *job)
{
    struct program *p = job->p;
    for (unsigned i = 0; job->settings->explain && i < p->functions.count; i++)
        WALK(op, p->functions.at[i]->body) {
            if (op->code != OP_LOOP || !op->arm[0]->undone_by)
                continue;
            struct tally tally = {.names = ""};
            count_region(job, op->arm[0], &tally);
            PUSH(p->arena, p->remarks,
                 {op->source,
                  arena_printf(p->arena, "recomputes %u values; tapes %u bytes per iteration%s",
                               tally.recomputed, tally.bytes, tally.names)});
            if (tally.reads_range)
                PUSH(p->arena, p->remarks,
                     {op->source, "a range that it reads is copied to the tape once"});
        }
}

typedef VEC(const char *) text_list;

static void print_loop(const struct job *job, LLVMValueRef header, const text_list *texts)
{
    FILE *out = job->settings->explain;
    fprintf(out, "  loop %s%s\n", LLVMGetDebugLocLine(header) ? "at " : "",
            diag_place(job->p->arena, header));
    EACH(i, *texts) {
        bool repeated = false;
        for (unsigned j = 0; j < i; j++)
            repeated |= strcmp(texts->at[i], texts->at[j]) == 0;
        if (!repeated)
            fprintf(out, "    %s\n", texts->at[i]);
    }
}

void explain_loops(const struct job *job)
{
    static const char *const modes[] = {"tangent", "gradient", "split gradient"};
    struct program *p = job->p;
    struct map by_loop = {0};
    if (!job->settings->explain)
        return;
    fprintf(job->settings->explain, "%s of '%s':\n", modes[job->request->mode],
            diag_name(p->arena, job->request->primal));
    EACH(i, p->remarks) {
        if (!p->remarks.at[i].source)
            continue;
        if (!map_get(&by_loop, p->remarks.at[i].source))
            map_put(p->arena, &by_loop, p->remarks.at[i].source, NEW(p->arena, text_list));
        text_list *texts = map_get(&by_loop, p->remarks.at[i].source);
        PUSH(p->arena, *texts, p->remarks.at[i].text);
    }
    EACH(i, p->functions)
        if (!p->functions.at[i]->forward)
            EACH_BLOCK(block, p->functions.at[i]->source) {
                LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
                if (map_get(&by_loop, last))
                    print_loop(job, last, map_get(&by_loop, last));
            }
}
