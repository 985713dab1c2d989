/* The stacks on which FORALL and WHERE keep values, or descriptors, that differ in shape. Only
 * these functions look inside one. */
#include "fortran_assign.h"

enum { MOST_DIMENSIONS = 15 };

/* The last dimension is room for the addendum. */
struct saved {
    DESCRIPTOR_HEADER;
    struct dimension dimensions[MOST_DIMENSIONS + 1];
};

struct stack {
    struct saved *entries;
    size_t count, capacity;
};

HELPER struct descriptor *entry(const struct stack *stack, size_t index)
{
    return (struct descriptor *)&stack->entries[index];
}

void *FLANG_BODY(CreateDescriptorStack)(PLACE)
{
    struct stack *stack = (struct stack *)allocate_bytes(sizeof *stack);
    *stack = (struct stack){0};
    return stack;
}

void FLANG_BODY(PushDescriptor)(struct stack *stack, const struct descriptor *array)
{
    if (stack->count == stack->capacity) {
        stack->capacity = 2 * stack->capacity + 4;
        void *larger = allocate_bytes(stack->capacity * sizeof *stack->entries);
        if (stack->count)
            memcpy(larger, stack->entries, stack->count * sizeof *stack->entries);
        free(stack->entries);
        stack->entries = larger;
    }
    copy_descriptor(entry(stack, stack->count++), array);
}

void FLANG_BODY(DescriptorAt)(struct stack *stack, uint64_t index, struct descriptor *result)
{
    copy_descriptor(result, entry(stack, index));
}

void FLANG_BODY(DestroyDescriptorStack)(struct stack *stack)
{
    free(stack->entries);
    free(stack);
}

void *FLANG_BODY(CreateValueStack)(PLACE)
{
    return FLANG_BODY(CreateDescriptorStack)(file, line);
}

void FLANG_BODY(PushValue)(struct stack *stack, const struct descriptor *value)
{
    FLANG_BODY(PushDescriptor)(stack, value);
    struct descriptor *copy = entry(stack, stack->count - 1);
    allocate_result(copy);
    copy_values(copy->base, element_count(value), value, value);
}

void FLANG_BODY(ValueAt)(struct stack *stack, uint64_t index, struct descriptor *result)
{
    FLANG_BODY(DescriptorAt)(stack, index, result);
}

void FLANG_BODY(DestroyValueStack)(struct stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        discard(entry(stack, i));
    FLANG_BODY(DestroyDescriptorStack)(stack);
}
