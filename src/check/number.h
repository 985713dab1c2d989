/* Floating-point numbers in the running program's memory. */
#ifndef ADCC_CHECK_NUMBER_H
#define ADCC_CHECK_NUMBER_H

#include <llvm-c/Core.h>
#include <stdbool.h>

/* From the narrowest to the widest. */
enum number { NUMBER_NONE, NUMBER_FLOAT, NUMBER_DOUBLE, NUMBER_LONG_DOUBLE };

/* What a value of the type, or each lane of it, is to the machine that adcc runs on. */
enum number number_of(LLVMTypeRef type);
size_t number_size(enum number number);
long double number_load(enum number number, const void *address);
void number_store(enum number number, void *address, long double value);
/* Zero or normal. Pointers and small integers, seen as numbers, are neither. */
bool number_is_ordinary(enum number number, const void *address);

#endif
