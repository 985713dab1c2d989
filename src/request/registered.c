/* From the attributes and metadata of the interface to marks, and the clearing up afterwards. */
#include "request/registrations.h"

#include "analysis/models.h"
#include "request/vocabulary.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = -1, MOST_RELEASE_ARGUMENTS = 3 };

LLVMValueRef registered_function(LLVMValueRef function, const char *kind)
{
    LLVMValueRef node = llvm_global_metadata(function, kind);
    LLVMValueRef named = node && LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, 0) : NULL;
    return named ? LLVMIsAFunction(llvm_base_global(named)) : NULL;
}

bool registered_with_rule(LLVMValueRef function)
{
    return llvm_global_metadata(function, RULE_TANGENT) ||
           llvm_global_metadata(function, RULE_AUGMENT) ||
           llvm_global_metadata(function, RULE_REVERSE) ||
           llvm_global_metadata(function, RULE_SPLIT);
}

bool registered_derivative(LLVMValueRef function)
{
    return registered_with_rule(function) || mark_of(function, MARK_INACTIVE) ||
           mark_of(function, MARK_LIKE);
}

static void reject(struct front *front, LLVMValueRef function, const char *as, const char *why)
{
    diag_report(front->diag, DIAG_ERROR, function, "cannot treat '%s' as %s: %s",
                diag_name(front->arena, function), as, why);
}

static bool takes(LLVMValueRef function, long position, bool (*is_kind)(LLVMTypeRef))
{
    return position >= 0 && position < LLVMCountParams(function) &&
           is_kind(LLVMTypeOf(LLVMGetParam(function, (unsigned)position)));
}

static value_list swapped(struct front *front, LLVMValueRef function, long position)
{
    value_list parameters = helper_parameters(front, function);
    LLVMValueRef first = parameters.at[0];
    parameters.at[0] = parameters.at[position];
    parameters.at[position] = first;
    return parameters;
}

/* A function that takes what `callee` does, but with two of the parameters in each other's place.
 */
static LLVMValueRef swapper(struct front *front, LLVMValueRef callee, long position)
{
    LLVMValueRef helper =
        helper_begin(front, callee, arena_printf(front->arena, "%s.swapped", llvm_name(callee)),
                     result_type(callee), helper_types(front, swapped(front, callee, position)));
    LLVMValueRef call = build_abi_call(front, callee, swapped(front, helper, position));
    build_return(front, llvm_is_void(result_type(callee)) ? NULL : call);
    return helper;
}

/* A model's block comes first, so any other order goes through two helpers. */
static void model_release(struct front *front, LLVMValueRef release, long block)
{
    if (model_find(release) || mark_of(release, MARK_INSTEAD))
        return;
    if (!takes(release, block, llvm_is_pointer) ||
        LLVMCountParams(release) > MOST_RELEASE_ARGUMENTS) {
        reject(front, release, "a release",
               "it must take the block, and no more than two other arguments");
        return;
    }
    LLVMValueRef modelled = block ? swapper(front, release, block) : release;
    model_declare(modelled, (struct model){"", ".", '.', MODEL_FREE});
    if (block)
        mark_set(release, MARK_INSTEAD, llvm_name(swapper(front, modelled, block)));
}

/* `size` has an n for each factor of the size. */
static void model_allocator(struct front *front, LLVMValueRef function, const char *size,
                            char result)
{
    bool fits = llvm_is_pointer(result_type(function));
    for (long i = 0; size[i]; i++)
        fits &= size[i] != 'n' || takes(function, i, llvm_is_integer);
    if (fits)
        model_declare(function, (struct model){"", size, result, MODEL_ALLOCATE});
    else
        reject(front, function, "an allocator", "it must take a size and return a pointer");
}

static long position_of_block(const char *arguments)
{
    long position = 0;
    for (char *end; strtol(arguments, &end, 10) != BLOCK; position++) {
        if (*end != ',')
            return BLOCK;
        arguments = end + 1;
    }
    return position;
}

static void apply_allocator(struct front *front, LLVMValueRef function)
{
    unsigned long position = strtoul(mark_of(function, MARK_ALLOCATOR), NULL, 10);
    position = MIN(position, LLVMCountParams(function));
    char *size = memset(arena_alloc(front->arena, position + 3), '.', position + 2);
    size[position] = 'n';
    model_allocator(front, function, size, '.');
    LLVMValueRef release = registered_function(function, RULE_RELEASE);
    const char *arguments = mark_of(function, RELEASE_ARGUMENTS);
    if (release)
        model_release(front, release, arguments ? position_of_block(arguments) : 0);
}

static void apply_like(struct front *front, LLVMValueRef function)
{
    const char *name = mark_of(function, MARK_LIKE);
    if (strcmp(name, "malloc") == 0)
        model_allocator(front, function, "n.", '.');
    else if (strcmp(name, "calloc") == 0)
        model_allocator(front, function, "nn.", 'z');
    else if (strcmp(name, "free") == 0)
        model_release(front, function, 0);
    else if (!like_adapt(front, function, name))
        reject(front, function, arena_printf(front->arena, "'%s'", name),
               "no function of libm with that name and its signature has a derivative");
}

static void apply(struct front *front, LLVMValueRef function)
{
    if (llvm_global_metadata(function, MARK_INACTIVE))
        mark_set(function, MARK_INACTIVE, "");
    if (registered_with_rule(function))
        rules_adapt(front, function);
    if (mark_of(function, MARK_ALLOCATOR))
        apply_allocator(front, function);
    else if (mark_of(function, MARK_LIKE))
        apply_like(front, function);
}

void registrations_apply(struct front *front)
{
    EACH_FUNCTION(function, front->module)
        if (!mark_of(function, MARK_HELPER))
            apply(front, function);
    hints_apply(front);
}

bool registrations_have_rules(LLVMModuleRef module)
{
    EACH_FUNCTION(function, module)
        if (mark_of(function, MARK_TANGENT) || mark_of(function, MARK_AUGMENT))
            return true;
    return false;
}

void registrations_finish(struct front *front)
{
    static const char *const marks[] = {MARK_MODEL,   MARK_INSTEAD, MARK_TANGENT,
                                        MARK_AUGMENT, MARK_REVERSE, MARK_SPLIT,
                                        MARK_FIXED,   MARK_PINNED,  MARK_HELPER};
    hints_erase(front);
    /* A helper calls only those that were made before it. */
    LLVM_EACH(LLVMValueRef, function, LLVMGetLastFunction(front->module), LLVMGetPreviousFunction) {
        if (mark_of(function, MARK_HELPER) && !LLVMGetFirstUse(function)) {
            LLVMDeleteFunction(function);
            continue;
        }
        for (size_t i = 0; i < COUNT(marks); i++)
            mark_remove(function, marks[i]);
        for (unsigned i = 0; i < LLVMCountParams(function); i++) {
            LLVMRemoveStringAttributeAtIndex(function, i + 1, MARK_TRUSTED, strlen(MARK_TRUSTED));
            LLVMRemoveStringAttributeAtIndex(function, i + 1, MARK_ONLY_READ,
                                             strlen(MARK_ONLY_READ));
        }
    }
}
