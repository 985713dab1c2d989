/* The two ways to ask for a Jacobian or a Hessian: the marker calls of adcc.h, and --emit.
 *
 *   ENTRY(f, size of an element, result, [direction], ARGUMENT...)
 *   ARGUMENT: enzyme_adcc_input, x, n | enzyme_adcc_output, y, m | enzyme_const, value */
#include "composite/composite.h"
#include "composite/rewriter.h"

#include "support/map.h"

static const enum entry wrapper_entries[WRAPPER_COUNT] = {[WRAPPER_JACOBIAN] = ENTRY_JACOBIAN,
                                                          [WRAPPER_HESSIAN] = ENTRY_HESSIAN,
                                                          [WRAPPER_HVP] = ENTRY_HVP};

/* What is wrong with the function, given how many of its parameters are arrays; or NULL. */
static const char *check_shape(LLVMValueRef primal, enum entry entry, unsigned arrays)
{
    LLVMTypeRef result = result_type(primal);
    if (sret_type(primal))
        return "it returns its value through memory";
    if (entry == ENTRY_JACOBIAN)
        return arrays == 2 ? NULL : "a Jacobian needs one input array and one output array";
    if (!llvm_is_float(result) || llvm_lanes(result) > 1)
        return "a Hessian is of a function that returns a floating-point number";
    return arrays == 1 ? NULL : "a Hessian needs one input array, and no other active argument";
}

static bool take_arguments(struct rewriter *r, struct driver *driver, unsigned *arrays)
{
    LLVMTypeRef word = LLVMInt64TypeInContext(r->front->context);
    for (unsigned i = 0; i < LLVMCountParams(r->primal); i++) {
        bool input = !driver->inputs && rewriter_accept(r, "adcc_input");
        bool output = !input && r->entry == ENTRY_JACOBIAN && !driver->outputs &&
                      rewriter_accept(r, "adcc_output");
        if (!input && !output)
            rewriter_accept(r, "const");
        PUSH(r->front->arena, driver->arguments, rewriter_take_argument(r, i));
        if (!LAST(driver->arguments))
            return false;
        if (!input && !output)
            continue;
        *arrays += llvm_is_pointer(LLVMTypeOf(LAST(driver->arguments)));
        *(input ? &driver->input : &driver->output) = i;
        if (!(*(input ? &driver->inputs : &driver->outputs) = rewriter_take(r, word, "a length")))
            return false;
    }
    return true;
}

bool rewrite_driver(struct rewriter *r)
{
    struct front *front = r->front;
    struct driver driver = {.entry = r->entry, .primal = r->primal};
    LLVMTypeRef pointer = LLVMPointerTypeInContext(front->context, 0);
    uint64_t size = 0;
    unsigned arrays = 0;
    if (!is_differentiable(front, r->primal, r->call) ||
        !rewriter_take_constant(r, "the size of an element", &size) ||
        !(driver.result = rewriter_take(r, pointer, "the derivative")) ||
        (r->entry == ENTRY_HVP &&
         !(driver.direction = rewriter_take(r, pointer, "the direction"))) ||
        (!sret_type(r->primal) && !take_arguments(r, &driver, &arrays)))
        return false;
    const char *why = size != sizeof(float) && size != sizeof(double)
                          ? "its arrays must be of float or double"
                          : check_shape(r->primal, r->entry, arrays);
    if (why)
        return REJECT(r, "cannot differentiate '%s': %s", r->name, why);
    if (!llvm_is_void(result_type(r->function)))
        return REJECT(r, "'%s' must be declared to return nothing", entry_name(r->entry));
    driver.element =
        (size == sizeof(float) ? LLVMFloatTypeInContext : LLVMDoubleTypeInContext)(front->context);
    build_driver(front, &driver);
    return true;
}

/* The first float type that is read or written through the pointer, or through a copy of it. The
 * analyses check the guess. */
static LLVMTypeRef accessed_type(struct arena *arena, struct map *seen, LLVMValueRef pointer)
{
    if (!map_add(arena, seen, pointer))
        return NULL;
    EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use), next = user;
        LLVMValueRef data = LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : user;
        if (!llvm_is_call(user) && llvm_is_float(LLVMTypeOf(data)))
            return llvm_scalar_type(LLVMTypeOf(data));
        if (data == pointer)
            next = LLVMGetOperand(user, 1);
        LLVMValueRef callee = llvm_is_call(user) ? llvm_callee(user) : NULL;
        for (unsigned i = 0;
             callee && i < MIN(LLVMCountParams(callee), LLVMGetNumArgOperands(user)); i++)
            if (LLVMGetOperandUse(user, i) == use)
                next = LLVMGetParam(callee, i);
        LLVMTypeRef type = llvm_is_pointer(LLVMTypeOf(next)) && !LLVMIsAConstant(next)
                               ? accessed_type(arena, seen, next)
                               : NULL;
        if (type)
            return type;
    }
    return NULL;
}

static LLVMTypeRef guess_element(struct front *front, const struct export *export)
{
    LLVMTypeRef single = LLVMFloatTypeInContext(front->context), type = NULL;
    for (unsigned i = 0; !type && i < LLVMCountParams(export->primal); i++)
        if (export->active[i])
            type = accessed_type(front->arena, &(struct map){0}, LLVMGetParam(export->primal, i));
    return (type ? type : result_type(export->primal)) == single
               ? single
               : LLVMDoubleTypeInContext(front->context);
}

static bool has_shape(struct front *front, const struct export *export, enum wrapper wrapper)
{
    unsigned arrays = 0, others = 0;
    for (unsigned i = 0; i < LLVMCountParams(export->primal); i++) {
        bool array = llvm_is_pointer(LLVMTypeOf(LLVMGetParam(export->primal, i))) &&
                     !byval_type(export->primal, i);
        *(array ? &arrays : &others) += export->active[i];
    }
    const char *why = check_shape(export->primal, wrapper_entries[wrapper], others ? 0 : arrays);
    if (!why)
        return true;
    diag_report(front->diag, export->optional ? DIAG_WARNING : DIAG_ERROR, export->primal,
                "%s '%s': %s", export->optional ? "skipping" : "cannot add",
                wrapper_symbol(front->arena, export, wrapper), why);
    diag_report(front->diag, DIAG_HELP, NULL,
                "list the activities, as in '-f %s:active,const'; the input comes first",
                diag_name(front->arena, export->primal));
    return false;
}

static void define_export(struct front *front, struct export *export, enum wrapper wrapper)
{
    LLVMValueRef function =
        has_shape(front, export, wrapper) ? wrapper_declare(front, export, wrapper) : NULL;
    if (!function)
        return;
    struct driver driver = {.entry = wrapper_entries[wrapper],
                            .primal = export->primal,
                            .element = guess_element(front, export)};
    wrapper_parameters signature = wrapper_signature(front->arena, export, wrapper);
    EACH(i, signature) {
        struct wrapper_parameter parameter = signature.at[i];
        LLVMValueRef value = LLVMGetParam(function, i);
        if (parameter.role == ROLE_PRIMAL) {
            copy_abi(export->primal, parameter.index + 1, function, i + 1, true);
            PUSH(front->arena, driver.arguments, value);
        } else if (parameter.role == ROLE_LENGTH) {
            *(driver.inputs ? &driver.output : &driver.input) = parameter.index;
            *(driver.inputs ? &driver.outputs : &driver.inputs) = value;
        } else {
            *(parameter.role == ROLE_DIRECTION ? &driver.direction : &driver.result) = value;
        }
    }
    build_body(front, function);
    build_driver(front, &driver);
    export->defined |= 1U << wrapper;
}

void composite_define_exports(struct front *front, export_list exports, unsigned wrappers)
{
    for (enum wrapper wrapper = WRAPPER_JACOBIAN; wrapper < WRAPPER_COUNT; wrapper++)
        for (unsigned i = 0; wrappers >> wrapper & 1 && i < exports.count; i++)
            define_export(front, &exports.at[i], wrapper);
}
