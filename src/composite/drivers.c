/* Jacobians and Hessians: a loop of sweeps in vector mode, which runtime/sweeps.c seeds and reads.
 * A Hessian is the Jacobian of a gradient, and its product with a vector is one sweep of that. */
#include "composite/rewriter.h"

#include "prepare/embedded.h"
#include "prepare/import.h"
#include "runtime/sweeps.h"

/* More lanes share the primal's work among more columns (tests/bench/jacobians). Only forward mode
 * over a plain function gets them, since they would multiply the shadow of a tape. */
enum { DRIVER_LANES = 8, WIDE_LANES = 32 };

/* One way to sweep. */
struct way {
    enum entry entry;
    unsigned lanes;
};

/* The function whose Jacobian is taken. */
struct sweeper {
    struct front *front;
    const struct driver *driver;
    LLVMModuleRef runtime;
    LLVMValueRef function, state;
    value_list arguments;
    unsigned input, output;
};

static LLVMValueRef size(struct front *front, uint64_t number)
{
    return LLVMConstInt(LLVMInt64TypeInContext(front->context), number, false);
}

static LLVMValueRef call_runtime(struct sweeper *s, const char *name, LLVMValueRef *arguments)
{
    struct front *front = s->front;
    LLVMValueRef function = LLVMGetNamedFunction(front->module, name);
    if (!function)
        function = import_function(LLVMGetNamedFunction(s->runtime, name),
                                   LLVMGetBasicBlockParent(LLVMGetInsertBlock(front->builder)));
    return fit_call(front, function, (value_list){arguments, LLVMCountParams(function), 0});
}

static LLVMValueRef load_field(struct sweeper *s, LLVMTypeRef type, size_t offset)
{
    struct front *front = s->front;
    return fit_load(front, type,
                    LLVMBuildGEP2(front->builder, LLVMInt8TypeInContext(front->context), s->state,
                                  &(LLVMValueRef){size(front, offset)}, 1, ""));
}

/* It is set once the request has been answered. */
static LLVMValueRef add_layout_flag(struct front *front)
{
    LLVMTypeRef type = LLVMInt64TypeInContext(front->context);
    LLVMValueRef flag = LLVMAddGlobal(front->module, type, "adcc.interleaved");
    LLVMSetInitializer(flag, LLVMConstNull(type));
    LLVMSetLinkage(flag, LLVMPrivateLinkage);
    return flag;
}

static void push_array(struct sweeper *s, value_list *operands, size_t array, LLVMValueRef flag)
{
    struct front *front = s->front;
    LLVMTypeRef pointer = LLVMTypeOf(s->state), word = LLVMInt64TypeInContext(front->context);
    push_marker(front, operands, "adcc_array");
    PUSH(front->arena, *operands, LLVMConstNull(s->driver->element));
    PUSH(front->arena, *operands, flag);
    push_marker(front, operands, "dupv");
    PUSH(front->arena, *operands, load_field(s, word, array + offsetof(struct swept, bytes)));
    PUSH(front->arena, *operands, load_field(s, pointer, array + offsetof(struct swept, primal)));
    PUSH(front->arena, *operands, load_field(s, pointer, array + offsetof(struct swept, shadow)));
}

static void build_sweep(struct sweeper *s, enum entry entry, unsigned width, LLVMValueRef *flags)
{
    struct front *front = s->front;
    value_list operands = {0};
    PUSH(front->arena, operands, s->function);
    push_marker(front, &operands, "const_return");
    push_marker(front, &operands, "width");
    PUSH(front->arena, operands, size(front, width));
    EACH(i, s->arguments) {
        if (i == s->input) {
            push_array(s, &operands, offsetof(struct sweeps, input), flags[0]);
        } else if (i == s->output) {
            push_array(s, &operands, offsetof(struct sweeps, output), flags[1]);
        } else {
            push_marker(front, &operands, "const");
            PUSH(front->arena, operands, s->arguments.at[i]);
        }
    }
    build_marker_call(front, entry, LLVMVoidTypeInContext(front->context), operands);
}

static void build_sweeps(struct sweeper *s, enum entry entry, unsigned width,
                         LLVMBasicBlockRef done)
{
    struct front *front = s->front;
    LLVMTypeRef word = LLVMInt64TypeInContext(front->context);
    LLVMValueRef flags[] = {add_layout_flag(front), add_layout_flag(front)};
    LLVMBasicBlockRef test = add_block(front), body = add_block(front);
    LLVMBuildBr(front->builder, test);
    LLVMPositionBuilderAtEnd(front->builder, test);
    LLVMValueRef arguments[] = {s->state, size(front, entry == ENTRY_AUTODIFF), size(front, width),
                                NULL, NULL};
    for (unsigned i = 0; i < COUNT(flags); i++)
        arguments[3 + i] = fit_load(front, word, flags[i]);
    LLVMBuildCondBr(front->builder, call_runtime(s, "adcc_sweeps_next", arguments), body, done);
    LLVMPositionBuilderAtEnd(front->builder, body);
    build_sweep(s, entry, width, flags);
    LLVMBuildBr(front->builder, test);
}

/* The primal's parameters, then the array that receives its gradient. */
static void sweep_gradient(struct sweeper *s)
{
    struct front *front = s->front;
    const struct driver *driver = s->driver;
    LLVMBasicBlockRef block = LLVMGetInsertBlock(front->builder);
    s->arguments = (value_list){0};
    EACH(i, driver->arguments)
        PUSH(front->arena, s->arguments, driver->arguments.at[i]);
    s->output = s->arguments.count;
    PUSH(front->arena, s->arguments, driver->arguments.at[driver->input]);
    s->function = add_companion(front, driver->primal, "slope",
                                LLVMVoidTypeInContext(front->context), s->arguments);
    value_list operands = {0};
    PUSH(front->arena, operands, driver->primal);
    EACH(i, driver->arguments) {
        LLVMValueRef argument = driver->arguments.at[i];
        push_marker(front, &operands, i == s->input ? "dup" : "const");
        PUSH(front->arena, operands,
             LLVMIsAConstant(argument) ? argument : LLVMGetParam(s->function, i));
        if (i == s->input)
            PUSH(front->arena, operands, LLVMGetLastParam(s->function));
    }
    build_body(front, s->function);
    build_marker_call(front, ENTRY_AUTODIFF, LLVMVoidTypeInContext(front->context), operands);
    build_return(front, NULL);
    LLVMPositionBuilderAtEnd(front->builder, block);
}

static uint64_t known_length(LLVMValueRef length)
{
    return LLVMIsAConstantInt(length) ? MAX(1, LLVMConstIntGetZExtValue(length)) : UINT32_MAX;
}

static unsigned find_ways(const struct driver *d, struct way *ways)
{
    uint64_t inputs = known_length(d->inputs);
    unsigned count = 0;
    ways[count++] = (struct way){ENTRY_FWDDIFF, d->direction ? 1 : MIN(inputs, DRIVER_LANES)};
    if (d->entry != ENTRY_JACOBIAN || inputs <= DRIVER_LANES)
        return count;
    ways[count++] = (struct way){ENTRY_FWDDIFF, MIN(inputs, WIDE_LANES)};
    ways[count++] = (struct way){ENTRY_AUTODIFF, MIN(known_length(d->outputs), DRIVER_LANES)};
    return count;
}

/* Gives the position of the cheapest way, and its lanes. */
static LLVMValueRef choose_way(struct sweeper *s, const struct way *ways, unsigned count,
                               LLVMValueRef *lanes)
{
    struct front *front = s->front;
    LLVMValueRef chosen = size(front, 0), least = size(front, UINT64_MAX);
    *lanes = size(front, ways[0].lanes);
    for (unsigned i = 0; count > 1 && i < count; i++) {
        bool reverse = ways[i].entry == ENTRY_AUTODIFF;
        LLVMValueRef arguments[] = {reverse ? s->driver->outputs : s->driver->inputs,
                                    size(front, ways[i].lanes), size(front, reverse)};
        LLVMValueRef cost = call_runtime(s, "adcc_sweeps_cost", arguments);
        LLVMValueRef less = LLVMBuildICmp(front->builder, LLVMIntULT, cost, least, "");
        least = LLVMBuildSelect(front->builder, less, cost, least, "");
        chosen = LLVMBuildSelect(front->builder, less, size(front, i), chosen, "");
        *lanes = LLVMBuildSelect(front->builder, less, arguments[1], *lanes, "");
    }
    return chosen;
}

static void start(struct sweeper *s, LLVMValueRef lanes)
{
    struct front *front = s->front;
    const struct driver *d = s->driver;
    bool jacobian = d->entry == ENTRY_JACOBIAN;
    LLVMValueRef null = LLVMConstNull(LLVMTypeOf(s->state));
    call_runtime(s, "adcc_sweeps_start",
                 (LLVMValueRef[]){s->state,
                                  size(front, LLVMABISizeOfType(front->layout, d->element)),
                                  d->arguments.at[d->input], d->inputs,
                                  jacobian ? d->arguments.at[d->output] : null,
                                  jacobian ? d->outputs : d->inputs,
                                  d->direction ? d->direction : null, d->result, lanes});
}

void build_driver(struct front *front, const struct driver *driver)
{
    struct sweeper s = {
        front,
        driver,
        embedded_load(EMBEDDED_RUNTIME, front->module),
        driver->primal,
        build_slot(front,
                   LLVMArrayType2(LLVMInt8TypeInContext(front->context), sizeof(struct sweeps))),
        driver->arguments,
        driver->input,
        driver->output,
    };
    struct way ways[3];
    unsigned count = find_ways(driver, ways);
    if (driver->entry != ENTRY_JACOBIAN)
        sweep_gradient(&s);
    LLVMValueRef lanes, chosen = choose_way(&s, ways, count, &lanes);
    start(&s, lanes);
    LLVMBasicBlockRef done = add_block(front);
    LLVMValueRef dispatch = LLVMBuildSwitch(front->builder, chosen, done, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMBasicBlockRef block = add_block(front);
        LLVMAddCase(dispatch, size(front, i), block);
        LLVMPositionBuilderAtEnd(front->builder, block);
        build_sweeps(&s, ways[i].entry, ways[i].lanes, done);
    }
    LLVMPositionBuilderAtEnd(front->builder, done);
    build_return(front, NULL);
    LLVMDisposeModule(s.runtime);
}
