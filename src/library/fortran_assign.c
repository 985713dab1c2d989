/* Assignments, the copies that make an argument contiguous, and array constructors. */
#include "fortran_assign.h"

void FLANG_BODY(Assign)(struct descriptor *to, const struct descriptor *from, PLACE)
{
    assign(to, from, 0);
}

void FLANG_BODY(AssignTemporary)(struct descriptor *to, const struct descriptor *from, PLACE)
{
    assign(to, from, UNINITIALIZED | TAKES_TYPE);
}

void FLANG_BODY(AssignExplicitLengthCharacter)(struct descriptor *to, const struct descriptor *from,
                                               PLACE)
{
    assign(to, from, KEEPS_LENGTH);
}

void FLANG_BODY(AssignPolymorphic)(struct descriptor *to, const struct descriptor *from, PLACE)
{
    assign(to, from, TAKES_TYPE);
}

void FLANG_BODY(ShallowCopyDirect)(const struct descriptor *to, const struct descriptor *from,
                                   PLACE)
{
    int64_t count = element_count(from);
    for (int64_t i = 0; i < count; i++)
        memcpy(element(to, i), element(from, i), from->element_size);
}

/* The copy borrows the components of the variable, and gives them back on the way out. */
void FLANG_BODY(CopyInAssign)(struct descriptor *copy, const struct descriptor *variable, PLACE)
{
    copy_descriptor(copy, variable);
    copy->attribute = ATTRIBUTE_ALLOCATABLE;
    allocate_result(copy);
    gather(copy->base, variable);
}

void FLANG_BODY(CopyOutAssign)(const struct descriptor *variable, struct descriptor *copy, PLACE)
{
    if (variable)
        scatter(variable, copy->base);
    free(copy->base);
    copy->base = NULL;
}

/* Only these three functions look inside the 80 bytes that flang sets aside. */
struct constructor {
    struct descriptor *array;
    int64_t count, capacity;
    bool takes_length;
};

void FLANG_BODY(InitArrayConstructorVector)(struct constructor *constructor,
                                            struct descriptor *array, bool takes_length, PLACE)
{
    constructor->array = array;
    constructor->count = 0;
    constructor->capacity = array->base ? extent(array, 0) : 0;
    constructor->takes_length = takes_length;
}

/* Returns the place of `count` more elements. */
HELPER char *extend(struct constructor *constructor, int64_t count)
{
    struct descriptor *array = constructor->array;
    size_t size = array->element_size, used = constructor->count * size;
    constructor->count += count;
    if (!array->base || constructor->count > constructor->capacity) {
        constructor->capacity = 2 * constructor->count;
        char *larger = allocate_bytes(constructor->capacity * size);
        if (used)
            memcpy(larger, array->base, used);
        free(array->base);
        array->base = larger;
    }
    array->dimensions[0] = (struct dimension){1, constructor->count, (int64_t)size};
    return array->base + used;
}

void FLANG_BODY(PushArrayConstructorValue)(struct constructor *constructor,
                                           const struct descriptor *values)
{
    if (constructor->takes_length && !constructor->array->base)
        constructor->array->element_size = values->element_size;
    int64_t count = element_count(values);
    copy_values(extend(constructor, count), count, constructor->array, values);
}

void FLANG_BODY(PushArrayConstructorSimpleScalar)(struct constructor *constructor,
                                                  const void *value)
{
    memcpy(extend(constructor, 1), value, constructor->array->element_size);
}
