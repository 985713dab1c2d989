/* A wrapper takes the primal's parameters under the primal's ABI, each active one followed by its
 * shadow, and returns what the primal returns. The seed of a result that is not one number travels
 * through a pointer, so that the signature is the same whether or not it fits in registers. */
#include "request/export.h"

#include "request/fit.h"
#include "spaces/kernels.h"

const char *const wrapper_names[] = {"gradient", "augmented", "reverse", "tangent",
                                     "jacobian", "hessian",   "hvp"};

static const enum mode wrapper_modes[] = {MODE_GRADIENT, MODE_SPLIT, MODE_SPLIT, MODE_TANGENT};

/* A wrapper's parameters, sorted by what its body does with them. */
struct frame {
    value_list arguments; /* of the derivative */
    value_list adjoints;
    LLVMValueRef result, seed, tape;
};

static enum activity parameter_activity(const struct export *export, unsigned index, enum mode mode)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(export->primal, index));
    return export->active[index] ? default_activity(type, mode) : ACTIVITY_CONST;
}

static enum activity result_activity(const struct export *export, enum mode mode)
{
    LLVMTypeRef type = result_type(export->primal);
    bool floats = default_activity(type, MODE_GRADIENT) == ACTIVITY_OUT;
    return floats ? default_activity(type, mode) : ACTIVITY_CONST;
}

static wrapper_parameters driver_signature(struct arena *arena, const struct export *export,
                                           enum wrapper wrapper)
{
    wrapper_parameters list = {0};
    unsigned array = 0;
    for (unsigned i = 0; i < LLVMCountParams(export->primal); i++) {
        PUSH(arena, list, {ROLE_PRIMAL, i});
        if (export->active[i])
            PUSH(arena, list, {ROLE_LENGTH, array = i});
    }
    if (wrapper == WRAPPER_HVP)
        PUSH(arena, list, {ROLE_DIRECTION, array});
    PUSH(arena, list, {ROLE_MATRIX, array});
    return list;
}

wrapper_parameters wrapper_signature(struct arena *arena, const struct export *export,
                                     enum wrapper wrapper)
{
    if (wrapper >= WRAPPER_JACOBIAN)
        return driver_signature(arena, export, wrapper);
    enum mode mode = wrapper_modes[wrapper];
    bool in_memory = sret_type(export->primal);
    wrapper_parameters list = {0};
    for (unsigned i = in_memory; i < LLVMCountParams(export->primal); i++) {
        enum activity activity = parameter_activity(export, i, mode);
        PUSH(arena, list, {ROLE_PRIMAL, i});
        if (activity != ACTIVITY_CONST)
            PUSH(arena, list, {activity == ACTIVITY_OUT ? ROLE_ADJOINT : ROLE_SHADOW, i});
    }
    LLVMTypeRef type = result_type(export->primal);
    bool scalar = llvm_is_float(type) && llvm_scalar_type(type) == type && mode != MODE_TANGENT;
    if (scalar && wrapper == WRAPPER_REVERSE)
        PUSH(arena, list, {.role = ROLE_SEED});
    if (!scalar && (in_memory || result_activity(export, mode) != ACTIVITY_CONST))
        PUSH(arena, list, {.role = ROLE_RESULT});
    if (mode == MODE_SPLIT)
        PUSH(arena, list, {.role = wrapper == WRAPPER_REVERSE ? ROLE_TAPE : ROLE_TAPE_RESULT});
    return list;
}

const char *wrapper_symbol(struct arena *arena, const struct export *export, enum wrapper wrapper)
{
    return arena_printf(arena, "%s_%s", export->stem, wrapper_names[wrapper]);
}

struct request *export_ask(struct front *front, const struct export *export, enum mode mode)
{
    unsigned count = LLVMCountParams(export->primal);
    struct request wanted = {
        .primal = export->primal,
        .mode = mode,
        .parameters = NEW_ARRAY(front->arena, struct request_parameter, count),
        .result = result_activity(export, mode),
        .width = export->width,
        .wants_primal = !llvm_is_void(result_type(export->primal)),
        .optional = export->optional,
    };
    for (unsigned i = 0; i < count; i++) {
        wanted.parameters[i].activity = parameter_activity(export, i, mode);
        wanted.parameters[i].pointee = i == 0 ? sret_type(export->primal) : NULL;
        if (byval_type(export->primal, i))
            wanted.parameters[i].pointee = byval_type(export->primal, i);
    }
    return front_ask(front, &wanted);
}

static LLVMTypeRef wrapper_type(struct front *front, const struct export *export,
                                enum wrapper wrapper)
{
    wrapper_parameters signature = wrapper_signature(front->arena, export, wrapper);
    LLVMValueRef primal = export->primal;
    VEC(LLVMTypeRef) types = {0};
    if (wrapper != WRAPPER_REVERSE && sret_type(primal))
        PUSH(front->arena, types, LLVMTypeOf(LLVMGetParam(primal, 0)));
    EACH(i, signature) {
        enum role role = signature.at[i].role;
        LLVMTypeRef type = LLVMPointerTypeInContext(front->context, 0);
        if (role == ROLE_PRIMAL || (role == ROLE_SHADOW && export->width <= 1))
            type = LLVMTypeOf(LLVMGetParam(primal, signature.at[i].index));
        if (role == ROLE_SEED && export->width <= 1)
            type = result_type(primal);
        PUSH(front->arena, types,
             role == ROLE_LENGTH ? LLVMInt64TypeInContext(front->context) : type);
    }
    LLVMTypeRef result = wrapper == WRAPPER_REVERSE || wrapper >= WRAPPER_JACOBIAN
                             ? LLVMVoidTypeInContext(front->context)
                             : result_type(primal);
    return LLVMFunctionType(result, types.at, types.count, false);
}

/* The program may already declare the wrapper, in order to call it. */
LLVMValueRef wrapper_declare(struct front *front, const struct export *export, enum wrapper wrapper)
{
    const char *symbol = wrapper_symbol(front->arena, export, wrapper);
    LLVMTypeRef type = wrapper_type(front, export, wrapper);
    enum severity severity = export->optional ? DIAG_WARNING : DIAG_ERROR;
    const char *name = diag_name(front->arena, export->primal);
    LLVMValueRef function = llvm_declare(front->module, symbol, type);
    if (!LLVMIsDeclaration(function) || LLVMGetNamedGlobal(front->module, symbol)) {
        diag_report(front->diag, severity, function,
                    "cannot add '%s' for '%s': the name is already taken", symbol, name);
        return NULL;
    }
    if (LLVMGlobalGetValueType(function) != type) {
        diag_report(front->diag, DIAG_ERROR, function, "'%s' is declared as '%s', but must be '%s'",
                    symbol, type_name(front->arena, LLVMGlobalGetValueType(function)),
                    type_name(front->arena, type));
        return NULL;
    }
    LLVMSetLinkage(function, LLVMExternalLinkage);
    LLVMGlobalClearMetadata(function);
    if (LLVMGetVisibility(export->primal) == LLVMHiddenVisibility)
        LLVMSetVisibility(function, LLVMHiddenVisibility);
    llvm_copy_target(export->primal, function);
    device_copy_abi(export->primal, function);
    return function;
}

/* What the derivative takes for a parameter of a wrapper that has several lanes. */
static LLVMValueRef load_lanes(struct front *front, const struct export *export,
                               struct wrapper_parameter parameter, LLVMValueRef value)
{
    LLVMValueRef primal = export->primal;
    if (parameter.role == ROLE_RESULT && sret_type(primal))
        return build_strided_lanes(front, value, LLVMSizeOf(sret_type(primal)), export->width);
    if (parameter.role != ROLE_SHADOW && parameter.role != ROLE_SEED)
        return value;
    LLVMTypeRef type = parameter.role == ROLE_SEED
                           ? result_type(primal)
                           : LLVMTypeOf(LLVMGetParam(primal, parameter.index));
    return fit_load(front, in_lanes(type, export->width), value);
}

static struct frame enter(struct front *front, const struct export *export, LLVMValueRef function,
                          wrapper_parameters signature)
{
    struct frame frame = {0};
    LLVMValueRef primal = export->primal;
    build_body(front, function);
    unsigned hidden = LLVMCountParams(function) - signature.count;
    if (hidden) {
        copy_abi(primal, 1, function, 1, false);
        PUSH(front->arena, frame.arguments, LLVMGetParam(function, 0));
        PUSH(front->arena, frame.arguments, NULL);
    }
    EACH(i, signature) {
        struct wrapper_parameter parameter = signature.at[i];
        LLVMValueRef value = LLVMGetParam(function, hidden + i);
        if (export->width > 1)
            value = load_lanes(front, export, parameter, value);
        if (parameter.role == ROLE_PRIMAL || parameter.role == ROLE_SHADOW) {
            if (LLVMIsAArgument(value))
                copy_abi(primal, parameter.index + 1, function, hidden + i + 1,
                         parameter.role == ROLE_PRIMAL);
            device_copy_parameter(primal, parameter.index + 1, function, hidden + i + 1);
            PUSH(front->arena, frame.arguments, value);
        } else if (parameter.role == ROLE_ADJOINT) {
            PUSH(front->arena, frame.adjoints, value);
        } else if (parameter.role == ROLE_RESULT) {
            *(hidden ? &frame.arguments.at[1] : &frame.result) = value;
        } else {
            *(parameter.role == ROLE_SEED ? &frame.seed : &frame.tape) = value;
        }
    }
    return frame;
}

static LLVMValueRef call_derivative(struct front *front, const struct request *request,
                                    enum wrapper wrapper, struct frame frame)
{
    LLVMTypeRef type = in_lanes(result_type(request->primal), request->width);
    bool reverse = wrapper == WRAPPER_REVERSE;
    value_list arguments = reverse ? (value_list){0} : frame.arguments;
    if (reverse)
        PUSH(front->arena, arguments, frame.tape);
    if (request->result == ACTIVITY_OUT && wrapper != WRAPPER_AUGMENTED)
        PUSH(front->arena, arguments,
             frame.seed     ? frame.seed
             : frame.result ? fit_load(front, type, frame.result)
                            : unit_seed(front->arena, type));
    if (reverse)
        PUSH(front->arena, arguments, LLVMConstNull(LLVMInt1TypeInContext(front->context)));
    return fit_call(front, reverse ? request->reverse : request->forward, arguments);
}

static void define_body(struct front *front, const struct request *request, enum wrapper wrapper,
                        struct frame frame)
{
    LLVMBuilderRef builder = front->builder;
    LLVMValueRef answer = call_derivative(front, request, wrapper, frame), value = NULL;
    unsigned next = 0;
    if (wrapper == WRAPPER_AUGMENTED)
        fit_store(front, LLVMBuildExtractValue(builder, answer, next++, ""), frame.tape);
    if (request->wants_primal && wrapper != WRAPPER_REVERSE)
        value = LLVMBuildExtractValue(builder, answer, next++, "");
    if (request->result == ACTIVITY_DUP)
        fit_store(front, LLVMBuildExtractValue(builder, answer, next++, ""), frame.result);
    for (unsigned i = 0; wrapper != WRAPPER_AUGMENTED && i < frame.adjoints.count; i++)
        build_accumulate(front, LLVMBuildExtractValue(builder, answer, next++, ""),
                         frame.adjoints.at[i]);
    build_return(front, value);
}

static void define_wrapper(struct front *front, struct export *export, enum wrapper wrapper,
                           const struct request *request)
{
    wrapper_parameters signature = wrapper_signature(front->arena, export, wrapper);
    LLVMValueRef function = wrapper_declare(front, export, wrapper);
    if (!function)
        return;
    if (wrapper != WRAPPER_REVERSE)
        copy_abi(export->primal, LLVMAttributeReturnIndex, function, LLVMAttributeReturnIndex,
                 false);
    define_body(front, request, wrapper, enter(front, export, function, signature));
    export->defined |= 1U << wrapper;
}

/* One batch for each mode, so that a function that is refused is reported once. */
void exports_define(struct front *front, export_list exports, unsigned wrappers)
{
    if (device_is_target(front->module) && wrappers >> WRAPPER_GRADIENT & 1)
        wrappers &= ~(1U << WRAPPER_AUGMENTED | 1U << WRAPPER_REVERSE);
    struct request **requests = NEW_ARRAY(front->arena, struct request *, exports.count);
    for (enum wrapper wrapper = 0; wrapper < WRAPPER_JACOBIAN; wrapper++) {
        if (!(wrappers >> wrapper & 1))
            continue;
        enum mode mode = wrapper_modes[wrapper];
        EACH(i, exports)
            if (!requests[i] || (requests[i]->forward && requests[i]->mode != mode))
                requests[i] = export_ask(front, &exports.at[i], mode);
        front_answer(front);
        EACH(i, exports)
            if (requests[i]->forward)
                define_wrapper(front, &exports.at[i], wrapper, requests[i]);
    }
}
