#include "request/marks.h"

#include "request/vocabulary.h"
#include "support/llvm.h"

#include <string.h>

const char *mark_at(LLVMValueRef holder, LLVMAttributeIndex index, const char *key)
{
    unsigned length = (unsigned)strlen(key);
    LLVMAttributeRef found = LLVMIsAFunction(holder)
                                 ? LLVMGetStringAttributeAtIndex(holder, index, key, length)
                                 : LLVMGetCallSiteStringAttribute(holder, index, key, length);
    const char *value = found ? LLVMGetStringAttributeValue(found, &length) : NULL;
    return found && !length ? "" : value;
}

void mark_set_at(LLVMValueRef function, LLVMAttributeIndex index, const char *key,
                 const char *value)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMAddAttributeAtIndex(function, index,
                            LLVMCreateStringAttribute(context, key, (unsigned)strlen(key), value,
                                                      (unsigned)strlen(value)));
}

const char *mark_of(LLVMValueRef holder, const char *key)
{
    return mark_at(holder, LLVMAttributeFunctionIndex, key);
}

void mark_set(LLVMValueRef function, const char *key, const char *value)
{
    mark_set_at(function, LLVMAttributeFunctionIndex, key, value);
}

void mark_remove(LLVMValueRef function, const char *key)
{
    LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key,
                                     (unsigned)strlen(key));
}

LLVMValueRef mark_target(LLVMValueRef function, const char *key)
{
    const char *name = mark_of(function, key);
    return name ? LLVMGetNamedFunction(LLVMGetGlobalParent(function), name) : NULL;
}

bool mark_overrides(LLVMValueRef function)
{
    return mark_of(function, MARK_INACTIVE) || mark_of(function, MARK_RULED);
}

bool mark_is_request(LLVMValueRef function)
{
    return entry_of(function);
}

const char *mark_of_rule(const struct request *request)
{
    return request->replays                ? MARK_SPLIT
           : request->mode == MODE_TANGENT ? MARK_TANGENT
                                           : MARK_REVERSE;
}

LLVMValueRef mark_stand_in(struct arena *arena, LLVMValueRef function, LLVMTypeRef type)
{
    LLVMValueRef stand_in = LLVMAddFunction(
        LLVMGetGlobalParent(function), arena_printf(arena, "%s.itself", llvm_name(function)), type);
    LLVMSetFunctionCallConv(stand_in, LLVMGetFunctionCallConv(function));
    mark_set(stand_in, MARK_STANDS_FOR, llvm_name(function));
    return stand_in;
}
