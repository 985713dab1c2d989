/* Keeps alive what the reverse sweep comes back to. The tape is memory that Julia's collector does
 * not see, so an object that only the tape leads to is given a root until the tape is closed. */
#ifndef ADCC_SPACES_ROOTS_H
#define ADCC_SPACES_ROOTS_H

#include "ir/build.h"
#include "reverse/plan.h"

/* Roots the objects that the reverse sweep may reach by a bare address. */
void roots_add(const struct plan *plan);
/* What to put in the value's slot on the tape: the value, or the bare address of a derived pointer.
 * Roots the objects that it may point into. */
struct value *roots_storable(struct program *p, struct value *value);
/* The type of that slot. */
LLVMTypeRef roots_slot_type(const struct program *p, LLVMTypeRef type);

/* The address of a managed pointer as a plain one, computed where the pointer is. */
struct value *roots_bare_address(struct program *p, struct value *pointer);
/* Opens the tape's roots if there are any, and closes the tape where the program throws. Returns
 * whether there are any. */
bool roots_finish(struct program *p);

#endif
