#include "composite/rewriter.h"

#include "composite/composite.h"
#include "request/site.h"
#include "request/trace.h"

#include <string.h>

static const char *marker_at(struct rewriter *r, unsigned position)
{
    return position < LLVMGetNumArgOperands(r->call)
               ? marker_spelled(r->front, LLVMGetOperand(r->call, position))
               : NULL;
}

bool rewriter_accept(struct rewriter *r, const char *marker)
{
    const char *name = marker_at(r, r->next);
    bool found = name && !strcmp(name + strlen(MARKER_PREFIX), marker);
    r->next += found;
    return found;
}

static LLVMValueRef next_value(struct rewriter *r, const char *role)
{
    const char *marker = marker_at(r, r->next), *entry = entry_name(r->entry);
    if (marker)
        (void)REJECT(r, "'%s' cannot take '%s' where %s of '%s' belongs", entry, marker, role,
                     r->name);
    else if (r->next >= LLVMGetNumArgOperands(r->call))
        (void)REJECT(r, "%s of '%s' is missing from the call of '%s'", role, r->name, entry);
    else
        return LLVMGetOperand(r->call, r->next++);
    return NULL;
}

/* A constant stays in sight, so that a function that is passed can be built into the request. */
LLVMValueRef rewriter_take(struct rewriter *r, LLVMTypeRef type, const char *role)
{
    struct front *front = r->front;
    LLVMValueRef operand = next_value(r, role);
    if (!operand)
        return NULL;
    if (!operand_fits(front, operand, type)) {
        (void)REJECT(r, "%s of '%s' must have type '%s', not '%s'", role, r->name,
                     type_name(front->arena, type), type_name(front->arena, LLVMTypeOf(operand)));
        return NULL;
    }
    LLVMValueRef origin = trace_origin(front, operand);
    bool constant = (LLVMIsAFunction(origin) || LLVMIsAConstantInt(origin)) &&
                    LLVMTypeOf(origin) == LLVMTypeOf(operand);
    return fit_operand(front, constant ? origin : LLVMGetParam(r->function, r->next - 1), type);
}

bool rewriter_take_constant(struct rewriter *r, const char *role, uint64_t *number)
{
    LLVMValueRef value = rewriter_take(r, LLVMInt64TypeInContext(r->front->context), role);
    if (value && !LLVMIsAConstantInt(value))
        return REJECT(r, "%s of '%s' must be an integer constant", role, r->name);
    *number = value ? LLVMConstIntGetZExtValue(value) : 0;
    return value;
}

LLVMValueRef rewriter_take_argument(struct rewriter *r, unsigned index)
{
    return rewriter_take(
        r, LLVMTypeOf(LLVMGetParam(r->primal, index)),
        arena_printf(r->front->arena, "argument %u", diag_argument(r->primal, index)));
}

LLVMValueRef add_companion(struct front *front, LLVMValueRef model, const char *suffix,
                           LLVMTypeRef result, value_list like)
{
    const char *name = NULL;
    for (unsigned n = 1; !name || LLVMGetNamedFunction(front->module, name); n++)
        name = arena_printf(front->arena, "%s.%s.%u", llvm_name(model), suffix, n);
    LLVMTypeRef *types = NEW_ARRAY(front->arena, LLVMTypeRef, like.count);
    EACH(i, like)
        types[i] = LLVMTypeOf(like.at[i]);
    LLVMValueRef function =
        LLVMAddFunction(front->module, name, LLVMFunctionType(result, types, like.count, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    llvm_copy_target(model, function);
    return function;
}

void push_marker(struct front *front, value_list *operands, const char *name)
{
    name = arena_printf(front->arena, MARKER_PREFIX "%s", name);
    PUSH(front->arena, *operands,
         LLVMMetadataAsValue(front->context,
                             LLVMMDStringInContext2(front->context, name, strlen(name))));
}

LLVMValueRef build_marker_call(struct front *front, enum entry entry, LLVMTypeRef result,
                               value_list operands)
{
    LLVMValueRef function =
        LLVMAddFunction(front->module, arena_printf(front->arena, "%s.adcc", entry_name(entry)),
                        LLVMFunctionType(result, NULL, 0, true));
    return fit_call(front, function, operands);
}

/* The new function has a parameter for each operand, so that their positions agree. */
static value_list passed_operands(struct rewriter *r)
{
    value_list operands = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(r->call); i++)
        PUSH(r->front->arena, operands,
             marker_at(r, i) ? LLVMConstNull(LLVMInt1TypeInContext(r->front->context))
                             : LLVMGetOperand(r->call, i));
    return operands;
}

static bool find_primal(struct rewriter *r)
{
    r->next = sret_type(r->call) ? 1 : 0;
    if (r->next < LLVMGetNumArgOperands(r->call))
        r->primal = LLVMIsAFunction(trace_origin(r->front, LLVMGetOperand(r->call, r->next++)));
    r->name = r->primal ? diag_name(r->front->arena, r->primal) : "a function";
    return r->primal || (r->entry == ENTRY_VIRTUALREVERSE && r->next) ||
           REJECT(r, "cannot tell which function '%s' is given", entry_name(r->entry));
}

static void rewrite(struct front *front, LLVMValueRef call, enum entry entry)
{
    struct rewriter r = {.front = front, .call = call, .entry = entry};
    if (!find_primal(&r))
        return;
    value_list operands = passed_operands(&r);
    r.function =
        add_companion(front, llvm_function_of(call), entry_name(entry) + strlen(ENTRY_PREFIX),
                      LLVMTypeOf(call), operands);
    build_body(front, r.function);
    bool built = (entry == ENTRY_BATCH            ? rewrite_batch
                  : entry == ENTRY_VIRTUALREVERSE ? rewrite_virtualreverse
                                                  : rewrite_driver)(&r);
    if (built && r.next < operands.count)
        built = REJECT(&r, "the call of '%s' has more operands than '%s' needs", entry_name(entry),
                       r.name);
    if (built)
        site_redirect(front, call, r.function, operands);
}

void composite_rewrite(struct front *front)
{
    value_list calls = {0};
    EACH_FUNCTION(function, front->module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block)
                if (llvm_is_call(instruction) && llvm_callee(instruction) &&
                    entry_is_composite(entry_of(llvm_callee(instruction))))
                    PUSH(front->arena, calls, instruction);
    EACH(i, calls)
        rewrite(front, calls.at[i], entry_of(llvm_callee(calls.at[i])));
}
