/* Short spellings of LLVM-C idioms that every stage uses. */
#ifndef ADCC_SUPPORT_LLVM_H
#define ADCC_SUPPORT_LLVM_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>

/* These loops fetch the next element first, so the body may erase the current one. */
#define LLVM_EACH(type, x, first, next)                                                            \
    for (type x = (first), x##_next; x && (x##_next = next(x), 1); x = x##_next)
#define EACH_FUNCTION(f, module)                                                                   \
    LLVM_EACH(LLVMValueRef, f, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define EACH_GLOBAL(g, module)                                                                     \
    LLVM_EACH(LLVMValueRef, g, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define EACH_BLOCK(b, function)                                                                    \
    LLVM_EACH(LLVMBasicBlockRef, b, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define EACH_INSTRUCTION(i, block)                                                                 \
    LLVM_EACH(LLVMValueRef, i, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define EACH_USE(u, value) LLVM_EACH(LLVMUseRef, u, LLVMGetFirstUse(value), LLVMGetNextUse)

const char *llvm_name(LLVMValueRef value);
bool llvm_is_call(LLVMValueRef value);
/* The function that a call or invoke names, through aliases; NULL if it is indirect. */
LLVMValueRef llvm_callee(LLVMValueRef call);
bool llvm_is_lifetime_marker(LLVMValueRef value);
/* The global that a constant is an address in, or NULL. */
LLVMValueRef llvm_base_global(LLVMValueRef constant);
/* What the constant indices of a getelementptr add to its address. */
int64_t llvm_constant_offset(LLVMTargetDataRef layout, LLVMValueRef gep);
LLVMValueRef llvm_function_of(LLVMValueRef instruction);
/* The function, variable or alias of that name, or NULL. */
LLVMValueRef llvm_named(LLVMModuleRef module, const char *name);
/* Declares the function unless the module has it. */
LLVMValueRef llvm_declare(LLVMModuleRef module, const char *name, LLVMTypeRef type);
/* Moves every block of `from` to the end of `to`; parameters are the caller's to replace. */
void llvm_move_body(LLVMValueRef from, LLVMValueRef to);

/* Enum attributes by name. `holder` is a function or a call; a call falls back on its callee.
 * `index` is LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex or 1 + a parameter's. */
LLVMAttributeRef llvm_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);
void llvm_add_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);
void llvm_add_number(LLVMValueRef holder, LLVMAttributeIndex index, const char *name,
                     uint64_t number);
void llvm_remove_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);
/* Gives `to` the processor, features and code generation settings of `from`. */
void llvm_copy_target(LLVMValueRef from, LLVMValueRef to);
/* Whether the function is compiled for a feature such as "+avx2". */
bool llvm_target_has(LLVMValueRef function, const char *feature);
/* The size of its processor's vector registers. */
unsigned llvm_vector_bytes(LLVMValueRef function);
/* The named metadata on an instruction, as a value; NULL if there is none. */
LLVMValueRef llvm_metadata(LLVMValueRef instruction, const char *name);
LLVMValueRef llvm_global_metadata(LLVMValueRef global, const char *name);
unsigned llvm_metadata_kind(LLVMValueRef owner, const char *name);

/* The element type of a vector, else the type itself. */
LLVMTypeRef llvm_scalar_type(LLVMTypeRef type);
/* The length of a vector, else 1. */
unsigned llvm_lanes(LLVMTypeRef type);
/* `scalar`, in as many lanes as `shape` has. */
LLVMTypeRef llvm_shaped_like(LLVMTypeRef shape, LLVMTypeRef scalar);
/* These three hold for vectors of such elements too. */
bool llvm_is_float(LLVMTypeRef type);
bool llvm_is_pointer(LLVMTypeRef type);
bool llvm_is_integer(LLVMTypeRef type);
bool llvm_is_void(LLVMTypeRef type);
/* What a landing pad gives: the exception and its selector. */
LLVMTypeRef llvm_exception_type(LLVMContextRef context);
/* Structs and arrays. */
bool llvm_is_aggregate(LLVMTypeRef type);
unsigned llvm_member_count(LLVMTypeRef aggregate);
LLVMTypeRef llvm_member_type(LLVMTypeRef aggregate, unsigned index);

/* Runs a pipeline of LLVM's passes on a whole module. A bad pipeline is our own bug. */
void llvm_run_passes(LLVMModuleRef module, const char *pipeline);
void llvm_run_function_passes(LLVMValueRef function, const char *pipeline);

#endif
