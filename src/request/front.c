#include "request/front.h"

#include "request/registrations.h"

#include <string.h>

/* The name spells the request out, as in `energy.gradient.dc.o`, so that it does not change when
 * another request comes or goes. */
static const char *spell(struct arena *arena, const struct request *request)
{
    static const char *const modes[] = {"tangent", "gradient", "split"};
    static const char letters[] = {
        [ACTIVITY_CONST] = 'c', [ACTIVITY_OUT] = 'o', [ACTIVITY_DUP] = 'd'};
    unsigned count = LLVMCountParams(request->primal);
    char *activities = arena_alloc(arena, count + 1);
    for (unsigned i = 0; i < count; i++)
        activities[i] =
            request->parameters[i].array_of ? 'a' : letters[request->parameters[i].activity];
    const char *symbol = llvm_name(request->primal);
    const char *width = request->width > 1 ? arena_printf(arena, "%u", request->width) : "";
    return arena_printf(arena, "%s.%s%s.%s.%c%s", *symbol ? symbol : "unnamed",
                        modes[request->mode], width, activities, letters[request->result],
                        request->wants_primal ? "v" : "");
}

static struct request *merge(struct request *kept, const struct request *other)
{
    for (unsigned i = 0; i < LLVMCountParams(kept->primal); i++) {
        kept->parameters[i].not_overwritten &= other->parameters[i].not_overwritten;
        kept->parameters[i].unaliased &= other->parameters[i].unaliased;
        if (kept->parameters[i].pointee != other->parameters[i].pointee)
            kept->parameters[i].pointee = NULL;
        uint64_t x = kept->parameters[i].plain_bytes, y = other->parameters[i].plain_bytes;
        kept->parameters[i].plain_bytes = x && y ? MAX(x, y) : 0;
    }
    kept->runtime_activity |= other->runtime_activity;
    kept->replays |= other->replays;
    kept->nested |= other->nested;
    kept->optional &= other->optional;
    return kept;
}

struct request *front_ask(struct front *front, const struct request *wanted)
{
    const char *name = spell(front->arena, wanted);
    EACH(i, front->batch) {
        struct request *known = front->batch.at[i];
        if (strcmp(known->name, name) != 0)
            continue;
        if (known->primal == wanted->primal)
            return merge(known, wanted);
        name = arena_printf(front->arena, "%s_", name);
    }
    unsigned count = LLVMCountParams(wanted->primal);
    struct request *request = NEW(front->arena, struct request);
    *request = *wanted;
    request->name = name;
    request->parameters = NEW_ARRAY(front->arena, struct request_parameter, count);
    memcpy(request->parameters, wanted->parameters, count * sizeof *request->parameters);
    PUSH(front->arena, front->batch, request);
    return request;
}

/* A custom rule replaces a body in one direction only, and a batch shares its bodies. */
static void answer_by_direction(struct front *front)
{
    bool apart = registrations_have_rules(front->module);
    static const char *const rules[] = {MARK_TANGENT, MARK_REVERSE, MARK_SPLIT};
    for (size_t k = 0; k < (apart ? COUNT(rules) : 1); k++) {
        VEC(struct request *) part = {0};
        EACH(i, front->batch)
            if ((!apart || strcmp(mark_of_rule(front->batch.at[i]), rules[k]) == 0) &&
                registrations_survive(front, front->batch.at[i]))
                PUSH(front->arena, part, front->batch.at[i]);
        if (part.count)
            differentiate(front->module, part.at, part.count, front->settings, front->diag);
    }
}

void front_answer(struct front *front)
{
    answer_by_direction(front);
    EACH(i, front->batch)
        if (front->batch.at[i]->forward)
            PUSH(front->arena, front->answered, front->batch.at[i]);
    front->batch.count = 0;
}

bool is_differentiable(struct front *front, LLVMValueRef function, LLVMValueRef where)
{
    bool bodiless = LLVMIsDeclaration(function) && !mark_of(function, MARK_TANGENT) &&
                    !mark_of(function, MARK_AUGMENT) && !mark_of(function, MARK_INSTEAD);
    if (!bodiless && !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
        return true;
    diag_report(front->diag, DIAG_ERROR, where, "cannot differentiate '%s': %s",
                diag_name(front->arena, function),
                bodiless ? "its body is not in the input" : "it is variadic");
    diag_report(front->diag, DIAG_HELP, NULL, "%sdifferentiate a function that calls it",
                bodiless ? "give adcc the IR that defines it, or " : "");
    return false;
}

enum activity default_activity(LLVMTypeRef type, enum mode mode)
{
    if (llvm_is_float(type))
        return mode == MODE_TANGENT ? ACTIVITY_DUP : ACTIVITY_OUT;
    if (llvm_is_pointer(type))
        return ACTIVITY_DUP;
    enum activity strongest = ACTIVITY_CONST;
    for (unsigned i = 0; llvm_is_aggregate(type) && i < llvm_member_count(type); i++) {
        enum activity member = default_activity(llvm_member_type(type, i), mode);
        strongest = MAX(strongest, member);
    }
    return strongest;
}

LLVMTypeRef in_lanes(LLVMTypeRef type, unsigned width)
{
    return width > 1 ? LLVMArrayType2(type, width) : type;
}

LLVMTypeRef result_type(LLVMValueRef function)
{
    return LLVMGetReturnType(LLVMGlobalGetValueType(function));
}

static LLVMTypeRef attribute_type(LLVMValueRef holder, unsigned index, const char *name)
{
    LLVMAttributeRef attribute = llvm_attribute(holder, index + 1, name);
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

LLVMTypeRef sret_type(LLVMValueRef holder)
{
    return attribute_type(holder, 0, "sret");
}

LLVMTypeRef byval_type(LLVMValueRef holder, unsigned index)
{
    return attribute_type(holder, index, "byval");
}

const char *type_name(struct arena *arena, LLVMTypeRef type)
{
    char *text = LLVMPrintTypeToString(type);
    const char *name = arena_printf(arena, "%s", text);
    LLVMDisposeMessage(text);
    return name;
}
