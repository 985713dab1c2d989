#include "analysis/obstacles.h"

#include "analysis/nesting.h"

/* The cells of a dynamic object have the kinds of all that they are copied to. */
static bool holds_only(const struct object *object, LLVMTypeRef element)
{
    EACH(i, object->cells) {
        unsigned kinds = cell_kinds(object->cells.at[i]), own = kind_of_type(element);
        if (kinds & ~(own | KIND_INTEGER) && !(object->dynamic && kinds & own))
            return false;
    }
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
    if (a->request->nested && nesting_kinds(a) & KIND_POINTER)
        return "a nested request is not supported where an active argument holds pointers, and "
               "its memory changes type or is written through a pointer that may have no shadow";
    return NULL;
}
