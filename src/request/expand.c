/* Requests nest, so they are answered in rounds. A call waits while another one is left in a
 * function that its primal can reach. */
#include "request/expand.h"

#include "request/forwarder.h"
#include "request/queue.h"
#include "request/trace.h"
#include "support/map.h"

enum state { WAITING, READY, REPLACED, FAILED };

struct job {
    struct site site;
    enum state state;
    struct map reached_from; /* the functions from which the call can be reached */
};

typedef VEC(struct job) job_list;

static enum entry entry_called(LLVMValueRef instruction)
{
    LLVMValueRef callee = llvm_is_call(instruction) ? llvm_callee(instruction) : NULL;
    return callee ? entry_of(callee) : ENTRY_NONE;
}

bool has_marker_calls(LLVMModuleRef module)
{
    EACH_FUNCTION(function, module)
        if (entry_of(function) && LLVMGetFirstUse(function))
            return true;
    return false;
}

/* A function that is passed as a constant argument is built into a forwarder, which becomes the
 * primal, so that its calls are direct. True if the call was changed. */
static bool specialise(struct front *front, const struct site *site)
{
    const struct binding *binding = &site->bindings.at[0];
    LLVMValueRef primal = binding->wanted.primal;
    LLVMValueRef *constants = NEW_ARRAY(front->arena, LLVMValueRef, LLVMCountParams(primal));
    const char *suffix = "";
    for (unsigned i = 0; i < LLVMCountParams(primal); i++) {
        struct argument argument = binding->arguments[i];
        if (!argument.value || argument.by_reference)
            continue;
        LLVMValueRef function = LLVMIsAFunction(trace_origin(front, argument.value));
        if (!function || !*llvm_name(function) ||
            LLVMTypeOf(function) != LLVMTypeOf(LLVMGetParam(primal, i)))
            continue;
        constants[i] = function;
        suffix = arena_printf(front->arena, "%s" DIAG_FORWARDER_MARK "%u.%s", suffix, i,
                              llvm_name(function));
    }
    if (!*suffix || !*llvm_name(primal) || site->bindings.count > 1 ||
        LLVMTypeOf(site->function) != LLVMTypeOf(primal))
        return false;
    const char *name = arena_printf(front->arena, "%s%s", llvm_name(primal), suffix);
    LLVMSetOperand(site->call, site->buffer ? 1 : 0, forwarder_for(front, primal, name, constants));
    return true;
}

static bool parse(struct front *front, struct site *site)
{
    struct site fresh = *site;
    if (!site_parse(front, site))
        return false;
    if (!specialise(front, site))
        return true;
    *site = fresh;
    return site_parse(front, site);
}

/* Sizes are replaced at once, since other calls take them as constants. */
static job_list find_jobs(struct front *front)
{
    job_list jobs = {0};
    EACH_FUNCTION(function, front->module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block) {
                enum entry entry = entry_called(instruction);
                if (entry == ENTRY_AUGMENTSIZE)
                    site_replace_size(front, instruction);
                else if (entry)
                    PUSH(front->arena, jobs, {.site = {.call = instruction, .entry = entry}});
            }
    EACH(i, jobs)
        jobs.at[i].state = parse(front, &jobs.at[i].site) ? WAITING : FAILED;
    return jobs;
}

/* With `by_address`, a function reaches whatever it has the address of, or a table of them. */
static void add_referrers(struct arena *arena, struct map *set, LLVMValueRef value, bool by_address)
{
    if (!map_add(arena, set, value))
        return;
    EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        bool calls =
            llvm_is_call(user) && (LLVMGetCalledValue(user) == value || entry_called(user));
        if (LLVMIsAInstruction(user) && (by_address || calls))
            add_referrers(arena, set, llvm_function_of(user), by_address);
        else if (LLVMIsAGlobalAlias(user) || (LLVMIsAConstant(user) && by_address))
            add_referrers(arena, set, user, by_address);
    }
}

static bool is_inside(const struct job *inner, const struct job *outer)
{
    EACH(i, outer->site.bindings)
        if (map_get(&inner->reached_from, outer->site.bindings.at[i].wanted.primal))
            return true;
    return false;
}

static bool choose_ready(struct front *front, job_list jobs, bool by_address)
{
    EACH(i, jobs) {
        jobs.at[i].reached_from = (struct map){0};
        if (jobs.at[i].state != REPLACED)
            add_referrers(front->arena, &jobs.at[i].reached_from,
                          llvm_function_of(jobs.at[i].site.call), by_address);
    }
    bool any = false;
    EACH(i, jobs) {
        bool ready = jobs.at[i].state == WAITING;
        EACH(k, jobs)
            ready = ready && !is_inside(&jobs.at[k], &jobs.at[i]);
        if (ready)
            jobs.at[i].state = READY;
        any |= ready;
    }
    return any;
}

static void ask(struct front *front, struct job *job, job_list jobs, value_list later)
{
    bool nested = false;
    EACH(i, jobs)
        nested |= jobs.at[i].state == WAITING && is_inside(job, &jobs.at[i]);
    EACH(i, later)
        nested |= map_get(&job->reached_from, later.at[i]) != NULL;
    EACH(i, job->site.bindings) {
        struct binding *binding = &job->site.bindings.at[i];
        binding->wanted.nested = nested;
        binding->request = front_ask(front, &binding->wanted);
    }
}

static bool has_first_half(const struct request *request, job_list jobs)
{
    EACH(i, jobs)
        EACH(k, jobs.at[i].site.bindings)
            if (jobs.at[i].site.entry == ENTRY_AUGMENTFWD &&
                jobs.at[i].site.bindings.at[k].request == request)
                return true;
    return false;
}

/* A tape can be replayed only if its first half knew that it would be. */
static void check_first_half(struct front *front, const struct site *site, job_list jobs)
{
    EACH(i, site->bindings)
        if (site->entry == ENTRY_FWDSPLIT && !has_first_half(site->bindings.at[i].request, jobs))
            diag_report(front->diag, DIAG_ERROR, site->call,
                        "'%s' of '%s' needs a call of '%s' with the same activities in the input",
                        entry_name(site->entry),
                        diag_name(front->arena, site->bindings.at[i].wanted.primal),
                        entry_name(ENTRY_AUGMENTFWD));
}

/* Parses the call anew: an operand may be the result of a call that has been replaced since. */
static void replace(struct front *front, struct job *job, site_list *in_loops)
{
    struct site site = {.call = job->site.call, .entry = job->site.entry};
    job->state = FAILED;
    if (!site_parse(front, &site))
        return;
    EACH(i, site.bindings) {
        site.bindings.at[i].request = job->site.bindings.at[i].request;
        if (!site.bindings.at[i].request->forward)
            return;
    }
    if (in_loops)
        PUSH(front->arena, *in_loops, site);
    else
        site_replace(front, &site);
    job->state = REPLACED;
}

static void replace_ready(struct front *front, job_list jobs)
{
    site_list in_loops = {0};
    EACH(i, jobs)
        if (jobs.at[i].state == READY && !queue_suits(front, &jobs.at[i].site))
            replace(front, &jobs.at[i], NULL);
    EACH(i, jobs)
        if (jobs.at[i].state == READY)
            replace(front, &jobs.at[i], &in_loops);
    queue_or_replace(front, in_loops);
}

void expand_marker_calls(struct front *front, value_list later)
{
    job_list jobs = find_jobs(front);
    /* A table of virtual functions can close a cycle that no run follows. */
    while (choose_ready(front, jobs, true) || choose_ready(front, jobs, false)) {
        EACH(i, jobs)
            if (jobs.at[i].state == READY)
                ask(front, &jobs.at[i], jobs, later);
        EACH(i, jobs)
            if (jobs.at[i].state == READY)
                check_first_half(front, &jobs.at[i].site, jobs);
        front_answer(front);
        replace_ready(front, jobs);
    }
    EACH(i, jobs)
        if (jobs.at[i].state == WAITING && is_inside(&jobs.at[i], &jobs.at[i]))
            diag_report(front->diag, DIAG_ERROR, jobs.at[i].site.call,
                        "cannot differentiate '%s': it asks for its own derivative",
                        diag_name(front->arena, jobs.at[i].site.bindings.at[0].wanted.primal));
    if (!front->diag->errors)
        markers_erase(front);
}
