/* The vocabulary of Julia's unoptimised IR. Its collector is precise and generational, moves
 * nothing, and runs only inside calls of Julia's own. A late pass of Julia's finds the roots from
 * the address spaces of pointers. */
#ifndef ADCC_SPACES_JULIA_H
#define ADCC_SPACES_JULIA_H

#include "ir/ir.h"

enum {
    SPACE_TRACKED = 10,       /* the start of an object, which it keeps alive */
    SPACE_DERIVED = 11,       /* into an object, or cast from memory that is not collected */
    SPACE_CALLEE_ROOTED = 12, /* an argument that the callee keeps alive */
    SPACE_LOADED = 13,        /* into the elements of a Memory, which its owner keeps alive */
};

/* prepare() puts the functions named adcc.gc.* in the place of Julia's. They have no bodies until
 * the derivative is emitted, and then those of runtime/collector.c. */
enum julia_call {
    JULIA_NONE,
    JULIA_OBJECT,  /* (task, bytes, type): an object with undefined contents */
    JULIA_MEMORY,  /* (task, bytes, type, length): a Memory with its header set */
    JULIA_DATA,    /* (bytes, memory): the elements of the Memory just made */
    JULIA_LOADED,  /* (data, owner): `data` in SPACE_LOADED */
    JULIA_ADDRESS, /* (derived): its bare address, which keeps nothing alive */
    JULIA_BARRIER, /* (parent, children...): follows the store of a reference */
    JULIA_HOLD,    /* (object): keeps it alive until this call runs again or its function ends */
    JULIA_TYPEOF,
    JULIA_MIGHT_ALIAS,
};

/* `function` may be NULL. */
enum julia_call julia_function(LLVMValueRef function);
enum julia_call julia_instruction(LLVMValueRef value);
enum julia_call julia_op(const struct op *op);
bool julia_allocates(enum julia_call call);
/* Declares julia.write_barrier if need be. */
LLVMValueRef julia_barrier(LLVMModuleRef module);

/* Whether the type is a pointer in one of the four spaces. */
bool julia_is_managed(LLVMTypeRef type);
/* Whether the type, or any member of it, is a pointer in SPACE_TRACKED. */
bool julia_holds_reference(LLVMTypeRef type);
/* Whether the value points into an object in a way that must never be stored. */
bool julia_is_derived(const struct value *value);
/* The object that keeps the operation's result alive, if that is a Memory's data; else NULL. */
struct value *julia_owner(const struct op *op);

#endif
