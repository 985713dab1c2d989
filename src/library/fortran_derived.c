/* Default initialisation, deep copies and release of objects of derived type. */
#include "fortran_types.h"

HELPER int64_t count_of(const struct component *component)
{
    const struct value *bounds = (const struct value *)component->bounds.base;
    int64_t count = 1;
    for (int k = 0; k < component->rank; k++) {
        int64_t along = bounds[2 * k + 1].constant - bounds[2 * k].constant + 1;
        count *= along > 0 ? along : 0;
    }
    return count;
}

HELPER size_t element_size_of(const struct component *component)
{
    if (component->category == DERIVED)
        return type_of(component)->size;
    size_t size = intrinsic_size(component->category, component->kind);
    return component->category == CHARACTER ? size * component->character_length.constant : size;
}

HELPER void initialize_descriptor(struct descriptor *array, const struct component *component)
{
    enum attribute attribute =
        component->genre == GENRE_POINTER ? ATTRIBUTE_POINTER : ATTRIBUTE_ALLOCATABLE;
    if (component->category == DERIVED)
        establish_derived(array, type_of(component), component->rank, attribute);
    else
        establish(array, type_code(component->category, component->kind),
                  element_size_of(component), component->rank, attribute);
    const struct descriptor *target = (const struct descriptor *)component->initial;
    if (!target || !target->base)
        return;
    array->base = target->base;
    array->element_size = target->element_size;
    for (int k = 0; k < array->rank; k++)
        array->dimensions[k] = target->dimensions[k];
}

HELPER void initialize_object(char *object, const struct derived_type *type)
{
    for (int64_t i = 0; i < type->components.rows.extent; i++) {
        const struct component *component = component_of(type, i);
        char *at = object + component->offset;
        if (component->genre != GENRE_DATA)
            initialize_descriptor((struct descriptor *)at, component);
        else if (component->initial)
            memcpy(at, component->initial, count_of(component) * element_size_of(component));
        else if (type_of(component))
            fortran_initialize(at, count_of(component), type_of(component));
    }
    const struct procedure_component *procedures = (const void *)type->procedure_components.base;
    for (int64_t i = 0; i < type->procedure_components.rows.extent; i++)
        *(void **)(object + procedures[i].offset) = procedures[i].initial;
}

void fortran_initialize(char *objects, int64_t count, const struct derived_type *type)
{
    if (type->length_parameters.dimension.extent)
        adcc_unsupported("a derived type with length parameters");
    if (!type->no_initialization)
        for (int64_t i = 0; i < count; i++)
            initialize_object(objects + i * type->size, type);
}

HELPER void duplicate(struct descriptor *array)
{
    size_t size = element_count(array) * array->element_size;
    array->base = memcpy(allocate_bytes(size), array->base, size);
    deepen_elements(array->base, element_count(array), array);
}

/* Visits the allocated components of some objects, and the components of derived type. */
HELPER void visit_owned(char *objects, int64_t count, const struct derived_type *type,
                        void visit_allocated(struct descriptor *),
                        void visit_nested(char *, int64_t, const struct derived_type *))
{
    if (type->no_destruction)
        return;
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < type->components.rows.extent; j++) {
            const struct component *component = component_of(type, j);
            char *at = objects + i * type->size + component->offset;
            if (component->genre == GENRE_ALLOCATABLE && ((struct descriptor *)at)->base)
                visit_allocated((struct descriptor *)at);
            else if (component->genre == GENRE_DATA && type_of(component))
                visit_nested(at, count_of(component), type_of(component));
        }
}

void fortran_deepen(char *objects, int64_t count, const struct derived_type *type)
{
    visit_owned(objects, count, type, duplicate, fortran_deepen);
}

void fortran_release(char *objects, int64_t count, const struct derived_type *type)
{
    visit_owned(objects, count, type, discard, fortran_release);
}

void fortran_require_plain(const char *object, const struct derived_type *type)
{
    /* The flag beside these bits only rules it out, since any polymorphic component clears it. */
    enum { SPECIAL_ASSIGNMENTS = 3 << 1 };
    if (type->special_set & SPECIAL_ASSIGNMENTS)
        adcc_unsupported("a derived type with a component that has defined assignment");
    for (int64_t i = 0; i < type->components.rows.extent; i++) {
        const struct component *component = component_of(type, i);
        const char *at = object + component->offset;
        if (component->genre == GENRE_ALLOCATABLE)
            require_plain((const struct descriptor *)at);
        else if (component->genre == GENRE_DATA && type_of(component))
            for (int64_t j = 0; j < count_of(component); j++)
                fortran_require_plain(at + j * type_of(component)->size, type_of(component));
    }
}

void FLANG_BODY(Initialize)(const struct descriptor *array, PLACE)
{
    const struct derived_type *type = derived_type_of(array);
    int64_t count = type ? element_count(array) : 0;
    for (int64_t i = 0; i < count; i++)
        fortran_initialize(element(array, i), 1, type);
}

void FLANG_BODY(Destroy)(const struct descriptor *array)
{
    destroy(array);
}

void FLANG_BODY(DestroyWithoutFinalization)(const struct descriptor *array)
{
    release_elements(array);
}
