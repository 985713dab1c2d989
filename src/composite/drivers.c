/* Jacobians and Hessians: a loop of sweeps in vector mode, which runtime/sweeps.c seeds and reads.
 * A Hessian is the Jacobian of a gradient, and its product with a vector is one sweep of that. */
#include "composite/rewriter.h"

#include "prepare/embedded.h"
#include "prepare/import.h"
#include "runtime/sweeps.h"

/* More lanes share the primal's work among more columns (tests/bench/jacobians). Only forward mode
 * over a plain function gets them, since they would multiply the shadow of a tape. */
enum { DRIVER_LANES = 8, WIDE_LANES = 32 };

/* The widths of the sweeps in one mode. They double from one to the next. */
struct way {
    enum entry entry;
    unsigned narrowest, widest;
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

static LLVMValueRef element_size(const struct sweeper *s)
{
    return size(s->front, LLVMABISizeOfType(s->front->layout, s->driver->element));
}

static void build_sweeps(struct sweeper *s, struct way way, unsigned width)
{
    struct front *front = s->front;
    LLVMTypeRef word = LLVMInt64TypeInContext(front->context);
    LLVMValueRef flags[] = {add_layout_flag(front), add_layout_flag(front)};
    LLVMBasicBlockRef test = add_block(front), body = add_block(front), done = add_block(front);
    LLVMBuildBr(front->builder, test);
    LLVMPositionBuilderAtEnd(front->builder, test);
    LLVMValueRef arguments[7] = {s->state, size(front, way.entry == ENTRY_AUTODIFF),
                                 size(front, width), size(front, way.widest), element_size(s)};
    for (unsigned i = 0; i < COUNT(flags); i++)
        arguments[5 + i] = fit_load(front, word, flags[i]);
    LLVMBuildCondBr(front->builder, call_runtime(s, "adcc_sweeps_next", arguments), body, done);
    LLVMPositionBuilderAtEnd(front->builder, body);
    build_sweep(s, way.entry, width, flags);
    LLVMBuildBr(front->builder, test);
    LLVMPositionBuilderAtEnd(front->builder, done);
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
    uint64_t known = LLVMIsAConstantInt(length) ? LLVMConstIntGetZExtValue(length) : UINT32_MAX;
    return MAX(1, MIN(known, UINT32_MAX));
}

/* A length that is known gets one width, which fills whole registers and its sweeps evenly. */
static struct way way_for(enum entry entry, LLVMValueRef length, unsigned widest)
{
    if (!LLVMIsAConstantInt(length))
        return (struct way){entry, DRIVER_LANES, widest};
    uint64_t known = known_length(length), sweeps = (known + widest - 1) / widest;
    unsigned needed = (unsigned)((known + sweeps - 1) / sweeps), lanes = 1;
    while (lanes < needed)
        lanes += MIN(lanes, DRIVER_LANES);
    return (struct way){entry, lanes, lanes};
}

static void start(struct sweeper *s, unsigned lanes)
{
    struct front *front = s->front;
    const struct driver *d = s->driver;
    bool jacobian = d->entry == ENTRY_JACOBIAN;
    LLVMValueRef null = LLVMConstNull(LLVMTypeOf(s->state));
    call_runtime(s, "adcc_sweeps_start",
                 (LLVMValueRef[]){s->state, element_size(s), d->arguments.at[d->input], d->inputs,
                                  jacobian ? d->arguments.at[d->output] : null,
                                  jacobian ? d->outputs : d->inputs,
                                  d->direction ? d->direction : null, d->result,
                                  size(front, lanes)});
}

static void build_way(struct sweeper *s, struct way way)
{
    start(s, way.widest);
    for (unsigned width = way.narrowest; width <= way.widest; width *= 2)
        build_sweeps(s, way, width);
    call_runtime(s, "adcc_sweeps_end", &s->state);
    build_return(s->front, NULL);
}

static LLVMValueRef cost_of(struct sweeper *s, struct way way, LLVMValueRef directions)
{
    LLVMValueRef arguments[] = {directions, size(s->front, way.widest),
                                size(s->front, way.entry == ENTRY_AUTODIFF)};
    return call_runtime(s, "adcc_sweeps_cost", arguments);
}

static void build_jacobian(struct sweeper *s)
{
    struct front *front = s->front;
    const struct driver *d = s->driver;
    struct way forward = way_for(ENTRY_FWDDIFF, d->inputs, WIDE_LANES);
    if (known_length(d->inputs) > DRIVER_LANES) {
        struct way reverse = way_for(ENTRY_AUTODIFF, d->outputs, DRIVER_LANES);
        LLVMBasicBlockRef by_rows = add_block(front), by_columns = add_block(front);
        LLVMValueRef cost = cost_of(s, reverse, d->outputs);
        LLVMValueRef cheaper =
            LLVMBuildICmp(front->builder, LLVMIntULT, cost, cost_of(s, forward, d->inputs), "");
        LLVMBuildCondBr(front->builder, cheaper, by_rows, by_columns);
        LLVMPositionBuilderAtEnd(front->builder, by_rows);
        build_way(s, reverse);
        LLVMPositionBuilderAtEnd(front->builder, by_columns);
    }
    build_way(s, forward);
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
    if (driver->entry == ENTRY_JACOBIAN) {
        build_jacobian(&s);
    } else {
        sweep_gradient(&s);
        build_way(&s, way_for(ENTRY_FWDDIFF, driver->direction ? size(front, 1) : driver->inputs,
                              DRIVER_LANES));
    }
    LLVMDisposeModule(s.runtime);
}
