/* Address spaces carry rules, which bind all that adcc creates: shadows, caches and tapes. These
 * are the points where the pipeline asks for them. adcc-julia(7) and adcc-gpu(7) have the rules
 * themselves. */
#ifndef ADCC_SPACES_SPACES_H
#define ADCC_SPACES_SPACES_H

#include "ir/ir.h"

struct job;
struct scratch;

enum platform { PLATFORM_HOST, PLATFORM_JULIA, PLATFORM_NVPTX, PLATFORM_AMDGPU };

/* A program has this if it is device code or uses Julia's address spaces. */
struct spaces {
    enum platform platform;
    const char *objection; /* met by a step that cannot refuse */

    /* Of roots.c. */
    struct map rooted, addresses;
    struct callers *callers; /* by function */
    bool has_roots;
};

enum platform spaces_platform(LLVMModuleRef module);
/* The address space of a pointer or a vector of them; 0 for any other type. */
unsigned space_of(LLVMTypeRef type);
bool spaces_use_tape(const struct program *p);

/* These two return why the program cannot be differentiated under the rules, or NULL. The first
 * follows type analysis, and the second comes last before emission. */
const char *spaces_admit(const struct job *job);
const char *spaces_lower(struct job *job);
/* These two bring the emitted functions into the form that the platform's own compiler expects.
 * The first gives bodies to what stood in for other functions; the second follows the clean-up. */
void spaces_resolve(struct scratch *scratch);
void spaces_finish(struct scratch *scratch);

/* Shared by the files of this folder. */
void julia_resolve(struct scratch *scratch);
void julia_finish(struct scratch *scratch, LLVMValueRef function);

#endif
