/* A function that is like one of libm's becomes attach(its own value, that function's). */
#include "request/registrations.h"

#include "prepare/registered.h"
#include "support/names.h"

#include <string.h>

/* f is a float and i an integer. Every function that is not listed takes one float. */
static const struct signature {
    const char *names, *parameters;
} signatures[] = {
    {"atan2* copysign* drem* fdim* fmax* fmin* fmod* hypot* nextafter* pow pow[fl] remainder*",
     "ff"},
    {"fma fma[fl]", "fff"},
    {"ldexp* scalbn* scalbln*", "fi"},
    {"[jy]n*", "if"},
};

static bool has_signature(struct arena *arena, LLVMValueRef function, const char *name)
{
    const struct signature *row = names_find(NAMES_INDEX(arena, signatures), name);
    const char *letters = row ? row->parameters : "f";
    bool fits = LLVMCountParams(function) == strlen(letters);
    for (unsigned i = 0; fits && letters[i]; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
        fits = letters[i] == 'f' ? type == result_type(function) : llvm_is_integer(type);
    }
    return fits;
}

static LLVMValueRef declare_pure(struct front *front, const char *name, LLVMTypeRef type)
{
    bool known = LLVMGetNamedFunction(front->module, name);
    LLVMValueRef function = llvm_declare(front->module, name, type);
    if (!known) {
        mark_set(function, MARK_HELPER, "");
        llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    }
    return LLVMGlobalGetValueType(function) == type ? function : NULL;
}

/* Such a call goes if only its derivative is used. */
static LLVMValueRef call_pure(struct front *front, LLVMValueRef function, value_list arguments)
{
    LLVMValueRef call = fit_call(front, function, arguments);
    llvm_add_attribute(call, LLVMAttributeFunctionIndex, "memory");
    llvm_add_attribute(call, LLVMAttributeFunctionIndex, "nounwind");
    llvm_add_attribute(call, LLVMAttributeFunctionIndex, "willreturn");
    return call;
}

static const char *suffix_of(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMDoubleTypeKind ? "" : kind == LLVMFloatTypeKind ? "f" : "l";
}

/* The name may or may not have the suffix of its precision. */
static LLVMValueRef find_like(struct front *front, LLVMValueRef function, const char *name)
{
    const char *names[] = {
        arena_printf(front->arena, "%s%s", name, suffix_of(result_type(function))), name};
    for (size_t i = 0; i < COUNT(names); i++) {
        LLVMValueRef like = declare_pure(front, names[i], LLVMGlobalGetValueType(function));
        if (like && prepare_has_derivative(like))
            return like;
    }
    return NULL;
}

bool like_adapt(struct front *front, LLVMValueRef function, const char *name)
{
    LLVMTypeRef type = result_type(function);
    if (!llvm_is_float(type) || llvm_lanes(type) > 1 ||
        !has_signature(front->arena, function, name))
        return false;
    LLVMValueRef like = find_like(front, function, name);
    if (!like || like == function)
        return like;
    LLVMValueRef attach =
        declare_pure(front, arena_printf(front->arena, "adcc_attach%s", suffix_of(type)),
                     LLVMFunctionType(type, (LLVMTypeRef[]){type, type}, 2, false));
    LLVMValueRef own = mark_stand_in(front->arena, function, LLVMGlobalGetValueType(function));
    mark_set(own, MARK_INACTIVE, "");
    mark_set(own, MARK_HELPER, "");
    if (llvm_attribute(function, LLVMAttributeFunctionIndex, "memory"))
        LLVMAddAttributeAtIndex(own, LLVMAttributeFunctionIndex,
                                llvm_attribute(function, LLVMAttributeFunctionIndex, "memory"));
    LLVMValueRef helper =
        helper_begin(front, function, arena_printf(front->arena, "%s.like", llvm_name(function)),
                     type, helper_types(front, helper_parameters(front, function)));
    value_list arguments = helper_parameters(front, helper), both = {0};
    PUSH(front->arena, both, build_abi_call(front, own, arguments));
    PUSH(front->arena, both, call_pure(front, like, arguments));
    build_return(front, call_pure(front, attach, both));
    mark_set(function, MARK_INSTEAD, llvm_name(helper));
    return true;
}
