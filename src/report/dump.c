#include "report/dump.h"

#include "ir/print.h"

static const char *kinds_text(struct arena *arena, unsigned kinds, const char *lowest)
{
    const char *const names[] = {lowest,  "pointer", "half", "bfloat",
                                 "float", "double",  "x87",  "quad"};
    const char *text = NULL;
    for (unsigned i = 0; i < COUNT(names); i++)
        if (kinds >> i & 1)
            text = text ? arena_printf(arena, "%s|%s", text, names[i]) : names[i];
    return text ? text : "unknown";
}

/* As in `{0 double, 8 integer} every 16`. */
static const char *layout_text(struct arena *arena, struct place place, uint64_t bytes)
{
    const char *text = "";
    unsigned previous = ~0U;
    for (uint64_t i = 0; i < bytes; i++) {
        struct cell *cell = place_cell(place_plus(place, (int64_t)i));
        if (cell && cell_kinds(cell) != previous)
            text = arena_printf(arena, "%s%s%u %s", text, *text ? ", " : "", (unsigned)i,
                                kinds_text(arena, cell_kinds(cell), "integer"));
        previous = cell ? cell_kinds(cell) : ~0U;
    }
    return arena_printf(arena, "{%s}", text);
}

static const char *types_remark(const void *context, const struct value *value)
{
    enum { SHOWN_BYTES = 256 };
    const struct job *job = context;
    struct arena *arena = job->p->arena;
    struct value *subject = (struct value *)value;
    if (llvm_is_pointer(value->type)) {
        struct place place = types_pointee(job->types, subject);
        uint64_t period = place.object->period;
        uint64_t header = (uint64_t)(MAX(place.offset, place.object->fold_start) - place.offset);
        const char *text =
            layout_text(arena, place, period ? MIN(header + period, SHOWN_BYTES) : SHOWN_BYTES);
        return period ? arena_printf(arena, "-> %s every %u", text, (unsigned)period)
                      : arena_printf(arena, "-> %s", text);
    }
    struct place place = types_value(job->types, subject);
    if (place.object->typed || types_kinds(job->types, subject) == kind_of_type(value->type))
        return NULL;
    return layout_text(arena, place, place.object->size);
}

static const char *activity_remark(const void *context, const struct value *value)
{
    static const char *const sorts[] = {"", "tangent", "mirror", "origins"};
    const struct job *job = context;
    struct value *subject = (struct value *)value;
    struct form form = shadows_form(job->activity, subject);
    bool dynamic =
        llvm_is_pointer(value->type) && types_pointee(job->types, subject).object->dynamic;
    if (!form.sort && !dynamic)
        return NULL;
    return arena_printf(
        job->p->arena, "%s%s%s", sorts[form.sort],
        form.sort == FORM_MIRROR && activity_doubts(job->activity, subject) ? ", tested" : "",
        !dynamic    ? ""
        : form.sort ? ", to dynamic"
                    : "to dynamic");
}

static const char *memory_remark(const void *context, const struct value *value)
{
    const struct op *load = ir_defined_by(value, LLVMLoad);
    (void)context;
    if (!load || load->linear || !load->region->undone_by)
        return NULL;
    return !load->reloadable ? "overwritten" : load->after_free ? "intact until freed" : "intact";
}

static const char *fate_remark(const void *context, const struct value *value)
{
    static const char *const fates[] = {NULL, "needed", "cached", "recomputed"};
    return fates[plan_fate(&((const struct job *)context)->plan, value)];
}

static void draw_cut(const struct job *job, FILE *out)
{
    static const char *const styles[] = {"color=gray", "", "shape=box,style=filled",
                                         "shape=ellipse"};
    const struct plan *plan = &job->plan;
    struct map nodes = {0};
    fputs("digraph mincut {\n", out);
    EACH(i, plan->considered)
        map_put(job->p->arena, &nodes, plan->considered.at[i], &plan->considered.at[i]);
    EACH(i, plan->considered) {
        const struct value *value = plan->considered.at[i];
        fprintf(out, "  v%u [label=\"%s", i, value->def ? ir_mnemonic(value->def) : "parameter");
        if (value->def && LLVMIsAInstruction(value->def->source) &&
            LLVMGetDebugLocLine(value->def->source))
            fprintf(out, "\\nline %u", LLVMGetDebugLocLine(value->def->source));
        fprintf(out, "\",%s];\n", styles[plan_fate(plan, value)]);
        for (unsigned j = 0; value->def && j < value->def->in.count; j++) {
            struct value **operand = map_get(&nodes, value->def->in.at[j]);
            if (operand)
                fprintf(out, "  v%u -> v%u;\n", (unsigned)(operand - plan->considered.at), i);
        }
    }
    fputs("}\n", out);
}

static void print_llvm(FILE *out, LLVMValueRef function)
{
    char *text = LLVMPrintValueToString(function);
    fputs(text, out);
    LLVMDisposeMessage(text);
}

void dump_stage(const struct job *job, enum stage stage)
{
#define STAGE_NAME(id, name, help) name,
    static const char *const names[] = {STAGES(STAGE_NAME)};
    static ir_remark *const remarks[STAGE_COUNT] = {
        [STAGE_TYPES] = types_remark,   [STAGE_ACTIVITY] = activity_remark,
        [STAGE_MEMORY] = memory_remark, [STAGE_USE] = fate_remark,
        [STAGE_PLAN] = fate_remark,
    };
    FILE *out = job->settings->dump_file;
    if (!(job->settings->dumps >> stage & 1))
        return;
    if (stage == STAGE_MINCUT) {
        draw_cut(job, out);
        return;
    }
    fprintf(out, "; %s of %s\n", names[stage], job->request->name);
    EACH(i, job->p->functions) {
        const struct function *f = job->p->functions.at[i];
        if (stage == STAGE_PREPARE)
            print_llvm(out, f->source);
        else if (f->active || stage <= STAGE_ACTIVITY)
            ir_print(out, job->p, f, remarks[stage], job);
    }
}
