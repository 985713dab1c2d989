/* flang's array descriptors, and access to the elements that they describe.
 *
 * Elements are numbered in array element order. An address is computed from that number alone, so
 * the derivative has no subscripts to save. Where a body depends on the type of the elements, it
 * asks a descriptor that the caller has just built: the test then folds away after inlining. */
#ifndef ADCC_LIBRARY_FORTRAN_H
#define ADCC_LIBRARY_FORTRAN_H

#include "library.h"

#include <stdlib.h>
#include <string.h>

#define FLANG(name) PASTE(_FortranA, name)
#define FLANG_BODY(name) BODY(FLANG(name))
/* Most entry points take the place of the call, for their messages. */
#define PLACE __attribute__((unused)) const char *file, __attribute__((unused)) int line
#define UNUSED __attribute__((unused))

enum { DESCRIPTOR_VERSION = 20240719, HAS_ADDENDUM = 1 };
enum attribute { ATTRIBUTE_OTHER, ATTRIBUTE_POINTER, ATTRIBUTE_ALLOCATABLE };
enum type_code {
    TYPE_UNLIMITED = -1,
    TYPE_INTEGER1 = 7,
    TYPE_INTEGER8 = 10,
    TYPE_LOGICAL2 = 13,
    TYPE_REAL2 = 25,
    TYPE_REAL4 = 27,
    TYPE_REAL8 = 28,
    TYPE_COMPLEX2 = 32,
    TYPE_COMPLEX4 = 34,
    TYPE_COMPLEX8 = 35,
    TYPE_LOGICAL1 = 39,
    TYPE_CHARACTER1 = 40,
    TYPE_DERIVED = 42,
    TYPE_CHARACTER2 = 43,
    TYPE_CHARACTER4 = 44,
    TYPE_UNSIGNED1 = 45,
};

struct dimension {
    int64_t lower, extent, stride; /* the stride is in bytes */
};

#define DESCRIPTOR_HEADER                                                                          \
    char *base;                                                                                    \
    size_t element_size;                                                                           \
    int32_t version;                                                                               \
    uint8_t rank;                                                                                  \
    int8_t type;                                                                                   \
    uint8_t attribute, flags

/* With HAS_ADDENDUM, a pointer to the derived type follows the last dimension. */
struct descriptor {
    DESCRIPTOR_HEADER;
    struct dimension dimensions[];
};

/* Room for the descriptor of a vector. */
struct vector {
    DESCRIPTOR_HEADER;
    struct dimension dimension;
};

struct derived_type;

__attribute__((noreturn)) void FLANG(ReportFatalUserError)(const char *message, PLACE);

/* What fortran_derived.c does to `count` adjacent objects. */
void fortran_initialize(char *objects, int64_t count, const struct derived_type *type);
void fortran_release(char *objects, int64_t count, const struct derived_type *type);
/* Gives objects that were copied byte for byte their own allocatable components. */
void fortran_deepen(char *objects, int64_t count, const struct derived_type *type);

HELPER const struct derived_type *derived_type_of(const struct descriptor *array)
{
    if (array->type != TYPE_DERIVED || !(array->flags & HAS_ADDENDUM))
        return NULL;
    return *(const struct derived_type *const *)&array->dimensions[array->rank];
}

HELPER void set_derived_type(struct descriptor *array, const struct derived_type *type)
{
    if (array->flags & HAS_ADDENDUM)
        *(const struct derived_type **)&array->dimensions[array->rank] = type;
}

HELPER void adopt_type(struct descriptor *array, const struct descriptor *model)
{
    if (array->type == TYPE_UNLIMITED || array->flags & HAS_ADDENDUM) {
        array->type = model->type;
        set_derived_type(array, derived_type_of(model));
    }
    array->element_size = model->element_size;
}

HELPER int64_t extent(const struct descriptor *array, int dimension)
{
    return array->dimensions[dimension].extent;
}

/* How far apart, in element order, neighbours along a dimension are. */
HELPER int64_t count_below(const struct descriptor *array, int dimension)
{
    int64_t count = 1;
    for (int k = 0; k < dimension; k++)
        count *= extent(array, k);
    return count;
}

HELPER int64_t element_count(const struct descriptor *array)
{
    return count_below(array, array->rank);
}

/* A scalar is every element of an array. */
HELPER char *element(const struct descriptor *array, int64_t number)
{
    int last = array->rank - 1;
    if (last < 0)
        return array->base;
    int64_t offset = 0;
    for (int k = 0; k < last; k++) {
        offset += number % extent(array, k) * array->dimensions[k].stride;
        number /= extent(array, k);
    }
    return array->base + offset + number * array->dimensions[last].stride;
}

/* An element of an integer or logical array of any kind. */
HELPER int64_t integer_element(const struct descriptor *array, int64_t number)
{
    const char *at = element(array, number);
    size_t size = array->element_size;
    return size == 4   ? *(const int32_t *)at
           : size == 1 ? *(const int8_t *)at
           : size == 2 ? *(const int16_t *)at
                       : *(const int64_t *)at;
}

HELPER bool is_selected(const struct descriptor *mask, int64_t number)
{
    return !mask || integer_element(mask, number);
}

HELPER bool is_contiguous(const struct descriptor *array)
{
    int64_t stride = (int64_t)array->element_size;
    bool contiguous = true;
    for (int k = 0; k < array->rank; stride *= extent(array, k++))
        contiguous &= extent(array, k) == 1 || array->dimensions[k].stride == stride;
    return contiguous;
}

/* The elements that differ only in one subscript. */
struct run {
    int64_t first, step, count;
};

HELPER struct run whole_array(const struct descriptor *array)
{
    return (struct run){0, 1, element_count(array)};
}

/* Runs are numbered like the elements of an array that lacks the dimension. */
HELPER struct run run_along(const struct descriptor *array, int dimension, int64_t number)
{
    int64_t step = count_below(array, dimension), count = extent(array, dimension);
    return (struct run){number % step + number / step * step * count, step, count};
}

HELPER void set_bounds(struct descriptor *array, int dimension, int64_t lower, int64_t count)
{
    array->dimensions[dimension].lower = count > 0 ? lower : 1;
    array->dimensions[dimension].extent = count > 0 ? count : 0;
}

HELPER void copy_bounds(struct descriptor *to, const struct descriptor *from)
{
    for (int k = 0; k < from->rank; k++)
        set_bounds(to, k, from->dimensions[k].lower, extent(from, k));
}

/* Sets the strides of a contiguous array and returns its size in bytes. */
HELPER size_t lay_out(struct descriptor *array)
{
    int64_t stride = (int64_t)array->element_size;
    for (int k = 0; k < array->rank; stride *= extent(array, k++))
        array->dimensions[k].stride = stride;
    return (size_t)stride;
}

/* An empty array that is allocated has an address too. */
HELPER char *allocate_bytes(size_t size)
{
    char *block = malloc(size ? size : 1);
    if (!block)
        FLANG(ReportFatalUserError)("out of memory", NULL, 0);
    return block;
}

/* The caller of an intrinsic has set the rank and type of the result, and will free it. */
HELPER void allocate_result(struct descriptor *result)
{
    result->base = allocate_bytes(lay_out(result));
}

HELPER struct vector vector_at(void *base, enum type_code type, size_t size, int64_t count)
{
    return (struct vector){base,
                           size,
                           DESCRIPTOR_VERSION,
                           1,
                           (int8_t)type,
                           ATTRIBUTE_OTHER,
                           0,
                           {1, count, (int64_t)size}};
}

/* Copies the elements to adjacent places. */
HELPER void gather(char *to, const struct descriptor *from)
{
    size_t size = from->element_size;
    int64_t count = element_count(from);
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * size, element(from, i), size);
}

HELPER void scatter(const struct descriptor *to, const char *from)
{
    size_t size = to->element_size;
    int64_t count = element_count(to);
    for (int64_t i = 0; i < count; i++)
        memcpy(element(to, i), from + i * size, size);
}

HELPER void deepen_elements(char *objects, int64_t count, const struct descriptor *like)
{
    const struct derived_type *type = derived_type_of(like);
    if (type)
        fortran_deepen(objects, count, type);
}

HELPER void release_elements(const struct descriptor *array)
{
    const struct derived_type *type = derived_type_of(array);
    int64_t count = type ? element_count(array) : 0;
    for (int64_t i = 0; i < count; i++)
        fortran_release(element(array, i), 1, type);
}

HELPER void discard(struct descriptor *array)
{
    release_elements(array);
    free(array->base);
    array->base = NULL;
}

#endif
