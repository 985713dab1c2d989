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
 * `v` for an integer read from the first argument, and `.` for any other number, nothing, or memory
 * of the library's own. */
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

enum {
    CHANNEL_OUT = 1 << 0,
    CHANNEL_IN = 1 << 1,
    CHANNEL_OPENS = 1 << 2,
    CHANNEL_CREATES = 1 << 3
};

/* How a library function, with a model or not, moves numbers to or from a file or text. `roles`
 * has a letter for each of the first arguments. Input or output with no f or d is standard.
 *
 *   f  a FILE              d  a file descriptor       u  a Fortran unit
 *   U  a Fortran unit that is given a file
 *   n  the name of the first argument's file          N  the same as a std::string
 *   s  what the result, or else the first argument, becomes a stream over
 *   e  text that goes into the environment            E  the result is text from there
 *   b  bytes that go out as they are                  v  pointers to such bytes
 *   l  pointers to numbers that are printed           c  one character */
struct channel {
    const char *name;
    const char *roles;
    unsigned directions;
};

/* NULL if it has none. */
const struct channel *model_channel(LLVMValueRef function);
/* The descriptor behind one of C++'s standard streams; negative for any other global. */
int model_standard_stream(LLVMValueRef global);

#endif
