/* Numbers that the library prints or writes have no derivative when they are read again. These
 * edges follow them through streams, files and text, so that reading one back is refused. */
#include "analysis/activity.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "analysis/opaque.h"
#include "parallel/mpi.h"

#include <fnmatch.h>
#include <string.h>

enum encoding { AS_TEXT, AS_BYTES, ENCODINGS };

/* Stands for everything behind a file descriptor or a Fortran unit, which are only numbers. */
static struct object numbered_files;

/* Stands for what has been written to the stream or the characters. */
static struct cell *medium(struct activities *a, struct object *object, enum encoding encoding)
{
    struct cell *cells = map_get(&a->media, object);
    if (!cells) {
        cells = NEW_ARRAY(a->p->arena, struct cell, ENCODINGS);
        map_put(a->p->arena, &a->media, object, cells);
    }
    return &cells[encoding];
}

static void pass(struct activities *a, struct cell *from, struct cell *to)
{
    activity_edge(a, from, to, KIND_REAL, KIND_REAL);
}

static void pass_media(struct activities *a, struct object *from, struct object *to)
{
    for (enum encoding e = 0; from && to && e < ENCODINGS; e++)
        pass(a, medium(a, from, e), medium(a, to, e));
}

static void share_media(struct activities *a, struct object *x, struct object *y)
{
    pass_media(a, x, y);
    pass_media(a, y, x);
}

static struct object *pointee(struct activities *a, struct value *value)
{
    return llvm_is_pointer(value->type) && !ir_is_zero(value) ? types_pointee(a->t, value).object
                                                              : NULL;
}

static struct cell *first_cell(struct activities *a, struct value *pointer)
{
    return pointee(a, pointer) ? place_cell(types_pointee(a->t, pointer)) : NULL;
}

static bool is_named(const struct op *call, const char *pattern)
{
    return fnmatch(pattern, llvm_name(call->target), 0) == 0;
}

/* NULL for the standard streams, to which a program only reports. */
static struct object *numbered_file(struct value *number, bool fortran)
{
    int64_t n;
    bool standard = ir_integer(number, &n) && (fortran ? n == 0 || n == 5 || n == 6 : n <= 2);
    return standard ? NULL : &numbered_files;
}

static bool is_real(struct cell *cell)
{
    return cell && cell_kinds(cell) & KIND_REAL;
}

/* The cell that is active if the call brings back a number whose derivative is needed. */
static struct cell *returning(struct activities *a, struct op *call)
{
    if (!map_get(&a->read_back, call))
        map_put(a->p->arena, &a->read_back, call, NEW(a->p->arena, struct cell));
    return map_get(&a->read_back, call);
}

/* The program reads a std::string's characters with no call, and may take them for floats. */
static void connect_characters(struct activities *a, struct op *call, struct object *characters)
{
    EACH(i, characters->cells)
        if (is_real(characters->cells.at[i])) {
            pass(a, medium(a, characters, AS_BYTES), returning(a, call));
            pass(a, returning(a, call), characters->cells.at[i]);
        }
}

static void connect_string(struct activities *a, struct op *call, struct value *string)
{
    for (unsigned i = 1; i < call->in.count; i++) {
        struct cell *source = first_cell(a, call->in.at[i]);
        if (is_real(source) && !(cell_kinds(source) & ~KIND_REAL))
            pass(a, source, medium(a, pointee(a, string), AS_BYTES));
    }
    struct cell *start = first_cell(a, string);
    if (!start || !cell_target(start))
        return;
    share_media(a, pointee(a, string), cell_target(start));
    connect_characters(a, call, cell_target(start));
}

static void connect_output(struct activities *a, struct op *call, struct object *to)
{
    bool raw = ir_calls(call, "write") || ir_calls(call, "fwrite") ||
               ir_calls(call, "fwrite_unlocked") || ir_calls(call, "_ZNSo5writeEPKcl");
    EACH(i, call->in) {
        struct object *from = pointee(a, call->in.at[i]);
        if (llvm_is_float(call->in.at[i]->type))
            pass(a, value_cell(a, call->in.at[i], 0), medium(a, to, AS_TEXT));
        if (!from || from == to)
            continue;
        pass_media(a, from, to);
        if (is_named(call, "_ZNSt1[34]basic_*f*IcSt11char_traitsIcEE*"))
            pass_media(a, to, from); /* the name that a C++ file is opened by */
        if (is_named(call, "_FortranAioOutputDescriptor") && first_cell(a, call->in.at[i]))
            from = cell_target(first_cell(a, call->in.at[i]));
        else if (!raw)
            continue;
        for (unsigned j = 0; from && j < from->cells.count; j++)
            pass(a, from->cells.at[j], medium(a, to, raw ? AS_BYTES : AS_TEXT));
    }
}

typedef VEC(struct object *) object_list;

static object_list reachable(struct activities *a, struct object *start)
{
    object_list found = {0};
    struct map seen = {0};
    if (start && map_add(a->p->arena, &seen, start))
        PUSH(a->p->arena, found, start);
    EACH(i, found)
        EACH(j, found.at[i]->cells) {
            struct object *next = cell_target(found.at[i]->cells.at[j]);
            if (next && map_add(a->p->arena, &seen, next))
                PUSH(a->p->arena, found, next);
        }
    return found;
}

/* A writer of Rust's may be any structure, with characters or a file somewhere inside. */
static void connect_printed(struct activities *a, struct op *call, struct value *printed)
{
    struct cell *text = NEW(a->p->arena, struct cell);
    object_list sources = reachable(a, pointee(a, printed));
    EACH(i, sources) {
        pass(a, medium(a, sources.at[i], AS_TEXT), text);
        EACH(j, sources.at[i]->cells)
            pass(a, sources.at[i]->cells.at[j], text);
    }
    object_list sinks = reachable(a, pointee(a, call->in.at[0]));
    if (is_named(call, "*4core3fmt5write*"))
        PUSH(a->p->arena, sinks, &numbered_files);
    EACH(i, sinks)
        pass(a, text, medium(a, sinks.at[i], AS_TEXT));
}

/* No edge leads from the digits to the number, so that counts as wanted. */
static void connect_parsed(struct activities *a, struct op *call, struct value *text)
{
    pass(a, medium(a, pointee(a, text), AS_TEXT), returning(a, call));
    returning(a, call)->wanted = KIND_REAL;
}

/* Fortran's input of arrays, records and namelists is unseen code, which reads its unit too. */
static void connect_unseen_input(struct activities *a, struct op *call)
{
    struct cell *in = map_get(&a->inputs, call);
    for (enum encoding e = 0; in && pointee(a, call->in.at[0]) && e < ENCODINGS; e++)
        pass(a, medium(a, pointee(a, call->in.at[0]), e), in);
}

static void connect_input(struct activities *a, struct op *call, const struct model *model,
                          struct value *to)
{
    bool raw = strchr(model->arguments, 'n');
    const char *stream = strchr(model->arguments, 'o');
    struct object *from = pointee(a, call->in.at[stream ? stream - model->arguments : 0]);
    if (raw && !stream && !from)
        from = numbered_file(call->in.at[0], false);
    if (!from)
        return;
    struct cell *back = returning(a, call);
    pass(a, medium(a, from, raw ? AS_BYTES : AS_TEXT), back);
    if (llvm_is_float(to->type)) {
        pass(a, back, value_cell(a, to, 0));
        return;
    }
    if (raw)
        pass(a, medium(a, from, AS_TEXT), medium(a, pointee(a, to), AS_TEXT));
    EACH(i, pointee(a, to)->cells) {
        struct cell *cell = pointee(a, to)->cells.at[i];
        if (is_real(cell) && (raw || cell == first_cell(a, to)))
            pass(a, back, cell);
    }
}

static void connect_result(struct activities *a, struct op *call, const struct model *model)
{
    struct object *first = pointee(a, call->in.at[0]), *result = pointee(a, call->out.at[0]);
    if (llvm_is_float(call->out.at[0]->type)) {
        connect_input(a, call, model, call->out.at[0]);
    } else if (ir_calls(call, "fopen") || ir_calls(call, "fopen64") ||
               is_named(call, "_FortranAioBeginInternal*")) {
        share_media(a, first, result);
    } else if (is_named(call, "_FortranAioBegin*put") || ir_calls(call, "fdopen")) {
        struct value *number = call->in.at[is_named(call, "*Formatted*") ? 3 : 0];
        share_media(a, numbered_file(number, !ir_calls(call, "fdopen")), result);
    } else if (result && result != first) {
        pass_media(a, first, result);
        connect_characters(a, call, result);
    }
}

void activity_connect_serialized(struct activities *a, struct op *call)
{
    if (is_memory_copy(call))
        pass_media(a, pointee(a, call->in.at[1]), pointee(a, call->in.at[0]));
    if (call_is_fortran_input(call))
        connect_unseen_input(a, call);
    const struct model *model = call_is(call, MODEL_INACTIVE) ? call_model(call) : NULL;
    /* What the program declares inactive has been cut off on purpose. */
    if (!model || !call->in.count || !call->target ||
        (model_declared(call->target) && !strpbrk(model->arguments, "pt")) ||
        op_is_constant(call) || mpi_model(call->target))
        return;
    if (call->out.count)
        connect_result(a, call, model);
    if ((ir_calls(call, "write") || ir_calls(call, "dprintf")) &&
        numbered_file(call->in.at[0], false))
        connect_output(a, call, &numbered_files);
    EACH(i, call->in) {
        char letter = model_argument(model, i);
        if (!pointee(a, call->in.at[i]))
            continue;
        if (letter == 'p')
            connect_printed(a, call, call->in.at[i]);
        if (letter == 't')
            connect_parsed(a, call, call->in.at[i]);
        if (letter == 's')
            connect_string(a, call, call->in.at[i]);
        if (letter == 'W')
            connect_input(a, call, model, call->in.at[i]);
        else if (strchr("wso", letter))
            connect_output(a, call, pointee(a, call->in.at[i]));
    }
}
