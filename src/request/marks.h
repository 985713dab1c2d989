/* What the front tells the compiler about functions, as string attributes. Those that start with
 * `enzyme_` may also come with the input; the others do not reach the output. */
#ifndef ADCC_REQUEST_MARKS_H
#define ADCC_REQUEST_MARKS_H

#include "request/request.h"
#include "support/arena.h"

#include <llvm-c/Core.h>

#define MARK_INACTIVE "enzyme_inactive"   /* no derivative passes in or out; metadata on a global */
#define MARK_LIKE "enzyme_math"           /* the function of libm whose derivative it has */
#define MARK_ALLOCATOR "enzyme_allocator" /* the position of the size */

#define MARK_MODEL "adcc-model"     /* see model_declare() */
#define MARK_INSTEAD "adcc-instead" /* the function that derivatives call in its place */
#define MARK_HINT "adcc-hint"       /* what its first argument points to: see enum hint */
#define MARK_ITER "adcc-iter"       /* its first argument grows by its second in a derivative */
#define MARK_STANDS_FOR "adcc-stands-for" /* the function that the output calls in its place */
#define MARK_FIXED "adcc-fixed-point"     /* how many regions it has; see fixed/operands.h */
#define MARK_PINNED "adcc-pinned"         /* it is not to be inlined */
#define MARK_HELPER "adcc-helper"         /* the front made it, and deletes it unless it is used */

/* A function with a custom rule names adapters, which take and give scalars and vectors only. TWINS
 * are tangents, shadow pointers and repeated integers; the reverse ones have none for floats.
 *
 *   tangent(ARGUMENTS, TWINS)              -> { RESULTS, TWINS }
 *   augment(ARGUMENTS, TWINS)              -> { RESULTS, TWINS, TAPE }
 *   reverse(ARGUMENTS, TWINS, TAPE, SEEDS) -> { the adjoint of each float argument }
 *   split(ARGUMENTS, TWINS, TAPE, the tangent of each float) -> { those of the results } */
#define MARK_TANGENT "adcc-tangent"
#define MARK_AUGMENT "adcc-augment"
#define MARK_REVERSE "adcc-reverse"
#define MARK_SPLIT "adcc-split"
/* On a pointer that an adapter takes: the rule may use it, without asking whether it is its twin.
 */
#define MARK_TRUSTED "adcc-trusted"
/* On a pointer parameter of a function with a rule: its body only reads through it. */
#define MARK_ONLY_READ "adcc-only-read"
#define MARK_RULED "adcc-ruled" /* in the scratch module: it has a rule for the mode at hand */

enum hint { HINT_FLOAT = 'f', HINT_DOUBLE = 'd', HINT_INTEGER = 'i', HINT_POINTER = 'p' };

/* `holder` is a function or a call, and `index` as for llvm_attribute(). NULL if there is none. */
const char *mark_at(LLVMValueRef holder, LLVMAttributeIndex index, const char *key);
void mark_set_at(LLVMValueRef function, LLVMAttributeIndex index, const char *key,
                 const char *value);
const char *mark_of(LLVMValueRef holder, const char *key);
void mark_set(LLVMValueRef function, const char *key, const char *value);
void mark_remove(LLVMValueRef function, const char *key);
/* The function of the same module that a mark names, or NULL. */
LLVMValueRef mark_target(LLVMValueRef function, const char *key);
/* Whether a registration replaces what adcc knows of the function by its name. */
bool mark_overrides(LLVMValueRef function);
/* Whether calls of the function ask for derivatives. */
bool mark_is_request(LLVMValueRef function);
/* The mark of the rule that serves the request. */
const char *mark_of_rule(const struct request *request);
/* A new declaration through which derivatives call the function itself, whatever it is marked with.
 */
LLVMValueRef mark_stand_in(struct arena *arena, LLVMValueRef function, LLVMTypeRef type);

#endif
