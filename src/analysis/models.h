/* What library functions with no body do to their arguments. A function that computes or moves
 * active data has a rule in linearize/rules.c or a body in library/ instead. */
#ifndef ADCC_ANALYSIS_MODELS_H
#define ADCC_ANALYSIS_MODELS_H

#include <llvm-c/Core.h>
#include <stdbool.h>

enum model_kind {
    MODEL_INACTIVE, /* no derivative passes through it */
    MODEL_ALLOCATE, /* returns a fresh block */
    MODEL_FREE,     /* releases the block that is its first argument */
};

/* `arguments` has a letter for each IR argument, an sret pointer included; the last letter stands
 * for all the rest.
 *
 *   .  a value, or a pointer whose object is only read: printed, compared, hashed or measured
 *   p  a pointer from which everything reachable is only read, and printed to the first argument
 *   t  text that is only read, and whose numbers the caller goes on to parse
 *   w  characters or integers are written through the pointer; never floats or pointers
 *   W  any bytes are written through it, floats too; the `n` arguments say how many, if any do
 *   e  one pointer into the first argument is written through it, like strtod's end
 *   s  a std::string that may be modified or constructed
 *   o  an object of the library's own that holds no active data, such as a stream or a mutex
 *   n  a factor of a size in bytes
 *   a  an alignment in bytes
 *
 * `result` is a digit for a pointer into that argument, `z` for an allocation that comes zeroed,
 * and `.` for a number, nothing, or memory of the library's own. */
struct model {
    const char *name; /* names and fnmatch patterns, separated by spaces */
    const char *arguments;
    char result;
    enum model_kind kind;
};

/* NULL if nothing is known of the function. An allocator is known even if it has a body. */
const struct model *model_find(LLVMValueRef function);
/* Gives the function a model of its own, in this module and its copies. The name is ignored. */
void model_declare(LLVMValueRef function, struct model model);
const struct model *model_declared(LLVMValueRef function);
char model_argument(const struct model *model, unsigned index);
bool model_writes(const struct model *model, unsigned index);

#endif
