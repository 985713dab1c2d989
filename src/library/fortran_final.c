/* Finalisation, in the order of Fortran 2018, 7.5.6.2: the type's own procedure, the components,
 * then the parent. */
#include "fortran_types.h"

enum { MOST_RANK = 15 };
enum { FINAL_ELEMENTAL = 7, FINAL_ASSUMED_RANK, FINAL_SCALAR };

struct special_binding {
    uint8_t which, descriptor_arguments, type_bound, wants_contiguous;
    void (*procedure)(const void *);
};

struct any_descriptor {
    DESCRIPTOR_HEADER;
    struct dimension dimensions[MOST_RANK + 1];
};

HELPER const struct special_binding *find_special(const struct derived_type *type, int which)
{
    const struct special_binding *bindings = (const void *)type->special_bindings.base;
    uint32_t bit = 1U << which;
    return type->special_set & bit ? bindings + __builtin_popcount(type->special_set & (bit - 1))
                                   : NULL;
}

/* An array has the dimensions of `shape`; without one, this is a scalar. */
HELPER struct descriptor *describe(struct any_descriptor *room, char *base,
                                   const struct derived_type *type, const struct descriptor *shape)
{
    struct descriptor *view = (struct descriptor *)room;
    establish_derived(view, type, shape ? shape->rank : 0, ATTRIBUTE_POINTER);
    view->base = base;
    for (int k = 0; k < view->rank; k++)
        view->dimensions[k] = shape->dimensions[k];
    return view;
}

HELPER void call_final(const struct special_binding *final, const struct descriptor *array)
{
    if (array->rank && (!final->descriptor_arguments || final->wants_contiguous) &&
        !is_contiguous(array))
        adcc_unsupported("a final procedure for contiguous arrays, given a strided one");
    if (final->descriptor_arguments)
        final->procedure(array);
    else
        final->procedure(array->base);
}

HELPER void finalize_itself(const struct descriptor *array, const struct derived_type *type)
{
    struct any_descriptor room;
    const struct special_binding *whole = find_special(type, FINAL_SCALAR + array->rank);
    const struct special_binding *each = find_special(type, FINAL_ELEMENTAL);
    if (!whole)
        whole = find_special(type, FINAL_ASSUMED_RANK);
    if (whole)
        call_final(whole, array);
    for (int64_t i = 0; !whole && each && i < element_count(array); i++)
        call_final(each, describe(&room, element(array, i), type, NULL));
}

HELPER void finalize_component(char *at, const struct component *component)
{
    struct any_descriptor room;
    if (component->genre == GENRE_ALLOCATABLE)
        finalize((const struct descriptor *)at);
    if (component->genre != GENRE_DATA || !type_of(component))
        return;
    struct descriptor *view = (struct descriptor *)&room;
    const struct value *bounds = (const struct value *)component->bounds.base;
    establish_derived(view, type_of(component), component->rank, ATTRIBUTE_POINTER);
    for (int k = 0; k < component->rank; k++)
        set_bounds(view, k, bounds[2 * k].constant,
                   bounds[2 * k + 1].constant - bounds[2 * k].constant + 1);
    lay_out(view);
    view->base = at;
    finalize(view);
}

void fortran_finalize(const struct descriptor *array, const struct derived_type *type)
{
    struct any_descriptor room;
    finalize_itself(array, type);
    for (int64_t j = type->has_parent; j < type->components.rows.extent; j++)
        for (int64_t i = 0; i < element_count(array); i++)
            finalize_component(element(array, i) + component_of(type, j)->offset,
                               component_of(type, j));
    if (type->has_parent)
        finalize(describe(&room, array->base, type_of(component_of(type, 0)), array));
}

void FLANG_BODY(Finalize)(const struct descriptor *array, PLACE)
{
    finalize(array);
}
