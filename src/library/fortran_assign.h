/* Intrinsic assignment. The value is complete before the variable changes, so they may overlap. */
#ifndef ADCC_LIBRARY_FORTRAN_ASSIGN_H
#define ADCC_LIBRARY_FORTRAN_ASSIGN_H

#include "fortran_types.h"

enum assignment {
    KEEPS_LENGTH = 1,  /* a character variable whose length is not deferred */
    TAKES_TYPE = 2,    /* a polymorphic variable */
    UNINITIALIZED = 4, /* the variable's components own nothing yet */
};

HELPER bool is_character(const struct descriptor *array)
{
    return array->type == TYPE_CHARACTER1 || array->type == TYPE_CHARACTER2 ||
           array->type == TYPE_CHARACTER4;
}

HELPER void copy_padded(char *to, size_t size, const struct descriptor *from, int64_t number)
{
    size_t width = from->type == TYPE_CHARACTER1 ? 1 : from->type == TYPE_CHARACTER2 ? 2 : 4;
    const char *text = element(from, number);
    for (size_t i = 0; i < size; i++)
        to[i] = i < from->element_size ? text[i] : i % width ? 0 : ' ';
}

/* Writes `count` adjacent values of the type of `like`, which own their components. */
HELPER void copy_values(char *to, int64_t count, const struct descriptor *like,
                        const struct descriptor *from)
{
    size_t size = like->element_size;
    for (int64_t i = 0; i < count; i++) {
        if (is_character(like) && is_character(from))
            copy_padded(to + i * size, size, from, i);
        else
            memcpy(to + i * size, element(from, i), size);
    }
    if (from->type == TYPE_DERIVED)
        deepen_elements(to, count, like);
}

HELPER bool takes_length(const struct descriptor *to, enum assignment how)
{
    return is_character(to) && !(how & KEEPS_LENGTH);
}

HELPER bool must_reallocate(const struct descriptor *to, const struct descriptor *from,
                            enum assignment how)
{
    bool differs = !to->base;
    for (int k = 0; k < from->rank; k++)
        differs |= extent(to, k) != extent(from, k);
    if (how & TAKES_TYPE)
        differs |= to->type != from->type || derived_type_of(to) != derived_type_of(from);
    if (takes_length(to, how))
        differs |= to->element_size != from->element_size;
    return differs && to->attribute == ATTRIBUTE_ALLOCATABLE;
}

HELPER void reallocate_and_assign(struct descriptor *to, const struct descriptor *from,
                                  enum assignment how)
{
    bool adopts = how & TAKES_TYPE || takes_length(to, how);
    int64_t count = from->rank ? element_count(from) : element_count(to);
    char *values;
    if (adopts)
        copy_values(values = allocate_bytes(count * from->element_size), count, from, from);
    else
        copy_values(values = allocate_bytes(count * to->element_size), count, to, from);
    if (to->base && !(how & UNINITIALIZED) && (how & TAKES_TYPE || from->type == TYPE_DERIVED))
        destroy(to);
    if (adopts)
        adopt_type(to, from);
    copy_bounds(to, from);
    lay_out(to);
    free(to->base);
    to->base = values;
}

HELPER void assign_in_place(const struct descriptor *to, const struct descriptor *from,
                            enum assignment how)
{
    int64_t count = element_count(to);
    size_t size = count * to->element_size;
    bool derived = to->type == TYPE_DERIVED && from->type == TYPE_DERIVED;
    if (from->rank && count != element_count(from))
        FLANG(ReportFatalUserError)("the two sides of an assignment differ in size", NULL, 0);
    if (!derived && to->rank == from->rank && to->element_size == from->element_size &&
        is_contiguous(to) && is_contiguous(from)) {
        memmove(to->base, from->base, size);
        return;
    }
    char *values = allocate_bytes(size);
    copy_values(values, count, to, from);
    if (derived && !(how & UNINITIALIZED))
        destroy(to);
    scatter(to, values);
    free(values);
}

HELPER void assign(struct descriptor *to, const struct descriptor *from, enum assignment how)
{
    if (!(how & UNINITIALIZED) && to->type == TYPE_DERIVED)
        require_plain(from);
    if (to->rank && !from->rank && !to->base)
        FLANG(ReportFatalUserError)("a scalar is assigned to an unallocated array", NULL, 0);
    if (must_reallocate(to, from, how))
        reallocate_and_assign(to, from, how);
    else
        assign_in_place(to, from, how);
}

#endif
