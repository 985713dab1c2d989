#include "support/llvm.h"

#include "support/arena.h"

#include <assert.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

const char *llvm_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool llvm_is_call(LLVMValueRef value)
{
    return LLVMIsACallInst(value) || LLVMIsAInvokeInst(value);
}

LLVMValueRef llvm_callee(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    while (LLVMIsAGlobalAlias(callee))
        callee = LLVMAliasGetAliasee(callee);
    return LLVMIsAFunction(callee);
}

bool llvm_is_lifetime_marker(LLVMValueRef value)
{
    LLVMValueRef callee = llvm_is_call(value) ? llvm_callee(value) : NULL;
    return callee && !strncmp(llvm_name(callee), "llvm.lifetime.", strlen("llvm.lifetime."));
}

LLVMValueRef llvm_base_global(LLVMValueRef constant)
{
    while (LLVMIsAGlobalAlias(constant) ||
           (LLVMIsAConstantExpr(constant) && LLVMGetConstOpcode(constant) != LLVMSub))
        constant = LLVMGetOperand(constant, 0);
    return LLVMIsAGlobalValue(constant);
}

int64_t llvm_constant_offset(LLVMTargetDataRef layout, LLVMValueRef gep)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    uint64_t offset = 0;
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef operand = LLVMGetOperand(gep, (unsigned)i);
        int64_t index = LLVMIsAConstantInt(operand) ? LLVMConstIntGetSExtValue(operand) : 0;
        bool member = i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind;
        offset += member ? LLVMOffsetOfElement(layout, type, (unsigned)index) : 0;
        type = i > 1 ? llvm_member_type(type, (unsigned)index) : type;
        offset += member ? 0 : (uint64_t)index * LLVMABISizeOfType(layout, type);
    }
    return (int64_t)offset;
}

LLVMValueRef llvm_function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMValueRef llvm_named(LLVMModuleRef module, const char *name)
{
    LLVMValueRef found = LLVMGetNamedFunction(module, name);
    found = found ? found : LLVMGetNamedGlobal(module, name);
    found = found ? found : LLVMGetNamedGlobalAlias(module, name, strlen(name));
    return found ? found : LLVMGetNamedGlobalIFunc(module, name, strlen(name));
}

LLVMValueRef llvm_declare(LLVMModuleRef module, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    return function ? function : LLVMAddFunction(module, name, type);
}

void llvm_move_body(LLVMValueRef from, LLVMValueRef to)
{
    EACH_BLOCK(block, from) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
}

static unsigned attribute_kind(const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    assert(kind);
    return kind;
}

static LLVMContextRef context_of(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

LLVMAttributeRef llvm_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name)
{
    unsigned kind = attribute_kind(name);
    if (LLVMIsAFunction(holder))
        return LLVMGetEnumAttributeAtIndex(holder, index, kind);
    LLVMAttributeRef own = LLVMGetCallSiteEnumAttribute(holder, index, kind);
    LLVMValueRef callee = llvm_callee(holder);
    return own || !callee ? own : LLVMGetEnumAttributeAtIndex(callee, index, kind);
}

void llvm_add_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name)
{
    llvm_add_number(holder, index, name, 0);
}

void llvm_add_number(LLVMValueRef holder, LLVMAttributeIndex index, const char *name,
                     uint64_t number)
{
    LLVMAttributeRef added =
        LLVMCreateEnumAttribute(context_of(holder), attribute_kind(name), number);
    if (LLVMIsAFunction(holder))
        LLVMAddAttributeAtIndex(holder, index, added);
    else
        LLVMAddCallSiteAttribute(holder, index, added);
}

void llvm_remove_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name)
{
    if (LLVMIsAFunction(holder))
        LLVMRemoveEnumAttributeAtIndex(holder, index, attribute_kind(name));
    else
        LLVMRemoveCallSiteEnumAttribute(holder, index, attribute_kind(name));
}

void llvm_copy_target(LLVMValueRef from, LLVMValueRef to)
{
    static const char *const keys[] = {
        "target-cpu",          "target-features",        "tune-cpu",    "frame-pointer",
        "prefer-vector-width", "min-legal-vector-width", "probe-stack", "denormal-fp-math",
    };
    for (size_t i = 0; i < COUNT(keys); i++) {
        LLVMAttributeRef setting = LLVMGetStringAttributeAtIndex(
            from, LLVMAttributeFunctionIndex, keys[i], (unsigned)strlen(keys[i]));
        if (setting)
            LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, setting);
    }
    LLVMAttributeRef tables = llvm_attribute(from, LLVMAttributeFunctionIndex, "uwtable");
    if (tables)
        LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, tables);
}

bool llvm_target_has(LLVMValueRef function, const char *feature)
{
    static const char key[] = "target-features";
    unsigned length = 0;
    LLVMAttributeRef features =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, sizeof key - 1);
    const char *text = features ? LLVMGetStringAttributeValue(features, &length) : "";
    return memmem(text, length, feature, strlen(feature));
}

unsigned llvm_vector_bytes(LLVMValueRef function)
{
    return llvm_target_has(function, "+avx512f") ? 64 : llvm_target_has(function, "+avx") ? 32 : 16;
}

unsigned llvm_metadata_kind(LLVMValueRef owner, const char *name)
{
    return LLVMGetMDKindIDInContext(context_of(owner), name, (unsigned)strlen(name));
}

LLVMValueRef llvm_metadata(LLVMValueRef instruction, const char *name)
{
    return LLVMGetMetadata(instruction, llvm_metadata_kind(instruction, name));
}

LLVMValueRef llvm_global_metadata(LLVMValueRef global, const char *name)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMValueRef found = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == llvm_metadata_kind(global, name))
            found = LLVMMetadataAsValue(context_of(global),
                                        LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

LLVMTypeRef llvm_scalar_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

unsigned llvm_lanes(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

LLVMTypeRef llvm_shaped_like(LLVMTypeRef shape, LLVMTypeRef scalar)
{
    return llvm_scalar_type(shape) == shape ? scalar : LLVMVectorType(scalar, llvm_lanes(shape));
}

bool llvm_is_float(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(llvm_scalar_type(type))) {
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMX86_FP80TypeKind:
    case LLVMFP128TypeKind:
    case LLVMPPC_FP128TypeKind:
        return true;
    default:
        return false;
    }
}

bool llvm_is_pointer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(llvm_scalar_type(type)) == LLVMPointerTypeKind;
}

bool llvm_is_integer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(llvm_scalar_type(type)) == LLVMIntegerTypeKind;
}

bool llvm_is_void(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVoidTypeKind;
}

LLVMTypeRef llvm_exception_type(LLVMContextRef context)
{
    LLVMTypeRef members[] = {LLVMPointerTypeInContext(context, 0), LLVMInt32TypeInContext(context)};
    return LLVMStructTypeInContext(context, members, 2, false);
}

bool llvm_is_aggregate(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind;
}

unsigned llvm_member_count(LLVMTypeRef aggregate)
{
    return LLVMGetTypeKind(aggregate) == LLVMStructTypeKind
               ? LLVMCountStructElementTypes(aggregate)
               : (unsigned)LLVMGetArrayLength2(aggregate);
}

LLVMTypeRef llvm_member_type(LLVMTypeRef aggregate, unsigned index)
{
    return LLVMGetTypeKind(aggregate) == LLVMStructTypeKind
               ? LLVMStructGetTypeAtIndex(aggregate, index)
               : LLVMGetElementType(aggregate);
}

void llvm_run_passes(LLVMModuleRef module, const char *pipeline)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, pipeline, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    assert(!error);
}

void llvm_run_function_passes(LLVMValueRef function, const char *pipeline)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPassesOnFunction(function, pipeline, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    assert(!error);
}
