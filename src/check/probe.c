#include "check/probe.h"

#include "request/fit.h"

#include <string.h>

struct thunk {
    struct front *front;
    LLVMTypeRef frame_type;
    LLVMValueRef function;
};

static const char thunk_name[] = "adcc.thunk";

LLVMTypeRef probe_frame_type(struct front *front, LLVMValueRef primal)
{
    unsigned count = LLVMCountParams(primal);
    LLVMTypeRef *members = NEW_ARRAY(front->arena, LLVMTypeRef, count + 2);
    LLVMGetParamTypes(LLVMGlobalGetValueType(primal), members);
    members[count + 1] = LLVMInt8TypeInContext(front->context);
    members[count] = llvm_is_void(result_type(primal)) ? members[count + 1] : result_type(primal);
    return LLVMStructTypeInContext(front->context, members, count + 2, false);
}

/* A thunk has no unwind table, so an exception ends the run instead of reaching the handlers of
 * the program that is being checked. */
static struct thunk start(struct front *front, LLVMValueRef primal, unsigned frames)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(front->context, 0), types[] = {pointer, pointer};
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(front->context), types, frames, false);
    LLVMValueRef function = LLVMAddFunction(front->module, thunk_name, type);
    llvm_copy_target(primal, function);
    llvm_remove_attribute(function, LLVMAttributeFunctionIndex, "uwtable");
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    build_body(front, function);
    return (struct thunk){front, probe_frame_type(front, primal), function};
}

static LLVMValueRef member(struct thunk thunk, unsigned index)
{
    return build_member_address(thunk.front, thunk.frame_type, LLVMGetParam(thunk.function, 0),
                                index);
}

static LLVMValueRef fetch(struct thunk thunk, unsigned index)
{
    return fit_load(thunk.front, llvm_member_type(thunk.frame_type, index), member(thunk, index));
}

static LLVMValueRef shadow_member(struct thunk thunk, unsigned index, unsigned lane)
{
    LLVMValueRef frames = LLVMGetParam(thunk.function, 1);
    LLVMTypeRef pointer = LLVMTypeOf(frames);
    LLVMValueRef slot =
        build_member_address(thunk.front, LLVMArrayType2(pointer, MOST_LANES), frames, lane);
    return build_member_address(thunk.front, thunk.frame_type, fit_load(thunk.front, pointer, slot),
                                index);
}

static LLVMValueRef fetch_shadow(struct thunk thunk, unsigned index, unsigned width)
{
    value_list lanes = {0};
    for (unsigned lane = 0; lane < width; lane++)
        PUSH(thunk.front->arena, lanes,
             fit_load(thunk.front, llvm_member_type(thunk.frame_type, index),
                      shadow_member(thunk, index, lane)));
    return build_lanes(thunk.front, lanes);
}

static void store_shadow(struct thunk thunk, unsigned index, LLVMValueRef lanes, unsigned width)
{
    for (unsigned lane = 0; lane < width; lane++)
        fit_store(thunk.front, take_lane(thunk.front, lanes, lane, width),
                  shadow_member(thunk, index, lane));
}

static LLVMValueRef build_primal(struct front *front, LLVMValueRef primal)
{
    struct thunk thunk = start(front, primal, 1);
    value_list arguments = {0};
    for (unsigned i = 0; i < LLVMCountParams(primal); i++)
        PUSH(front->arena, arguments, fetch(thunk, i));
    LLVMValueRef result = build_abi_call(front, primal, arguments);
    if (!llvm_is_void(result_type(primal)))
        fit_store(front, result, member(thunk, arguments.count));
    build_return(front, NULL);
    return thunk.function;
}

static LLVMValueRef call_both_halves(struct thunk thunk, const struct request *request,
                                     unsigned width)
{
    struct front *front = thunk.front;
    unsigned count = LLVMCountParams(request->primal);
    value_list arguments = {0};
    for (unsigned i = 0; i < count; i++) {
        PUSH(front->arena, arguments, fetch(thunk, i));
        if (request->parameters[i].activity == ACTIVITY_DUP)
            PUSH(front->arena, arguments, fetch_shadow(thunk, i, width));
    }
    bool split = request->mode == MODE_SPLIT;
    if (split) {
        LLVMValueRef answer = fit_call(front, request->forward, arguments);
        arguments.count = 0;
        PUSH(front->arena, arguments, LLVMBuildExtractValue(front->builder, answer, 0, ""));
    }
    if (request->result == ACTIVITY_OUT)
        PUSH(front->arena, arguments, fetch_shadow(thunk, count, width));
    if (split)
        PUSH(front->arena, arguments, LLVMConstNull(LLVMInt1TypeInContext(front->context)));
    return fit_call(front, split ? request->reverse : request->forward, arguments);
}

static LLVMValueRef build_derivative(struct front *front, const struct request *request,
                                     unsigned width)
{
    struct thunk thunk = start(front, request->primal, 2);
    LLVMValueRef answer = call_both_halves(thunk, request, width);
    unsigned count = LLVMCountParams(request->primal);
    unsigned next = request->mode != MODE_SPLIT && request->wants_primal;
    for (unsigned i = 0; i <= count; i++)
        if (i < count ? request->parameters[i].activity == ACTIVITY_OUT
                      : request->mode == MODE_TANGENT && request->result == ACTIVITY_DUP)
            store_shadow(thunk, i, LLVMBuildExtractValue(front->builder, answer, next++, ""),
                         width);
    build_return(front, NULL);
    return thunk.function;
}

struct probe *probe_build(struct front *front, const struct request *request)
{
    struct probe *probe = NEW(front->arena, struct probe);
    probe->request = request;
    probe->width = MAX(request->width, 1);
    probe->count = LLVMCountParams(request->primal);
    probe->offsets = NEW_ARRAY(front->arena, uint64_t, probe->count + 2);
    LLVMTypeRef frame = probe_frame_type(front, request->primal);
    for (unsigned i = 0; i < probe->count + 2; i++)
        probe->offsets[i] = LLVMOffsetOfElement(front->layout, frame, i);
    probe->primal_thunk = build_primal(front, request->primal);
    probe->derivative_thunk = build_derivative(front, request, probe->width);
    return probe;
}

value_list probe_arguments(struct front *front, const struct request *request, LLVMValueRef forward)
{
    value_list arguments = {0};
    for (unsigned i = 0, next = 0; i < LLVMCountParams(request->primal); i++) {
        PUSH(front->arena, arguments, LLVMGetParam(forward, next));
        next += request->parameters[i].activity == ACTIVITY_DUP ? 2 : 1;
    }
    return arguments;
}

bool probe_is_active(const struct probe *probe, unsigned index)
{
    const struct request *request = probe->request;
    if (index < probe->count)
        return request->parameters[index].activity != ACTIVITY_CONST;
    return request->result == (request->mode == MODE_TANGENT ? ACTIVITY_DUP : ACTIVITY_OUT);
}

bool probe_is_thunk(LLVMValueRef function)
{
    return !strncmp(llvm_name(function), thunk_name, strlen(thunk_name));
}
