/* LLVM's JIT, fed with copies of the front's module, which stays fit for differentiation. */
#ifndef ADCC_CHECK_JIT_H
#define ADCC_CHECK_JIT_H

#include "request/export.h"

struct jit;

typedef void procedure(void);

/* Adds hooks to `copy`, whose functions have the names of the front's own. */
typedef void jit_editor(void *context, struct front *copy);

/* NULL after an error. */
struct jit *jit_create(struct front *front, string_list libraries, jit_editor *edit, void *context);
/* Compiles whatever the roots need that is not loaded yet, with the hooks of instrument.h. Gives
 * the function that must run before that code does, or NULL after an error. */
procedure *jit_load(struct jit *jit, value_list roots);
/* The address of a root. */
procedure *jit_address(struct jit *jit, LLVMValueRef root);
void jit_dispose(struct jit *jit);

#endif
