/* Julia's calls, in the forms that the analyses can follow. */
#include "prepare/objects.h"

#include "spaces/spaces.h"

#include <string.h>

/* Values of the memory attribute, and the layout of a Memory. */
enum { TOUCHES_NOTHING = 0, TOUCHES_HIDDEN_STATE = 0xc };
enum { LENGTH_FIELD = 0, DATA_FIELD = 8, INLINE_DATA = 16 };

static LLVMContextRef context_of(const struct object_pass *pass)
{
    return LLVMGetModuleContext(pass->module);
}

static LLVMTypeRef pointer_in(const struct object_pass *pass, unsigned space)
{
    return LLVMPointerTypeInContext(context_of(pass), space);
}

static LLVMValueRef size(const struct object_pass *pass, uint64_t number)
{
    return LLVMConstInt(LLVMInt64TypeInContext(context_of(pass)), number, false);
}

static LLVMValueRef call_stand_in(struct object_pass *pass, const char *name, LLVMTypeRef result,
                                  LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef types[count];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef function = llvm_declare(pass->module, name, type);
    bool pure = julia_function(function) == JULIA_LOADED;
    llvm_add_number(function, LLVMAttributeFunctionIndex, "memory",
                    pure ? TOUCHES_NOTHING : TOUCHES_HIDDEN_STATE);
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "willreturn");
    /* Two calls that became one would share a root, or part a Memory from its data. */
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, pure ? "speculatable" : "nomerge");
    if (julia_allocates(julia_function(function)))
        llvm_add_attribute(function, LLVMAttributeReturnIndex, "noalias");
    return LLVMBuildCall2(pass->builder, type, function, arguments, count, "");
}

void objects_hold(struct object_pass *pass, LLVMValueRef object)
{
    LLVMTypeRef type = LLVMTypeOf(object);
    if (LLVMIsAConstant(object))
        return;
    if (julia_is_managed(type))
        object = objects_origin(pass, object).base;
    if (space_of(LLVMTypeOf(object)) == SPACE_TRACKED)
        call_stand_in(pass, "adcc.gc.hold", LLVMVoidTypeInContext(context_of(pass)), &object, 1);
    for (unsigned i = 0; llvm_is_aggregate(type) && i < llvm_member_count(type); i++)
        if (julia_holds_reference(llvm_member_type(type, i)))
            objects_hold(pass, LLVMBuildExtractValue(pass->builder, object, i, ""));
}

static void replace(LLVMValueRef old, LLVMValueRef new)
{
    if (LLVMGetFirstUse(old))
        LLVMReplaceAllUsesWith(old, new);
    LLVMInstructionEraseFromParent(old);
}

static void rewrite_loaded(struct object_pass *pass, LLVMValueRef call)
{
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 1), LLVMGetOperand(call, 0)};
    replace(call, call_stand_in(pass, "adcc.gc.loaded", LLVMTypeOf(call), arguments, 2));
}

/* The objects stay alive beyond the end of the region, which does no harm. */
static void rewrite_preserve(struct object_pass *pass, LLVMValueRef begin)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(begin); i++)
        objects_hold(pass, LLVMGetOperand(begin, i));
    while (LLVMGetFirstUse(begin))
        LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(begin)));
    LLVMInstructionEraseFromParent(begin);
}

/* The bundle stays on the call, which loses it when it is emitted again. */
static void hold_bundled_roots(struct object_pass *pass, LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumOperandBundles(call); i++) {
        LLVMOperandBundleRef bundle = LLVMGetOperandBundleAtIndex(call, i);
        size_t length;
        const char *tag = LLVMGetOperandBundleTag(bundle, &length);
        bool roots = length == strlen("jl_roots") && memcmp(tag, "jl_roots", length) == 0;
        for (unsigned j = 0; roots && j < LLVMGetNumOperandBundleArgs(bundle); j++)
            objects_hold(pass, LLVMGetOperandBundleArgAtIndex(bundle, j));
        LLVMDisposeOperandBundle(bundle);
    }
}

/* The store that sets a field of the new object, which Julia puts in the same block. */
static LLVMValueRef initial_store(struct object_pass *pass, LLVMValueRef object, int64_t offset)
{
    enum { REACH = 32 };
    LLVMValueRef next = LLVMGetNextInstruction(object);
    for (int i = 0; next && i < REACH; i++, next = LLVMGetNextInstruction(next)) {
        if (!LLVMIsAStoreInst(next))
            continue;
        struct origin to = objects_origin(pass, LLVMGetOperand(next, 1));
        if (to.base == object && to.exact && to.offset == offset)
            return next;
    }
    return NULL;
}

static LLVMValueRef initial_length(struct object_pass *pass, LLVMValueRef memory)
{
    LLVMValueRef store = initial_store(pass, memory, LENGTH_FIELD);
    LLVMValueRef length = store ? LLVMGetOperand(store, 0) : size(pass, 0);
    for (LLVMValueRef later = memory; store && later != store;
         later = LLVMGetNextInstruction(later))
        if (later == length)
            return size(pass, 0);
    return LLVMTypeOf(length) == LLVMTypeOf(size(pass, 0)) ? length : size(pass, 0);
}

/* The header and the elements become two blocks, and a store that all can see joins them. Returns
 * the elements. */
static LLVMValueRef rewrite_memory(struct object_pass *pass, LLVMValueRef call, const char *name,
                                   LLVMValueRef bytes)
{
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), bytes, LLVMGetOperand(call, 2),
                                initial_length(pass, call)};
    LLVMValueRef memory = call_stand_in(pass, name, LLVMTypeOf(call), arguments, COUNT(arguments));
    LLVMValueRef data = call_stand_in(pass, "adcc.gc.data", pointer_in(pass, 0),
                                      (LLVMValueRef[]){bytes, memory}, 2);
    LLVMValueRef offset = size(pass, DATA_FIELD);
    LLVMValueRef fields =
        LLVMBuildAddrSpaceCast(pass->builder, memory, pointer_in(pass, SPACE_DERIVED), "");
    LLVMBuildStore(pass->builder, data,
                   LLVMBuildInBoundsGEP2(pass->builder, LLVMInt8TypeInContext(context_of(pass)),
                                         fields, &offset, 1, ""));
    replace(call, memory);
    return data;
}

static bool sets_memory_pointer(LLVMValueRef store)
{
    static const char name[] = "jtbaa_memoryptr";
    LLVMValueRef tag = llvm_metadata(store, "tbaa");
    unsigned length = 0;
    const char *type =
        tag ? LLVMGetMDString(LLVMGetOperand(LLVMGetOperand(tag, 1), 0), &length) : NULL;
    return length == strlen(name) && memcmp(type, name, length) == 0;
}

/* Julia makes a Memory of a small, constant size as a plain object that points into itself. */
static void rewrite_object(struct object_pass *pass, LLVMValueRef call)
{
    LLVMValueRef store = initial_store(pass, call, DATA_FIELD), bytes = LLVMGetOperand(call, 1);
    if (!store || !sets_memory_pointer(store) || !LLVMIsAConstantInt(bytes))
        return;
    LLVMValueRef elements = LLVMGetOperand(store, 0);
    struct origin origin = objects_origin(pass, elements);
    if (origin.base != call || !origin.exact || origin.offset != INLINE_DATA)
        return;
    bytes = size(pass, LLVMConstIntGetZExtValue(bytes) - INLINE_DATA);
    LLVMInstructionEraseFromParent(store);
    replace(elements, rewrite_memory(pass, call, "adcc.gc.inline_memory", bytes));
}

static void rewrite_call(struct object_pass *pass, LLVMValueRef call)
{
    const char *name = llvm_callee(call) ? llvm_name(llvm_callee(call)) : "";
    LLVMPositionBuilderBefore(pass->builder, call);
    hold_bundled_roots(pass, call);
    if (strcmp(name, "julia.gc_loaded") == 0) {
        rewrite_loaded(pass, call);
    } else if (strcmp(name, "llvm.julia.gc_preserve_begin") == 0) {
        rewrite_preserve(pass, call);
    } else if (strcmp(name, "jl_alloc_genericmemory_unchecked") == 0) {
        rewrite_memory(pass, call, "adcc.gc.memory", LLVMGetOperand(call, 1));
    } else if (julia_instruction(call) == JULIA_OBJECT) {
        /* LLVM would make the contents undef, and then a comparison with them too. */
        llvm_remove_attribute(call, LLVMAttributeFunctionIndex, "allockind");
        llvm_remove_attribute(llvm_callee(call), LLVMAttributeFunctionIndex, "allockind");
        rewrite_object(pass, call);
    }
}

/* Julia's own barrier reads the owner of the elements from the Memory's header, which would lead
 * from a shadow to the primal. This one names the Memory itself. */
static void add_element_barrier(struct object_pass *pass, LLVMValueRef store)
{
    LLVMValueRef address = LLVMGetOperand(store, 1), child = LLVMGetOperand(store, 0);
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    if (julia_instruction(address) != JULIA_LOADED || LLVMIsAConstant(child) ||
        space_of(LLVMTypeOf(child)) != SPACE_TRACKED)
        return;
    LLVMValueRef barrier = julia_barrier(pass->module);
    LLVMPositionBuilderBefore(pass->builder, LLVMGetNextInstruction(store));
    LLVMBuildCall2(pass->builder, LLVMGlobalGetValueType(barrier), barrier,
                   (LLVMValueRef[]){LLVMGetOperand(address, 1), child}, 2, "");
}

void rewrite_collector_calls(struct arena *arena, LLVMModuleRef module)
{
    if (spaces_platform(module) != PLATFORM_JULIA)
        return;
    struct object_pass pass = {.arena = arena,
                               .module = module,
                               .builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module))};
    VEC(LLVMValueRef) calls = {0};
    EACH_FUNCTION(function, module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(call, block)
                if (LLVMIsACallInst(call) &&
                    strcmp(llvm_name(LLVMGetCalledValue(call)), "llvm.julia.gc_preserve_end") != 0)
                    PUSH(arena, calls, call);
    EACH(i, calls)
        rewrite_call(&pass, calls.at[i]);
    EACH_FUNCTION(function, module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(store, block)
                if (LLVMIsAStoreInst(store))
                    add_element_barrier(&pass, store);
    LLVMDisposeBuilder(pass.builder);
}
