/* Models that come from registrations and from adcc's own helpers. They travel as a mark, which is
 * the kind as a digit, the result and the arguments. */
#include "analysis/models.h"

#include "request/marks.h"

#include <string.h>

/* Each distinct one is kept for the life of the process, as those of the table are. */
static struct {
    struct arena arena;
    VEC(struct model *) models;
} known;

void model_declare(LLVMValueRef function, struct model model)
{
    struct arena arena = {0};
    mark_set(function, MARK_MODEL,
             arena_printf(&arena, "%d%c%s", model.kind, model.result, model.arguments));
    arena_release(&arena);
}

const struct model *model_declared(LLVMValueRef function)
{
    const char *text = mark_of(function, MARK_MODEL);
    if (!text)
        return NULL;
    EACH(i, known.models)
        if (strcmp(known.models.at[i]->name, text) == 0)
            return known.models.at[i];
    struct model *model = NEW(&known.arena, struct model);
    text = arena_printf(&known.arena, "%s", text);
    *model = (struct model){text, text + 2, text[1], (enum model_kind)(text[0] - '0')};
    PUSH(&known.arena, known.models, model);
    return model;
}
