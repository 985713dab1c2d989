/* Allocatables and pointers: their descriptors, ALLOCATE, DEALLOCATE and MOVE_ALLOC. */
#include "fortran_assign.h"

enum status {
    STATUS_OK = 0,
    STATUS_NOT_ALLOCATED = 11,
    STATUS_ALREADY_ALLOCATED = 12,
    STATUS_NO_MEMORY = 19,
    STATUS_SAME_ALLOCATABLE = 109,
    STATUS_NOT_A_WHOLE_TARGET = 110,
};

/* What a statement says about its errors. */
#define ERRORS bool has_status, const struct descriptor *message, PLACE
#define FAIL(status, text) fail(status, text, has_status, message, file, line)

HELPER int fail(enum status status, const char *text, ERRORS)
{
    if (!has_status)
        FLANG(ReportFatalUserError)(text, file, line);
    if (message)
        adcc_unsupported("ERRMSG= on a statement that failed");
    return status;
}

void FLANG_BODY(AllocatableInitDerivedForAllocate)(struct descriptor *array,
                                                   const struct derived_type *type, int rank,
                                                   UNUSED int corank)
{
    if (!array->base)
        establish_derived(array, type, rank, ATTRIBUTE_ALLOCATABLE);
}

void FLANG_BODY(AllocatableInitIntrinsicForAllocate)(struct descriptor *array, int category,
                                                     int kind, int rank, UNUSED int corank)
{
    if (!array->base)
        establish(array, type_code(category, kind), intrinsic_size(category, kind), rank,
                  ATTRIBUTE_ALLOCATABLE);
}

void FLANG_BODY(AllocatableInitCharacterForAllocate)(struct descriptor *array, int64_t length,
                                                     int kind, int rank, UNUSED int corank)
{
    if (!array->base)
        establish(array, type_code(CHARACTER, kind), length * kind, rank, ATTRIBUTE_ALLOCATABLE);
}

void FLANG_BODY(PointerNullifyDerived)(struct descriptor *pointer, const struct derived_type *type,
                                       int rank, UNUSED int corank)
{
    establish_derived(pointer, type, rank, ATTRIBUTE_POINTER);
}

void FLANG_BODY(PointerSetBounds)(struct descriptor *array, int dimension, int64_t lower,
                                  int64_t upper)
{
    set_bounds(array, dimension, lower, upper - lower + 1);
}

void FLANG_BODY(AllocatableSetBounds)(struct descriptor *array, int dimension, int64_t lower,
                                      int64_t upper)
{
    if (!array->base)
        set_bounds(array, dimension, lower, upper - lower + 1);
}

void FLANG_BODY(PointerApplyMold)(struct descriptor *array, const struct descriptor *mold,
                                  UNUSED int rank)
{
    array->base = NULL;
    adopt_type(array, mold);
    copy_bounds(array, mold);
}

void FLANG_BODY(AllocatableApplyMold)(struct descriptor *array, const struct descriptor *mold,
                                      int rank)
{
    if (!array->base)
        FLANG_BODY(PointerApplyMold)(array, mold, rank);
}

void FLANG_BODY(PointerAssociateScalar)(struct descriptor *pointer, void *target)
{
    pointer->base = target;
}

void FLANG_BODY(PointerAssociate)(struct descriptor *pointer, const struct descriptor *target)
{
    pointer->base = target->base;
    adopt_type(pointer, target);
    for (int k = 0; k < target->rank; k++)
        pointer->dimensions[k] = target->dimensions[k];
}

void FLANG_BODY(PointerAssociateLowerBounds)(struct descriptor *pointer,
                                             const struct descriptor *target,
                                             const struct descriptor *bounds)
{
    FLANG_BODY(PointerAssociate)(pointer, target);
    for (int k = 0; k < target->rank; k++)
        set_bounds(pointer, k, integer_element(bounds, k), extent(pointer, k));
}

enum lower_bounds { BOUNDS_KEPT, BOUNDS_ONE, BOUNDS_ZERO };

/* Describes an argument of assumed rank anew, for another call. */
void FLANG_BODY(CopyAndUpdateDescriptor)(struct descriptor *to, const struct descriptor *from,
                                         const struct derived_type *type, uint8_t attribute,
                                         enum lower_bounds bounds)
{
    copy_descriptor(to, from);
    to->attribute = attribute;
    if (type) {
        to->type = TYPE_DERIVED;
        to->element_size = type->size;
        set_derived_type(to, type);
    }
    for (int k = 0; bounds != BOUNDS_KEPT && k < to->rank; k++)
        to->dimensions[k].lower = bounds == BOUNDS_ONE;
}

/* The runtime knows a pointer's own allocation by the word after it: its address, inverted. */
HELPER size_t seal_offset(size_t size)
{
    return (size + sizeof(uintptr_t) - 1) & -sizeof(uintptr_t);
}

HELPER uintptr_t *seal_of(const struct descriptor *pointer)
{
    return (uintptr_t *)(pointer->base +
                         seal_offset(element_count(pointer) * pointer->element_size));
}

HELPER int allocate(struct descriptor *array, enum attribute attribute,
                    const struct descriptor *source, ERRORS)
{
    if (attribute == ATTRIBUTE_ALLOCATABLE && array->base)
        return FAIL(STATUS_ALREADY_ALLOCATED, "ALLOCATE of an object that is already allocated");
    size_t size = lay_out(array);
    if (attribute == ATTRIBUTE_POINTER)
        size = seal_offset(size) + sizeof(uintptr_t);
    array->base = malloc(size ? size : 1);
    if (!array->base)
        return FAIL(STATUS_NO_MEMORY, "ALLOCATE is out of memory");
    if (attribute == ATTRIBUTE_POINTER)
        *seal_of(array) = ~(uintptr_t)array->base;
    if (source)
        copy_values(array->base, element_count(array), array, source);
    else if (derived_type_of(array))
        fortran_initialize(array->base, element_count(array), derived_type_of(array));
    return STATUS_OK;
}

int FLANG_BODY(AllocatableAllocate)(struct descriptor *array, UNUSED void *stream, ERRORS,
                                    UNUSED void *copier)
{
    return allocate(array, ATTRIBUTE_ALLOCATABLE, NULL, has_status, message, file, line);
}

int FLANG_BODY(PointerAllocate)(struct descriptor *array, ERRORS, UNUSED void *copier)
{
    return allocate(array, ATTRIBUTE_POINTER, NULL, has_status, message, file, line);
}

__attribute__((nonnull(2))) int
FLANG_BODY(AllocatableAllocateSource)(struct descriptor *array, const struct descriptor *source,
                                      ERRORS)
{
    return allocate(array, ATTRIBUTE_ALLOCATABLE, source, has_status, message, file, line);
}

__attribute__((nonnull(2))) int
FLANG_BODY(PointerAllocateSource)(struct descriptor *array, const struct descriptor *source, ERRORS)
{
    return allocate(array, ATTRIBUTE_POINTER, source, has_status, message, file, line);
}

int FLANG_BODY(AllocatableDeallocate)(struct descriptor *array, ERRORS)
{
    if (!array->base)
        return FAIL(STATUS_NOT_ALLOCATED, "DEALLOCATE of an object that is not allocated");
    deallocate(array);
    return STATUS_OK;
}

int FLANG_BODY(PointerDeallocate)(struct descriptor *array, ERRORS)
{
    if (array->base && *seal_of(array) != ~(uintptr_t)array->base)
        return FAIL(STATUS_NOT_A_WHOLE_TARGET, "DEALLOCATE of a pointer that was not allocated");
    return FLANG_BODY(AllocatableDeallocate)(array, has_status, message, file, line);
}

/* An object that is not allocated has its declared type. */
HELPER int revert_type(struct descriptor *array, const struct derived_type *declared, int status)
{
    if (status == STATUS_OK) {
        array->type = declared ? TYPE_DERIVED : TYPE_UNLIMITED;
        array->element_size = declared ? declared->size : 0;
        set_derived_type(array, declared);
    }
    return status;
}

int FLANG_BODY(AllocatableDeallocatePolymorphic)(struct descriptor *array,
                                                 const struct derived_type *declared, ERRORS)
{
    return revert_type(array, declared,
                       FLANG_BODY(AllocatableDeallocate)(array, has_status, message, file, line));
}

int FLANG_BODY(PointerDeallocatePolymorphic)(struct descriptor *array,
                                             const struct derived_type *declared, ERRORS)
{
    return revert_type(array, declared,
                       FLANG_BODY(PointerDeallocate)(array, has_status, message, file, line));
}

int FLANG_BODY(MoveAlloc)(struct descriptor *to, struct descriptor *from,
                          const struct derived_type *declared, ERRORS)
{
    if (from->base && from->base == to->base)
        return FAIL(STATUS_SAME_ALLOCATABLE, "MOVE_ALLOC from an object to itself");
    if (to->base)
        deallocate(to);
    if (from->base)
        FLANG_BODY(PointerAssociate)(to, from);
    from->base = NULL;
    if (declared && !to->base)
        revert_type(to, declared, STATUS_OK);
    return declared ? revert_type(from, declared, STATUS_OK) : STATUS_OK;
}
