/* The pipeline, from top to bottom. src/README.md says what each stage is for. */
#include "differentiate.h"

#include "analysis/footprint.h"
#include "analysis/memory.h"
#include "analysis/obstacles.h"
#include "emit/emit.h"
#include "fixed/fixed.h"
#include "lift/lift.h"
#include "loops/loops.h"
#include "parallel/parallel.h"
#include "replay/replay.h"
#include "report/dump.h"
#include "report/explain.h"
#include "reverse/outline.h"
#include "reverse/snapshots.h"
#include "reverse/tape.h"
#include "reverse/transpose.h"
#include "spaces/device.h"
#include "spaces/roots.h"
#include "spaces/spaces.h"
#include "vector/vector.h"

#include <string.h>

static bool refuse(const struct job *job, const char *why)
{
    const struct request *request = job->request;
    diag_report(job->p->diag, request->optional ? DIAG_WARNING : DIAG_ERROR, request->primal,
                "%s '%s': %s", request->optional ? "skipping" : "cannot differentiate",
                diag_name(job->p->arena, request->primal), why);
    return false;
}

/* The transformations know one address space, and would change the order of
 * a replay's stream. */
static bool transforms_loops(const struct job *job)
{
    return job->settings->optimize && !job->p->spaces && !job->request->replays &&
           !fixed_points_exist(job->p);
}

static bool analyze(struct job *job)
{
    if (LLVMByteOrder(job->p->layout) == LLVMBigEndian)
        return refuse(job, "big-endian targets are not supported");
    if (!lift(job->p, job->entry))
        return refuse(job, "it has a computed goto, or assembly that jumps");
    job->types = types_analyze(job->p, job->request);
    dump_stage(job, STAGE_PREPARE);
    dump_stage(job, STAGE_LIFT);
    dump_stage(job, STAGE_TYPES);
    const char *objection = spaces_admit(job);
    if (objection)
        return refuse(job, objection);
    job->activity = activity_analyze(job->types, job->scratch);
    shadows_decide(job->activity);
    dump_stage(job, STAGE_ACTIVITY);
    memory_classify(job->activity);
    const char *obstacle = request_obstacle(job->activity);
    if (!obstacle)
        obstacle = fixed_points_obstacle(job->activity);
    if (obstacle)
        return refuse(job, obstacle);
    if (transforms_loops(job))
        footprint_measure(job->p, job->request);
    return !job->activity->refused;
}

static void add_reverse_sweep(struct job *job)
{
    struct program *p = job->p;
    bool optimize = job->settings->optimize;
    transpose(p, job->request->mode == MODE_GRADIENT, job->boundary.uses_table);
    fixed_points_iterate(job->activity);
    parallel_claim_adjoints(p);
    dump_stage(job, STAGE_TRANSPOSE);
    if (transforms_loops(job))
        loops_before_planning(job->activity, job->settings);
    dump_stage(job, STAGE_LOOPS);
    plan_link_twins(p);
    memory_find_reloadable(job->activity);
    device_share_adjoints(job);
    dump_stage(job, STAGE_MEMORY);
    snapshots_settle(job->activity);
    if (transforms_loops(job) && !job->request->nested)
        loops_offer_ranges(job->activity);
    job->plan = plan_find_needed(p);
    job->plan.nested = job->request->nested;
    dump_stage(job, STAGE_USE);
    plan_decide(&job->plan, optimize);
    dump_stage(job, STAGE_PLAN);
    dump_stage(job, STAGE_MINCUT);
    explain_plan(job);
    memory_defer_frees(job->activity);
    roots_add(&job->plan);
    struct layout layout = tape_lay_out(&job->plan);
    tape_restore(&layout);
}

/* All that can be done to one lane comes before the others are added. */
static bool add_tangents(struct job *job)
{
    const struct request *request = job->request;
    parallel_synchronize(job->activity);
    unsigned primal_ops = job->p->op_count;
    job->boundary = linearize(job->activity);
    if (request->mode == MODE_TANGENT)
        fixed_points_iterate(job->activity);
    parallel_share_table(job->p);
    dump_stage(job, STAGE_LINEARIZE);
    if (request->width > 1)
        vector_mark_added(job->p, primal_ops);
    if (request->width > 1 && transforms_loops(job) && !request->nested)
        vector_pack(job->activity, job->settings);
    if (transforms_loops(job))
        loops_after_linearizing(job->activity);
    if (job->settings->optimize && request->mode != MODE_TANGENT && !request->replays)
        drop_needless_guards(job->p);
    const char *obstacle = request->width > 1 ? vector_widen(job->activity, job->boundary) : NULL;
    if (!obstacle && request->replays)
        obstacle = replays_obstacle(job->p);
    return !obstacle || refuse(job, obstacle);
}

static bool answer(struct job *job)
{
    if (!analyze(job) || !add_tangents(job))
        return false;
    struct replays replays = {0};
    if (job->request->replays)
        replays = replays_build(job->p, job->boundary, job->types->parameters.count);
    if (job->request->mode != MODE_TANGENT)
        add_reverse_sweep(job);
    else if (transforms_loops(job))
        loops_before_planning(job->activity, job->settings);
    if (transforms_loops(job))
        loops_after_planning(job->activity, job->settings);
    if (job->request->sums_queue && !loops_are_in_lanes(job->p))
        return false;
    if (job->request->replays)
        job->boundary.replay = replays_join(job->p, replays);
    if (job->request->nested)
        tape_outline(job->activity);
    explain_loops(job);
    const char *objection = spaces_lower(job);
    if (objection)
        return refuse(job, objection);
    dump_stage(job, STAGE_LOWER);
    emit_request(job->p, job->request, job->boundary);
    return true;
}

bool differentiate(LLVMModuleRef module, struct request *const *requests, unsigned count,
                   const struct settings *settings, struct diag *diag)
{
    struct arena batch = {0};
    struct scratch scratch = prepare(&batch, module, requests, count, settings->optimize);
    bool answered = true;
    for (unsigned i = 0; i < count; i++) {
        struct arena arena = {0};
        struct job job = {.request = requests[i],
                          .settings = settings,
                          .scratch = &scratch,
                          .entry = scratch.entries.at[i],
                          .p = ir_program(&arena, diag, scratch.module)};
        job.p->runtime = scratch.runtime;
        answered &= answer(&job) || requests[i]->optional;
        arena_release(&arena);
    }
    emit_adopt(&scratch, requests, count);
    scratch_dispose(&scratch);
    arena_release(&batch);
    return answered;
}
