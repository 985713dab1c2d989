/* A marker call becomes a call of an adapter, a small function that converts the operands, calls
 * the derivative and fits its result. The caller's control flow is left as it was, so an invoke
 * keeps both of its edges. */
#include "request/site.h"

#include "support/map.h"

#include <string.h>

struct adapter {
    struct front *front;
    const struct site *site;
    LLVMValueRef function;
    value_list operands;   /* what the caller passes */
    struct map parameters; /* from an operand to the parameter that receives it */
};

static void pass(struct adapter *adapter, LLVMValueRef operand)
{
    if (operand && map_add(adapter->front->arena, &adapter->parameters, operand))
        PUSH(adapter->front->arena, adapter->operands, operand);
}

static void pass_all(struct adapter *adapter, value_list operands)
{
    EACH(i, operands)
        pass(adapter, operands.at[i]);
}

static void choose_operands(struct adapter *adapter)
{
    const struct site *site = adapter->site;
    pass(adapter, site->buffer);
    pass(adapter, site->bindings.count > 1 ? site->function : NULL);
    EACH(b, site->bindings) {
        const struct binding *binding = &site->bindings.at[b];
        unsigned count = site->entry == ENTRY_REVERSE ? 0 : LLVMCountParams(binding->wanted.primal);
        for (unsigned i = 0; i < count; i++) {
            pass(adapter, binding->arguments[i].value);
            pass_all(adapter, binding->arguments[i].shadows);
            pass(adapter, binding->arguments[i].stride);
        }
        pass_all(adapter, binding->seeds);
        pass(adapter, binding->tape);
        pass(adapter, binding->tape_buffer);
    }
}

static void declare_adapter(struct adapter *adapter)
{
    struct front *front = adapter->front;
    const struct site *site = adapter->site;
    LLVMValueRef caller = llvm_function_of(site->call);
    const char *name = NULL;
    for (unsigned n = 1; !name || LLVMGetNamedFunction(front->module, name); n++)
        name = arena_printf(front->arena, "%s.%s.%u", llvm_name(caller),
                            entry_name(site->entry) + strlen(ENTRY_PREFIX), n);
    LLVMTypeRef *types = NEW_ARRAY(front->arena, LLVMTypeRef, adapter->operands.count);
    EACH(i, adapter->operands)
        types[i] = LLVMTypeOf(adapter->operands.at[i]);
    LLVMTypeRef result = site->buffer ? LLVMTypeOf(site->call) : site_declared_type(site);
    adapter->function = LLVMAddFunction(
        front->module, name, LLVMFunctionType(result, types, adapter->operands.count, false));
    LLVMSetLinkage(adapter->function, LLVMInternalLinkage);
    llvm_add_attribute(adapter->function, LLVMAttributeFunctionIndex, "alwaysinline");
    llvm_copy_target(caller, adapter->function);
    EACH(i, adapter->operands)
        map_put(front->arena, &adapter->parameters, adapter->operands.at[i],
                LLVMGetParam(adapter->function, i));
}

static LLVMValueRef received(struct adapter *adapter, LLVMValueRef operand)
{
    return operand ? map_get(&adapter->parameters, operand) : NULL;
}

static LLVMValueRef receive_as(struct adapter *adapter, LLVMValueRef operand, LLVMTypeRef type,
                               bool by_reference)
{
    struct front *front = adapter->front;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(front->context, 0);
    LLVMValueRef value =
        fit_operand(front, received(adapter, operand), by_reference ? pointer : type);
    return by_reference ? fit_load(front, type, value) : value;
}

static LLVMValueRef receive_lanes(struct adapter *adapter, value_list operands, LLVMTypeRef type,
                                  bool by_reference)
{
    value_list lanes = {0};
    EACH(i, operands)
        PUSH(adapter->front->arena, lanes, receive_as(adapter, operands.at[i], type, by_reference));
    return build_lanes(adapter->front, lanes);
}

static LLVMValueRef receive_shadow(struct adapter *adapter, const struct argument *argument,
                                   LLVMTypeRef type, unsigned width)
{
    LLVMValueRef shadow = receive_lanes(adapter, argument->shadows, type, argument->by_reference);
    return argument->stride ? build_strided_lanes(adapter->front, shadow,
                                                  received(adapter, argument->stride), width)
                            : shadow;
}

/* An object that points into itself must be built where it will stay, so a function that returns
 * through memory writes straight into the caller's buffer where the layouts allow. */
static bool builds_in_place(const struct site *site, const struct binding *binding)
{
    return site->entry == ENTRY_FWDDIFF && site->buffer && sret_type(binding->wanted.primal);
}

static void push_result_memory(struct adapter *adapter, const struct binding *binding,
                               value_list *arguments)
{
    struct front *front = adapter->front;
    LLVMTypeRef type = sret_type(binding->wanted.primal);
    LLVMValueRef buffer = NULL;
    unsigned width = binding->wanted.width;
    if (builds_in_place(adapter->site, binding))
        buffer = received(adapter, adapter->site->buffer);
    PUSH(front->arena, *arguments,
         buffer && binding->returns_primal ? buffer : build_slot(front, type));
    if (binding->arguments[0].shadows.count) {
        LLVMTypeRef pointer = LLVMTypeOf(LAST(*arguments));
        PUSH(front->arena, *arguments,
             receive_shadow(adapter, &binding->arguments[0], pointer, width));
    } else if (binding->returns_shadow) {
        LLVMValueRef position =
            LLVMConstInt(LLVMInt32TypeInContext(front->context), binding->returns_primal, false);
        LLVMValueRef shadow = buffer ? LLVMBuildGEP2(front->builder, type, buffer, &position, 1, "")
                                     : build_slot(front, in_lanes(type, width));
        LLVMTypeRef word = LLVMInt64TypeInContext(front->context);
        uint64_t size = LLVMABISizeOfType(front->layout, type);
        LLVMBuildMemSet(front->builder, shadow,
                        LLVMConstNull(LLVMInt8TypeInContext(front->context)),
                        LLVMConstInt(word, size * width, false), 1);
        PUSH(front->arena, *arguments,
             build_strided_lanes(front, shadow, LLVMConstInt(word, size, false), width));
    }
}

static value_list receive_arguments(struct adapter *adapter, const struct binding *binding)
{
    LLVMValueRef primal = binding->wanted.primal;
    value_list arguments = {0};
    if (sret_type(primal))
        push_result_memory(adapter, binding, &arguments);
    for (unsigned i = sret_type(primal) ? 1 : 0; i < LLVMCountParams(primal); i++) {
        const struct argument *argument = &binding->arguments[i];
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(primal, i));
        PUSH(adapter->front->arena, arguments,
             receive_as(adapter, argument->value, type, argument->by_reference));
        if (argument->shadows.count && !argument->adds_adjoint)
            PUSH(adapter->front->arena, arguments,
                 receive_shadow(adapter, argument, type, binding->wanted.width));
    }
    return arguments;
}

static void push_seed(struct adapter *adapter, const struct binding *binding, value_list *arguments)
{
    LLVMTypeRef type = result_type(binding->wanted.primal);
    if (binding->wanted.result == ACTIVITY_OUT)
        PUSH(adapter->front->arena, *arguments,
             binding->seeds.count
                 ? receive_lanes(adapter, binding->seeds, type, false)
                 : unit_seed(adapter->front->arena, in_lanes(type, binding->wanted.width)));
}

static LLVMValueRef call_second_half(struct adapter *adapter, const struct binding *binding)
{
    struct front *front = adapter->front;
    LLVMValueRef primal = binding->wanted.primal;
    bool replays = adapter->site->entry == ENTRY_FWDSPLIT;
    value_list arguments = {0};
    PUSH(front->arena, arguments,
         receive_as(adapter, binding->tape ? binding->tape : binding->tape_buffer,
                    LLVMPointerTypeInContext(front->context, 0), !binding->tape));
    if (!replays)
        push_seed(adapter, binding, &arguments);
    for (unsigned i = 0; replays && i < LLVMCountParams(primal); i++)
        if (binding->arguments[i].shadows.count)
            PUSH(front->arena, arguments,
                 receive_shadow(adapter, &binding->arguments[i],
                                LLVMTypeOf(LLVMGetParam(primal, i)), binding->wanted.width));
    PUSH(front->arena, arguments,
         LLVMConstInt(LLVMInt1TypeInContext(front->context), binding->keeps_tape, false));
    LLVMValueRef answer =
        fit_call(front, replays ? binding->request->replay : binding->request->reverse, arguments);
    if (!replays || binding->returns_primal || !binding->returns_shadow)
        return answer;
    return build_struct(
        front,
        (value_list){&(LLVMValueRef){LLVMBuildExtractValue(front->builder, answer, 1, "")}, 1, 1});
}

/* Gives the gradient's answer without the adjoints that go into the caller's variables. */
static LLVMValueRef add_adjoints(struct adapter *adapter, const struct binding *binding,
                                 LLVMValueRef answer)
{
    struct front *front = adapter->front;
    value_list kept = {0};
    unsigned next = 0;
    if (binding->wanted.wants_primal)
        PUSH(front->arena, kept, LLVMBuildExtractValue(front->builder, answer, next++, ""));
    for (unsigned i = 0; i < LLVMCountParams(binding->wanted.primal); i++) {
        if (binding->wanted.parameters[i].activity != ACTIVITY_OUT)
            continue;
        LLVMValueRef adjoint = LLVMBuildExtractValue(front->builder, answer, next++, "");
        value_list variables = binding->arguments[i].shadows;
        EACH(lane, variables)
            build_accumulate(front, take_lane(front, adjoint, lane, variables.count),
                             receive_as(adapter, variables.at[lane],
                                        LLVMPointerTypeInContext(front->context, 0), false));
        if (!binding->arguments[i].adds_adjoint)
            PUSH(front->arena, kept, adjoint);
    }
    return kept.count == next ? answer : build_struct(front, kept);
}

static LLVMValueRef call_forward(struct adapter *adapter, const struct binding *binding)
{
    struct front *front = adapter->front;
    bool split = binding->wanted.mode == MODE_SPLIT;
    value_list arguments = receive_arguments(adapter, binding), parts = {0};
    if (binding->wanted.mode == MODE_GRADIENT)
        push_seed(adapter, binding, &arguments);
    LLVMValueRef answer = fit_call(front, binding->request->forward, arguments);
    if (builds_in_place(adapter->site, binding))
        return NULL;
    if (binding->wanted.mode == MODE_GRADIENT)
        answer = add_adjoints(adapter, binding, answer);

    LLVMTypeRef in_memory = sret_type(binding->wanted.primal);
    if (!split && !in_memory)
        return answer;
    if (in_memory && binding->returns_primal)
        PUSH(front->arena, parts, fit_load(front, in_memory, arguments.at[0]));
    if (in_memory && binding->returns_shadow)
        PUSH(front->arena, parts,
             fit_load(front, in_lanes(in_memory, binding->wanted.width),
                      take_lane(front, arguments.at[1], 0, binding->wanted.width)));
    unsigned count = split && !binding->returns_primal ? 1 : llvm_member_count(LLVMTypeOf(answer));
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef part = LLVMBuildExtractValue(front->builder, answer, i, "");
        if (i == 0 && binding->tape_buffer)
            fit_store(front, part, received(adapter, binding->tape_buffer));
        else
            PUSH(front->arena, parts, part);
    }
    return build_struct(front, parts);
}

static void answer_with(struct adapter *adapter, const struct binding *binding)
{
    const struct site *site = adapter->site;
    LLVMValueRef parts = site->entry == ENTRY_REVERSE || site->entry == ENTRY_FWDSPLIT
                             ? call_second_half(adapter, binding)
                             : call_forward(adapter, binding);
    LLVMValueRef value = NULL;
    if (parts)
        value = fit_result(adapter->front, binding->fitting, parts, site_declared_type(site),
                           received(adapter, site->buffer));
    build_return(adapter->front, value);
}

/* With several candidates, the function's address picks one at run time. */
static void define_adapter(struct adapter *adapter)
{
    struct front *front = adapter->front;
    const struct site *site = adapter->site;
    LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(front->context, adapter->function, "");
    LLVMSetCurrentDebugLocation2(front->builder, NULL);
    EACH(i, site->bindings) {
        const struct binding *binding = &site->bindings.at[i];
        LLVMPositionBuilderAtEnd(front->builder, next);
        if (i + 1 < site->bindings.count) {
            LLVMValueRef primal = binding->wanted.primal;
            LLVMValueRef given = receive_as(adapter, site->function, LLVMTypeOf(primal), false);
            LLVMValueRef same = LLVMBuildICmp(front->builder, LLVMIntEQ, given, primal, "");
            LLVMBasicBlockRef chosen =
                LLVMAppendBasicBlockInContext(front->context, adapter->function, "");
            next = LLVMAppendBasicBlockInContext(front->context, adapter->function, "");
            LLVMBuildCondBr(front->builder, same, chosen, next);
            LLVMPositionBuilderAtEnd(front->builder, chosen);
        }
        answer_with(adapter, binding);
    }
}

void site_redirect(struct front *front, LLVMValueRef old, LLVMValueRef callee, value_list arguments)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(callee);
    unsigned count = LLVMGetNumOperandBundles(old);
    LLVMOperandBundleRef *bundles = NEW_ARRAY(front->arena, LLVMOperandBundleRef, count);
    for (unsigned i = 0; i < count; i++)
        bundles[i] = LLVMGetOperandBundleAtIndex(old, i);
    LLVMPositionBuilderBefore(front->builder, old);
    LLVMValueRef call =
        LLVMIsAInvokeInst(old)
            ? LLVMBuildInvokeWithOperandBundles(front->builder, type, callee, arguments.at,
                                                arguments.count, LLVMGetNormalDest(old),
                                                LLVMGetUnwindDest(old), bundles, count, "")
            : LLVMBuildCallWithOperandBundles(front->builder, type, callee, arguments.at,
                                              arguments.count, bundles, count, "");
    for (unsigned i = 0; i < count; i++)
        LLVMDisposeOperandBundle(bundles[i]);
    LLVMSetCurrentDebugLocation2(front->builder, NULL);
    if (LLVMGetFirstUse(old))
        LLVMReplaceAllUsesWith(old, call);
    LLVMInstructionEraseFromParent(old);
}

static void announce_layouts(const struct binding *binding)
{
    for (unsigned i = 0; i < LLVMCountParams(binding->wanted.primal); i++) {
        LLVMValueRef flag = binding->arguments[i].layout;
        if (!flag)
            continue;
        LLVMSetInitializer(flag, LLVMConstInt(LLVMGlobalGetValueType(flag),
                                              binding->request->parameters[i].interleaved, false));
        LLVMSetGlobalConstant(flag, true);
    }
}

void site_replace(struct front *front, struct site *site)
{
    struct adapter adapter = {.front = front, .site = site};
    EACH(i, site->bindings)
        announce_layouts(&site->bindings.at[i]);
    choose_operands(&adapter);
    declare_adapter(&adapter);
    define_adapter(&adapter);
    site_redirect(front, site->call, adapter.function, adapter.operands);
}

void site_replace_size(struct front *front, LLVMValueRef call)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind) {
        diag_report(front->diag, DIAG_ERROR, call, "'%s' must be declared to return an integer",
                    entry_name(ENTRY_AUGMENTSIZE));
        return;
    }
    LLVMReplaceAllUsesWith(call, LLVMConstInt(type, LLVMPointerSize(front->layout), false));
    if (LLVMIsACallInst(call)) {
        LLVMInstructionEraseFromParent(call);
        return;
    }
    LLVMTypeRef nothing = LLVMFunctionType(LLVMVoidTypeInContext(front->context), NULL, 0, false);
    site_redirect(front, call, llvm_declare(front->module, "llvm.donothing", nothing),
                  (value_list){0});
}
