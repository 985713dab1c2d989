/* The tables in which flang describes derived types, laid out as its module __fortran_type_info
 * declares them. Each pointer component of that module is a descriptor. */
#ifndef ADCC_LIBRARY_FORTRAN_TYPES_H
#define ADCC_LIBRARY_FORTRAN_TYPES_H

#include "fortran.h"

enum genre { GENRE_DATA = 1, GENRE_POINTER, GENRE_ALLOCATABLE };
enum category { INTEGER, UNSIGNED, REAL, COMPLEX, CHARACTER, LOGICAL, DERIVED };

/* A length or a bound. It is not a constant if the type has length parameters. */
struct value {
    int64_t genre, constant;
};

struct text {
    DESCRIPTOR_HEADER;
};

struct addendum {
    const struct derived_type *type;
    int64_t length;
};

struct type_pointer {
    DESCRIPTOR_HEADER;
    struct addendum addendum;
};

struct table {
    DESCRIPTOR_HEADER;
    struct dimension rows;
    struct addendum addendum;
};

struct bounds_table {
    DESCRIPTOR_HEADER;
    struct dimension lower_and_upper, dimensions;
    struct addendum addendum;
};

struct component {
    struct text name;
    uint8_t genre, category, kind, rank;
    uint64_t offset;
    struct value character_length;
    struct type_pointer derived;
    struct table length_values;
    struct bounds_table bounds;
    const char *initial;
};

struct procedure_component {
    struct text name;
    uint64_t offset;
    void *initial;
};

struct derived_type {
    struct table bindings;
    struct text name;
    uint64_t size;
    struct type_pointer uninstantiated;
    struct vector kind_parameters, length_parameters;
    struct table components, procedure_components, special_bindings;
    uint32_t special_set;
    bool has_parent, no_initialization, no_destruction, no_finalization, no_defined_assignment;
};

_Static_assert(sizeof(struct component) == 256 && sizeof(struct derived_type) == 440,
               "the sizes that flang 22 records in its tables");

HELPER const struct component *component_of(const struct derived_type *type, int64_t index)
{
    return (const struct component *)type->components.base + index;
}

HELPER const struct derived_type *type_of(const struct component *component)
{
    return (const struct derived_type *)component->derived.base;
}

/* Reals of kinds 2, 3, 4, 8, 10 and 16 have codes in this order, with a gap before the last. */
HELPER int real_code_offset(int kind)
{
    return kind <= 4 ? kind - 2 : kind == 8 ? 3 : kind == 10 ? 4 : 6;
}

HELPER int8_t type_code(enum category category, int kind)
{
    int doublings = kind ? __builtin_ctz((unsigned)kind) : 0;
    return (int8_t)(category == REAL       ? TYPE_REAL2 + real_code_offset(kind)
                    : category == COMPLEX  ? TYPE_COMPLEX2 + real_code_offset(kind)
                    : category == INTEGER  ? TYPE_INTEGER1 + doublings
                    : category == UNSIGNED ? TYPE_UNSIGNED1 + doublings
                    : category == DERIVED  ? TYPE_DERIVED
                    : category == CHARACTER
                        ? (kind == 1 ? TYPE_CHARACTER1 : TYPE_CHARACTER2 + doublings - 1)
                        : (kind == 1 ? TYPE_LOGICAL1 : TYPE_LOGICAL2 + doublings - 1));
}

HELPER size_t intrinsic_size(enum category category, int kind)
{
    size_t size = kind == 10 ? 16 : kind == 3 ? 2 : (size_t)kind;
    return category == COMPLEX ? 2 * size : size;
}

/* Describes an array that is not allocated, or a pointer that is not associated. */
HELPER void establish(struct descriptor *array, int8_t type, size_t size, int rank,
                      enum attribute attribute)
{
    array->base = NULL;
    array->element_size = size;
    array->version = DESCRIPTOR_VERSION;
    array->rank = (uint8_t)rank;
    array->type = type;
    array->attribute = attribute;
    array->flags = 0;
}

/* A null type stands for class(*). */
HELPER void establish_derived(struct descriptor *array, const struct derived_type *type, int rank,
                              enum attribute attribute)
{
    establish(array, type ? TYPE_DERIVED : TYPE_UNLIMITED, type ? type->size : 0, rank, attribute);
    array->flags = HAS_ADDENDUM;
    set_derived_type(array, type);
}

HELPER void copy_descriptor(struct descriptor *to, const struct descriptor *from)
{
    establish(to, from->type, from->element_size, from->rank, from->attribute);
    to->base = from->base;
    to->flags = from->flags;
    for (int k = 0; k < from->rank; k++)
        to->dimensions[k] = from->dimensions[k];
    set_derived_type(to, derived_type_of(from));
}

/* Stops the program if the object, or anything that it owns, has a defined assignment. */
void fortran_require_plain(const char *object, const struct derived_type *type);

HELPER void require_plain(const struct descriptor *array)
{
    const struct derived_type *type = derived_type_of(array);
    if (!type || type->no_defined_assignment)
        return;
    for (int64_t i = 0, count = array->base ? element_count(array) : 0; i < count; i++)
        fortran_require_plain(element(array, i), type);
}

void fortran_finalize(const struct descriptor *array, const struct derived_type *type);

HELPER void finalize(const struct descriptor *array)
{
    const struct derived_type *type = derived_type_of(array);
    if (type && !type->no_finalization && array->base)
        fortran_finalize(array, type);
}

HELPER void destroy(const struct descriptor *array)
{
    finalize(array);
    release_elements(array);
}

HELPER void deallocate(struct descriptor *array)
{
    finalize(array);
    discard(array);
}

#endif
