/* A wrong derivative is traced by examining the functions that the primal called, each as a request
 * of its own at the arguments that it got. Their derivatives are made and loaded only then, in the
 * copy of the process that found the fault. */
#include "check/examine.h"

#include "check/blocks.h"
#include "check/instrument.h"
#include "check/isolate.h"
#include "request/forwarder.h"
#include "request/registrations.h"
#include "request/trace.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_CALLS = 4, MOST_SUSPECTS = 100, LEAST_SECONDS = 5, SLOWDOWN = 20 };

/* A function that a primal may call; in shared memory. */
struct suspect {
    struct examiner *examiner;
    LLVMValueRef function;
    bool examined;
    bool vouched_for; /* it ran inside a function whose derivative is right */
};

/* A run of a primal that stops to examine the calls of one suspect. */
struct stakeout {
    struct suspect *suspect;
    const struct probe *probe;
    unsigned long calls;
};

struct examiner {
    struct front *front;
    struct jit *jit;
    procedure *start, *main;
    struct tally *tallies;
    unsigned count;
    pthread_mutex_t lock;
    struct tally *tally; /* the one being examined */
    /* Set only in a copy of the process: */
    bool in_copy;
    unsigned *examined; /* how many suspects were; shared */
    struct stakeout stakeout;
};

struct call {
    struct examiner *examiner;
    const struct probe *probe;
    char *frame;
    struct suspect *suspect; /* NULL for the request itself */
};

/* The first few, then ever more rarely, so that a long run costs little more than a short one. */
static bool is_due(unsigned long call)
{
    return call <= FIRST_CALLS || !(call & (call - 1));
}

static void bind_probe(struct examiner *examiner, struct probe *probe)
{
    probe->primal = (void (*)(void *))jit_address(examiner->jit, probe->primal_thunk);
    probe->derivative =
        (void (*)(void *, char **))jit_address(examiner->jit, probe->derivative_thunk);
}

static void add_roots(struct arena *arena, value_list *roots, const struct probe *probe)
{
    PUSH(arena, *roots, probe->primal_thunk);
    PUSH(arena, *roots, probe->derivative_thunk);
}

/* Through a forwarder, so that a custom rule applies as it does to any call. */
static const struct probe *load_suspect(struct examiner *examiner, LLVMValueRef function)
{
    struct front *front = examiner->front;
    enum mode mode =
        examiner->tally->probe->request->mode == MODE_TANGENT ? MODE_TANGENT : MODE_GRADIENT;
    const char *name = arena_printf(front->arena, "adcc.suspect.%s", llvm_name(function));
    struct export export = export_default(front, forwarder_for(front, function, name, NULL), name);
    const struct request *request = export_ask(front, &export, mode);
    front_answer(front);
    if (!request->forward)
        return NULL;
    struct probe *probe = probe_build(front, request);
    value_list roots = {0};
    add_roots(front->arena, &roots, probe);
    procedure *start = jit_load(examiner->jit, roots);
    if (!start)
        return NULL;
    start();
    bind_probe(examiner, probe);
    return probe;
}

static void stake_out(void *context)
{
    const struct call *call = context;
    struct examiner *examiner = call->examiner;
    const struct probe *probe = load_suspect(examiner, call->suspect->function);
    examiner->stakeout = (struct stakeout){call->suspect, probe, 0};
    if (probe)
        call->probe->primal(call->frame);
}

static void find_culprit(const struct call *call, const struct survey *survey)
{
    struct examiner *examiner = call->examiner;
    LLVMValueRef known = examiner->tally->culprit;
    for (unsigned i = 0; i < survey->callee_count && examiner->tally->culprit == known; i++) {
        struct call watched = *call;
        struct suspect *suspect = watched.suspect = survey->callees[i];
        if (suspect->examined ||
            (suspect->vouched_for && !registered_derivative(suspect->function)) ||
            suspect->function == call->probe->request->primal ||
            ++*examiner->examined > MOST_SUSPECTS)
            continue;
        suspect->examined = true;
        isolate(stake_out, &watched, 0);
    }
}

static void record(const struct call *call, const struct survey *survey, struct finding finding)
{
    struct tally *tally = call->examiner->tally;
    if (!call->suspect) {
        tally->agreed += finding.verdict == VERDICT_AGREES;
        if (finding.verdict > tally->worst.verdict) {
            tally->worst = finding;
            tally->worst_call = tally->calls;
        }
    } else if (finding.verdict == VERDICT_WRONG) {
        tally->culprit = call->suspect->function;
        tally->culprit_finding = finding;
    } else if (finding.verdict == VERDICT_AGREES) {
        for (unsigned i = 0; i < survey->callee_count; i++)
            ((struct suspect *)survey->callees[i])->vouched_for = true;
    }
}

LLVMValueRef examine_rule_of(LLVMValueRef function, enum mode mode)
{
    return registered_function(function, mode == MODE_TANGENT ? RULE_TANGENT : RULE_REVERSE);
}

/* A function's body has no part in a derivative that the program has declared. */
static bool uses_body(LLVMValueRef function, enum mode mode)
{
    return !examine_rule_of(function, mode) && !mark_of(function, MARK_INACTIVE) &&
           !mark_of(function, MARK_LIKE);
}

static void examine(void *context)
{
    const struct call *call = context;
    call->examiner->stakeout.suspect = NULL;
    blocks_add(call->frame, call->probe->offsets[call->probe->count + 1], BLOCK_VARIABLE);
    time_t began = time(NULL);
    const struct survey *survey = survey_take(call->probe, call->frame);
    unsigned seconds = LEAST_SECONDS + SLOWDOWN * (unsigned)(time(NULL) - began + 1);
    struct finding finding = {.verdict = VERDICT_UNCHECKED, .obstacle = survey->obstacle};
    if (!survey->obstacle)
        finding = compare_call(call->probe, call->frame, survey, seconds);
    record(call, survey, finding);
    LLVMValueRef function = call->suspect ? call->suspect->function : call->probe->request->primal;
    if (finding.verdict == VERDICT_WRONG && uses_body(function, call->probe->request->mode))
        find_culprit(call, survey);
}

static void on_suspect(void *context, char *frame)
{
    struct suspect *suspect = context;
    struct examiner *examiner = suspect->examiner;
    survey_enter(suspect);
    if (suspect != examiner->stakeout.suspect || !is_due(++examiner->stakeout.calls))
        return;
    LLVMValueRef known = examiner->tally->culprit;
    isolate(examine, &(struct call){examiner, examiner->stakeout.probe, frame, suspect}, 0);
    if (examiner->tally->culprit != known)
        isolate_finish();
}

static void examine_request(void *context)
{
    const struct call *call = context;
    call->examiner->in_copy = true;
    call->examiner->examined = isolate_share(sizeof(unsigned));
    examine(context);
}

void examine_call(void *context, char *frame)
{
    struct tally *tally = context;
    struct examiner *examiner = tally->examiner;
    if (examiner->in_copy)
        return;
    pthread_mutex_lock(&examiner->lock);
    examiner->tally = tally;
    if (is_due(++tally->calls) && tally->worst.verdict != VERDICT_WRONG)
        isolate(examine_request, &(struct call){examiner, tally->probe, frame, NULL}, 0);
    pthread_mutex_unlock(&examiner->lock);
}

static bool may_carry_derivatives(LLVMValueRef function)
{
    bool may = false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        may |= default_activity(LLVMTypeOf(LLVMGetParam(function, i)), MODE_GRADIENT) !=
               ACTIVITY_CONST;
    return may && !LLVMGetIntrinsicID(function) &&
           !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function));
}

static LLVMValueRef first_instruction(LLVMValueRef function)
{
    return LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
}

/* A function with no body is watched where it is called. */
static void watch_suspect(struct front *copy, LLVMValueRef function, struct suspect *suspect)
{
    value_list arguments = {.at = NEW_ARRAY(copy->arena, LLVMValueRef, LLVMCountParams(function)),
                            .count = LLVMCountParams(function)};
    if (!LLVMIsDeclaration(function)) {
        LLVMGetParams(function, arguments.at);
        instrument_frame(copy, first_instruction(function), function, arguments, on_suspect,
                         suspect);
        return;
    }
    value_list calls = {0};
    EACH_USE(use, function)
        if (calls_as_declared(LLVMGetUser(use), function))
            PUSH(copy->arena, calls, LLVMGetUser(use));
    EACH(k, calls) {
        EACH(i, arguments)
            arguments.at[i] = LLVMGetOperand(calls.at[k], i);
        instrument_frame(copy, calls.at[k], function, arguments, on_suspect, suspect);
    }
}

static void add_hooks(void *context, struct front *copy)
{
    struct examiner *examiner = context;
    if (examiner->in_copy)
        return;
    unsigned count = 0;
    EACH_FUNCTION(function, copy->module)
        count++;
    struct suspect *suspect = isolate_share(count * sizeof *suspect);
    EACH_FUNCTION(function, copy->module) {
        LLVMValueRef original = LLVMGetNamedFunction(examiner->front->module, llvm_name(function));
        if (original && may_carry_derivatives(function) && !probe_is_thunk(function)) {
            *suspect = (struct suspect){.examiner = examiner, .function = original};
            watch_suspect(copy, function, suspect++);
        }
    }
    for (unsigned i = 0; i < examiner->count; i++) {
        const struct request *request = examiner->tallies[i].probe->request;
        LLVMValueRef forward = LLVMGetNamedFunction(copy->module, llvm_name(request->forward));
        instrument_frame(copy, first_instruction(forward), request->primal,
                         probe_arguments(copy, request, forward), examine_call,
                         &examiner->tallies[i]);
    }
}

struct examiner *examiner_create(struct front *front, string_list libraries, struct tally *tallies,
                                 unsigned count, LLVMValueRef main)
{
    struct examiner *examiner = NEW(front->arena, struct examiner);
    *examiner = (struct examiner){
        .front = front, .tallies = tallies, .count = count, .lock = PTHREAD_MUTEX_INITIALIZER};
    examiner->jit = jit_create(front, libraries, add_hooks, examiner);
    if (!examiner->jit)
        return NULL;
    value_list roots = {0};
    if (main)
        PUSH(front->arena, roots, main);
    for (unsigned i = 0; i < count; i++) {
        tallies[i].examiner = examiner;
        add_roots(front->arena, &roots, tallies[i].probe);
    }
    examiner->start = jit_load(examiner->jit, roots);
    if (!examiner->start) {
        examiner_dispose(examiner);
        return NULL;
    }
    for (unsigned i = 0; i < count; i++)
        bind_probe(examiner, tallies[i].probe);
    examiner->main = main ? jit_address(examiner->jit, main) : NULL;
    return examiner;
}

void examiner_dispose(struct examiner *examiner)
{
    jit_dispose(examiner->jit);
}

void examiner_start(struct examiner *examiner)
{
    pthread_atfork(blocks_lock, blocks_unlock, blocks_unlock);
    examiner->start();
}

int examiner_run_main(struct examiner *examiner, int argc, char **argv)
{
    examiner_start(examiner);
    return ((int (*)(int, char **, char **))examiner->main)(argc, argv, environ);
}
