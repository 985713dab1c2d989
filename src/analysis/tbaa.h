/* What C and C++ front ends say of an access in their type-based alias metadata. */
#ifndef ADCC_ANALYSIS_TBAA_H
#define ADCC_ANALYSIS_TBAA_H

#include "analysis/objects.h"

/* The KIND_ of a load or store, or 0. Integers count only as members of a struct, since programs
 * do read floats through pointers to plain integers. */
unsigned tbaa_kind(const struct op *access);
/* The same for an instruction, with every integer counted. */
unsigned tbaa_declared_kind(LLVMValueRef instruction);
/* Tags the access as one of its scalar type alone. */
void tbaa_forget_struct(LLVMValueRef access);

/* A name for the access's scalar type; accesses with different names cannot overlap. NULL if it
 * may overlap anything. */
const void *tbaa_type(const struct op *access);

/* Marks the kinds that the metadata of a copy gives to its first `bytes` bytes. */
void tbaa_mark_copy(struct objects *all, const struct op *copy, struct place place, uint64_t bytes);

#endif
