/* A queue is a block in the caller's frame: the number of calls that wait, then a column for each
 * operand of the gradient. An operand that the loop does not change uses one row of its column. */
#include "request/queue.h"

#include "prepare/embedded.h"
#include "prepare/import.h"
#include "request/queue_loop.h"

enum { ROWS = 64, CELL_BYTES = 8, MOST_OPERANDS = 16 };

struct column {
    LLVMValueRef operand;
    LLVMTypeRef type;
    unsigned parameter;
    bool is_shadow, is_shared;
};

struct queue {
    struct front *front;
    struct site *site;
    const struct request *single;
    struct request sum;
    struct caller_loop loop;
    VEC(struct column) columns;
    LLVMTypeRef word;
};

static bool is_plain(const struct front *front, const struct binding *binding, unsigned i)
{
    const struct argument *argument = &binding->arguments[i];
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(binding->wanted.primal, i));
    return argument->value && !argument->by_reference && !argument->adds_adjoint &&
           !byval_type(binding->wanted.primal, i) &&
           LLVMABISizeOfType(front->layout, type) <= CELL_BYTES &&
           (llvm_is_pointer(type) ? type == LLVMPointerTypeInContext(front->context, 0)
                                  : !argument->shadows.count);
}

bool queue_suits(const struct front *front, const struct site *site)
{
    const struct binding *binding = &site->bindings.at[0];
    const struct request *request = binding->request;
    if (!front->settings->queues || site->entry != ENTRY_AUTODIFF || site->bindings.count > 1 ||
        !request->forward || !request->is_bounded || request->nested || request->runtime_activity ||
        request->width > 1 || request->result != ACTIVITY_OUT || binding->seeds.count ||
        site->buffer || !LLVMIsACallInst(site->call) || LLVMGetFirstUse(site->call) ||
        LLVMCountParams(request->forward) > MOST_OPERANDS)
        return false;
    for (unsigned i = 0; i < LLVMCountParams(request->primal); i++)
        if (!is_plain(front, binding, i))
            return false;
    return LLVMPointerSize(front->layout) == CELL_BYTES;
}

static bool is_shared(const struct queue *q, LLVMValueRef operand)
{
    return !LLVMIsAInstruction(operand) ||
           !map_get(&q->loop.inside, LLVMGetInstructionParent(operand));
}

static void find_columns(struct queue *q)
{
    for (unsigned i = 0; i < LLVMCountParams(q->single->primal); i++) {
        const struct argument *argument = &q->site->bindings.at[0].arguments[i];
        LLVMValueRef shadow = argument->shadows.count ? argument->shadows.at[0] : NULL;
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(q->single->primal, i));
        bool shared = is_shared(q, argument->value) && (!shadow || is_shared(q, shadow));
        PUSH(q->front->arena, q->columns, {argument->value, type, i, false, shared});
        if (shadow)
            PUSH(q->front->arena, q->columns, {shadow, type, i, true, shared});
    }
}

static LLVMValueRef number(const struct queue *q, int64_t value)
{
    return LLVMConstInt(q->word, (uint64_t)value, true);
}

static LLVMValueRef add_function(const struct queue *q, const char *suffix, LLVMTypeRef result,
                                 LLVMTypeRef *params, unsigned count)
{
    LLVMValueRef function = LLVMAddFunction(
        q->front->module,
        arena_printf(q->front->arena, "%s.%s", llvm_name(q->single->primal), suffix),
        LLVMFunctionType(result, params, count, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    llvm_copy_target(q->single->primal, function);
    build_body(q->front, function);
    return function;
}

static LLVMValueRef element(const struct queue *q, const struct column *column, LLVMValueRef start,
                            LLVMValueRef row)
{
    return LLVMBuildGEP2(q->front->builder, column->type, start, &row, 1, "");
}

static LLVMValueRef column_start(const struct queue *q, LLVMValueRef block, unsigned column)
{
    return LLVMBuildGEP2(q->front->builder, q->word, block,
                         &(LLVMValueRef){number(q, (int64_t)ROWS * column + 8)}, 1, "");
}

/* The sum takes each parameter's column, or its value if that is shared, and then the count. */
static void define_sum(struct queue *q)
{
    struct front *front = q->front;
    LLVMValueRef primal = q->single->primal;
    unsigned count = LLVMCountParams(primal);
    LLVMTypeRef *types = NEW_ARRAY(front->arena, LLVMTypeRef, count + 1);
    struct request_parameter *parameters =
        NEW_ARRAY(front->arena, struct request_parameter, count + 1);
    EACH(i, q->columns) {
        const struct column *column = &q->columns.at[i];
        types[column->parameter] =
            column->is_shared ? column->type : LLVMPointerTypeInContext(front->context, 0);
        parameters[column->parameter].activity = column->is_shadow ? ACTIVITY_DUP : ACTIVITY_CONST;
    }
    types[count] = q->word;
    LLVMValueRef sum = add_function(q, "sum", result_type(primal), types, count + 1);
    struct counted rows = build_counted(front, LLVMGetLastParam(sum));
    LLVMValueRef total = LLVMBuildPhi(front->builder, result_type(primal), "");
    value_list arguments = {0};
    EACH(i, q->columns) {
        const struct column *column = &q->columns.at[i];
        LLVMValueRef given = LLVMGetParam(sum, column->parameter);
        if (!column->is_shadow)
            PUSH(front->arena, arguments,
                 column->is_shared
                     ? given
                     : fit_load(front, column->type, element(q, column, given, rows.index)));
    }
    LLVMValueRef totals[] = {
        LLVMConstNull(LLVMTypeOf(total)),
        LLVMBuildFAdd(front->builder, total, build_abi_call(front, primal, arguments), "")};
    LLVMAddIncoming(total, totals, rows.from, 2);
    build_counted_end(front, rows);
    build_return(front, totals[1]);
    q->sum = (struct request){.primal = sum,
                              .mode = MODE_GRADIENT,
                              .parameters = parameters,
                              .result = ACTIVITY_OUT,
                              .optional = true,
                              .sums_queue = true,
                              .name = arena_printf(front->arena, "%s.gradient", llvm_name(sum))};
}

static void push_footprint(const struct queue *q, LLVMValueRef block, LLVMValueRef count,
                           unsigned i, value_list *arguments)
{
    struct footprint bytes = q->single->parameters[q->columns.at[i].parameter].footprint;
    LLVMValueRef parts[] = {column_start(q, block, i),
                            q->columns.at[i].is_shared ? number(q, 1) : count, number(q, bytes.low),
                            number(q, bytes.high)};
    for (size_t k = 0; k < COUNT(parts); k++)
        PUSH(q->front->arena, *arguments, parts[k]);
}

static bool is_touched(const struct queue *q, unsigned i)
{
    struct footprint bytes = q->single->parameters[q->columns.at[i].parameter].footprint;
    return bytes.low < bytes.high;
}

static LLVMValueRef build_test(const struct queue *q, LLVMValueRef apart, LLVMValueRef block,
                               LLVMValueRef count)
{
    LLVMValueRef all = LLVMConstAllOnes(result_type(apart));
    EACH(i, q->columns)
        EACH(j, q->columns) {
            if (q->columns.at[i].is_shadow || !q->columns.at[j].is_shadow || !is_touched(q, i) ||
                !is_touched(q, j))
                continue;
            value_list arguments = {0};
            push_footprint(q, block, count, i, &arguments);
            push_footprint(q, block, count, j, &arguments);
            all = LLVMBuildAnd(q->front->builder, all, fit_call(q->front, apart, arguments), "");
        }
    return LLVMBuildIsNotNull(q->front->builder, all, "");
}

/* Calls the gradient of one row or, with no row, that of the sum of `count` of them. */
static void call_gradient(const struct queue *q, LLVMValueRef block, LLVMValueRef row,
                          LLVMValueRef count)
{
    struct front *front = q->front;
    value_list arguments = {0};
    EACH(i, q->columns) {
        const struct column *column = &q->columns.at[i];
        LLVMValueRef given = column_start(q, block, i);
        if (row || column->is_shared)
            given = fit_load(front, column->type,
                             column->is_shared ? given : element(q, column, given, row));
        PUSH(front->arena, arguments, given);
    }
    if (!row)
        PUSH(front->arena, arguments, count);
    PUSH(front->arena, arguments, unit_seed(front->arena, result_type(q->single->primal)));
    fit_call(front, row ? q->single->forward : q->sum.forward, arguments);
}

/* Goes on in a new block if the condition holds, and gives the block for the other case. */
static LLVMBasicBlockRef branch(struct front *front, LLVMValueRef condition)
{
    LLVMBasicBlockRef yes = add_block(front), no = add_block(front);
    LLVMBuildCondBr(front->builder, condition, yes, no);
    LLVMPositionBuilderAtEnd(front->builder, yes);
    return no;
}

static void return_and_go_on(struct front *front, LLVMBasicBlockRef next)
{
    build_return(front, NULL);
    LLVMPositionBuilderAtEnd(front->builder, next);
}

/* Takes the queue and a number, and empties it if at least that many calls wait. */
static LLVMValueRef define_run(const struct queue *q, LLVMValueRef apart)
{
    struct front *front = q->front;
    LLVMTypeRef params[] = {LLVMPointerTypeInContext(front->context, 0), q->word};
    LLVMValueRef run = add_function(q, "queue", LLVMVoidTypeInContext(front->context), params, 2);
    LLVMValueRef block = LLVMGetParam(run, 0), count = fit_load(front, q->word, block);
    return_and_go_on(front, branch(front, LLVMBuildICmp(front->builder, LLVMIntULT, count,
                                                        LLVMGetParam(run, 1), "")));
    fit_store(front, number(q, 0), block);
    LLVMBasicBlockRef overlapping = branch(front, build_test(q, apart, block, count));
    call_gradient(q, block, NULL, count);
    return_and_go_on(front, overlapping);
    struct counted rows = build_counted(front, count);
    call_gradient(q, block, rows.index, NULL);
    build_counted_end(front, rows);
    build_return(front, NULL);
    return run;
}

static void call_run(const struct queue *q, LLVMValueRef run, LLVMValueRef block, unsigned least)
{
    fit_call(q->front, run, (value_list){(LLVMValueRef[]){block, number(q, least)}, 2, 2});
}

static void install(const struct queue *q, LLVMValueRef run)
{
    struct front *front = q->front;
    LLVMBuilderRef b = front->builder;
    LLVMValueRef call = q->site->call;
    LLVMPositionBuilderBefore(
        b, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(llvm_function_of(call))));
    LLVMValueRef block =
        LLVMBuildAlloca(b, LLVMArrayType2(q->word, (uint64_t)ROWS * q->columns.count + 8), "");
    LLVMSetAlignment(block, 8 * CELL_BYTES);
    fit_store(front, number(q, 0), block);
    LLVMPositionBuilderBefore(b, call);
    LLVMValueRef row = fit_load(front, q->word, block);
    EACH(i, q->columns) {
        const struct column *column = &q->columns.at[i];
        LLVMValueRef start = column_start(q, block, i);
        fit_store(front, fit_operand(front, column->operand, column->type),
                  column->is_shared ? start : element(q, column, start, row));
    }
    fit_store(front, LLVMBuildAdd(b, row, number(q, 1), ""), block);
    call_run(q, run, block, ROWS);
    EACH(i, q->loop.exits) {
        LLVMValueRef first = LLVMGetFirstInstruction(q->loop.exits.at[i]);
        while (LLVMIsAPHINode(first))
            first = LLVMGetNextInstruction(first);
        LLVMPositionBuilderBefore(b, first);
        call_run(q, run, block, 1);
    }
    LLVMSetCurrentDebugLocation2(b, NULL);
    LLVMInstructionEraseFromParent(call);
}

void queue_or_replace(struct front *front, site_list sites)
{
    struct queue *queues = NEW_ARRAY(front->arena, struct queue, sites.count);
    VEC(struct request *) sums = {0};
    struct map graphs = {0};
    EACH(i, sites) {
        struct queue *q = &queues[i];
        *q = (struct queue){.front = front,
                            .site = &sites.at[i],
                            .single = sites.at[i].bindings.at[0].request,
                            .word = LLVMInt64TypeInContext(front->context)};
        if (!queue_find_loop(front->arena, &graphs, q->site->call, &q->loop))
            continue;
        find_columns(q);
        define_sum(q);
        PUSH(front->arena, sums, &q->sum);
    }
    LLVMModuleRef runtime = sums.count ? embedded_load(EMBEDDED_RUNTIME, front->module) : NULL;
    LLVMValueRef apart = NULL;
    if (sums.count)
        differentiate(front->module, sums.at, sums.count, front->settings, front->diag);
    EACH(i, sites) {
        struct queue *q = &queues[i];
        if (q->sum.forward && !apart)
            apart = import_function(LLVMGetNamedFunction(runtime, "adcc_queue_apart"),
                                    q->single->primal);
        if (q->sum.forward)
            install(q, define_run(q, apart));
        else
            site_replace(front, q->site);
        if (q->sum.primal)
            LLVMDeleteFunction(q->sum.primal);
    }
    if (runtime)
        LLVMDisposeModule(runtime);
}
