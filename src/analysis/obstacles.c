#include "analysis/obstacles.h"

/* The outer derivative takes the inner one's table for a library, and what origins lead to for that
 * library's memory. That holds for boxes, but not for the caller's shadows. */
static const char *check_nesting(const struct activities *a)
{
    EACH(i, a->t->objects.memory) {
        const struct object *object = a->t->objects.memory.at[i];
        if (!object->merged.object && object->dynamic && object->reach & REACH_SEEDED)
            return "a nested request is not supported where an active argument's memory changes "
                   "type, or is written through a pointer that may have no shadow";
    }
    return NULL;
}

static bool holds_only(const struct object *object, LLVMTypeRef element)
{
    EACH(i, object->cells)
        if (cell_kinds(object->cells.at[i]) & ~(kind_of_type(element) | KIND_INTEGER))
            return false;
    return true;
}

const char *request_obstacle(const struct activities *a)
{
    const value_list *params = &a->p->functions.at[0]->body->params;
    EACH(i, *params) {
        LLVMTypeRef element = types_parameter(a->t, params->at[i])->array_of;
        if (element && !holds_only(types_pointee(a->t, params->at[i]).object, element))
            return "the input and output of a Jacobian or Hessian must be plain arrays of one "
                   "floating-point type";
    }
    return a->request->nested ? check_nesting(a) : NULL;
}
