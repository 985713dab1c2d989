/* Numbers that the library prints or writes have no derivative when they are read again. These
 * edges follow them through streams, files, text and the environment, so that reading one back is
 * refused. Streams that may or may not be one file are left for the run to compare. */
#include "analysis/activity.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "analysis/opaque.h"
#include "parallel/mpi.h"
#include "runtime/files.h"

#include <string.h>

enum encoding { AS_TEXT, AS_BYTES, ENCODINGS };
enum { LOOK_DEPTH = 3 };

/* Stands for everything behind a file descriptor or a Fortran unit, which are only numbers. */
static struct object numbered_files;
static struct object environment;
/* Fortran's units 0, 5 and 6, by number. */
static struct object standard_units[7];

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

/* NULL if it has none, or is a namesake with too few arguments. */
static const struct channel *channel_of(const struct op *call)
{
    const struct channel *channel = call->callee ? NULL : model_channel(call->target);
    return channel && strlen(channel->roles) <= call->in.count ? channel : NULL;
}

static bool reads_integer(const struct op *call)
{
    return call->in.count && call_is(call, MODEL_INACTIVE) && call_model(call)->result == 'v';
}

static char role_at(const struct channel *channel, unsigned index)
{
    return (char)(channel && index < strlen(channel->roles) ? channel->roles[index] : '.');
}

struct value *channel_operand(const struct channel *channel, const struct op *call, char role)
{
    const char *at = strchr(channel->roles, role);
    struct value *operand = at ? call->in.at[at - channel->roles] : NULL;
    return operand && llvm_is_pointer(operand->type) == !strchr("duU", role) ? operand : NULL;
}

/* NULL for the standard streams, which the run compares with other files. */
static struct object *described_file(struct value *descriptor)
{
    int64_t n;
    return !descriptor || (ir_integer(descriptor, &n) && n <= 2) ? NULL : &numbered_files;
}

static struct object *unit_file(struct value *unit)
{
    int64_t n;
    return ir_integer(unit, &n) && (n == 0 || n == 5 || n == 6) ? &standard_units[n]
                                                                : &numbered_files;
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

static bool is_only_real(struct cell *cell)
{
    return is_real(cell) && !(cell_kinds(cell) & ~KIND_REAL);
}

/* Characters that are the bytes of a float. */
static void connect_bytes(struct activities *a, struct value *pointer, struct object *to)
{
    if (to && is_only_real(first_cell(a, pointer)))
        pass(a, first_cell(a, pointer), medium(a, to, AS_BYTES));
}

/* A std::string among floats may look like one, so a C++ function must ask for characters. */
static bool takes_characters(const struct op *call)
{
    const char *name = llvm_name(call->target);
    return strncmp(name, "_Z", 2) != 0 || strstr(name, "PKc") || strstr(name, "IPc");
}

/* The program may copy text itself, and change some characters on the way. */
static void connect_character(struct activities *a, const struct value *value, struct object *to,
                              unsigned depth)
{
    const struct op *op = value->def;
    if (!op)
        return;
    if (op->code == LLVMLoad)
        connect_bytes(a, op->in.at[0], to);
    if (op->code == LLVMLoad || (op->code == LLVMCall && reads_integer(op)))
        pass_media(a, pointee(a, op->in.at[0]), to);
    if (op->code == LLVMTrunc || op->code == LLVMZExt || op->code == LLVMSExt)
        connect_character(a, op->in.at[0], to, depth);
    for (unsigned i = 0; depth && i < 2; i++)
        if (op->code == LLVMSelect || op->code == OP_IF)
            connect_character(
                a, op->arm[i] ? op->arm[i]->yields.at[value->position] : op->in.at[i + 1], to,
                depth - 1);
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
    for (unsigned i = 1; takes_characters(call) && i < call->in.count; i++)
        connect_bytes(a, call->in.at[i], pointee(a, string));
    struct cell *start = first_cell(a, string);
    if (!start || !cell_target(start))
        return;
    share_media(a, pointee(a, string), cell_target(start));
    connect_characters(a, call, cell_target(start));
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

static void pass_cells(struct activities *a, const struct object *from, struct cell *to)
{
    EACH(i, from->cells)
        pass(a, from->cells.at[i], to);
}

static void connect_output(struct activities *a, struct op *call, struct object *to)
{
    const struct channel *channel = channel_of(call);
    EACH(i, call->in) {
        struct object *from = pointee(a, call->in.at[i]);
        char role = role_at(channel, i);
        if (!llvm_is_pointer(call->in.at[i]->type) && is_float_bits(a, call->in.at[i]))
            pass(a, value_cell(a, call->in.at[i], 0),
                 medium(a, to, role == 'c' ? AS_BYTES : AS_TEXT));
        if (role == 'c')
            connect_character(a, call->in.at[i], to, LOOK_DEPTH);
        if (!from || from == to)
            continue;
        if (takes_characters(call) && call_is(call, MODEL_INACTIVE) &&
            model_argument(call_model(call), i) == '.')
            connect_bytes(a, call->in.at[i], to);
        pass_media(a, from, to);
        if (role == 'b')
            pass_cells(a, from, medium(a, to, AS_BYTES));
        object_list parts = role == 'v' || role == 'l' ? reachable(a, from) : (object_list){0};
        EACH(j, parts) {
            pass_media(a, parts.at[j], to);
            pass_cells(a, parts.at[j], medium(a, to, role == 'v' ? AS_BYTES : AS_TEXT));
        }
    }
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
    if (channel_of(call))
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

static bool is_read_only(const struct object *object)
{
    return object->globals.count && LLVMIsAGlobalVariable(object->globals.at[0]) &&
           LLVMIsGlobalConstant(object->globals.at[0]);
}

/* Code with no model may copy text between all that it reaches, and parse it. */
static void connect_unseen(struct activities *a, struct op *call, struct object *file)
{
    struct object *text = NEW(a->p->arena, struct object);
    struct cell *back = returning(a, call);
    pass_media(a, file, text);
    for (enum encoding e = 0; e < ENCODINGS; e++)
        pass(a, medium(a, text, e), back);
    for (unsigned i = 0; i < call->in.count + call->out.count; i++) {
        bool result = i >= call->in.count;
        struct value *value = result ? call->out.at[i - call->in.count] : call->in.at[i];
        if (result && llvm_is_float(value->type))
            pass(a, back, value_cell(a, value, 0));
        object_list reached = reachable(a, pointee(a, value));
        EACH(j, reached) {
            struct object *object = reached.at[j];
            pass_media(a, object, text);
            if (is_read_only(object) || (!result && !call_may_write_through(call, i)))
                continue;
            pass_media(a, text, object);
            EACH(k, object->cells)
                if (is_real(object->cells.at[k]))
                    pass(a, back, object->cells.at[k]);
        }
    }
}

/* `file` is what the call reads, unless an argument is. */
static void connect_input(struct activities *a, struct op *call, const struct model *model,
                          struct object *file, struct value *to)
{
    bool raw = strchr(model->arguments, 'n');
    const char *stream = strchr(model->arguments, 'o');
    struct object *from =
        file ? file : pointee(a, call->in.at[stream ? stream - model->arguments : 0]);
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

static void connect_result(struct activities *a, struct op *call, const struct model *model,
                           struct object *file)
{
    struct object *first = pointee(a, call->in.at[0]), *result = pointee(a, call->out.at[0]);
    if (llvm_is_float(call->out.at[0]->type)) {
        connect_input(a, call, model, NULL, call->out.at[0]);
    } else if (model->result == 'v' && first) {
        /* It matters only where it becomes the bits of a float. */
        for (enum encoding e = 0; e < ENCODINGS; e++)
            pass(a, medium(a, file ? file : first, e), returning(a, call));
        pass(a, returning(a, call), value_cell(a, call->out.at[0], 0));
    } else if (result && result != first) {
        pass_media(a, first, result);
        connect_characters(a, call, result);
    }
}

static void connect_modelled(struct activities *a, struct op *call, const struct model *model,
                             struct object *file)
{
    if (call->out.count)
        connect_result(a, call, model, file);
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
            connect_input(a, call, model, file, call->in.at[i]);
        else if (strchr("wso", letter))
            connect_output(a, call, pointee(a, call->in.at[i]));
        if (letter == 'w' && is_only_real(first_cell(a, call->in.at[i])))
            connect_characters(a, call, pointee(a, call->in.at[i]));
    }
}

static void connect_opening(struct activities *a, struct op *call, const struct channel *channel)
{
    unsigned last = (unsigned)strlen(channel->roles) - 1;
    char role = channel->roles[last];
    struct value *source = channel_operand(channel, call, role);
    if (!source || (!last && !call->out.count))
        return;
    if (role == 'e' || role == 'E') {
        share_media(a, pointee(a, role == 'e' ? source : call->out.at[0]), &environment);
        return;
    }
    struct object *stream = pointee(a, role == 'u' || !last ? call->out.at[0] : call->in.at[0]);
    if (role == 'U')
        share_media(a, unit_file(source), &numbered_files);
    else
        share_media(a, stream,
                    role == 'u'   ? unit_file(source)
                    : role == 'd' ? described_file(source)
                                  : pointee(a, source));
    if (stream && (role == 'n' || role == 'N'))
        PUSH(a->p->arena, a->file_calls, (struct file_use){call, channel, stream, stream, 0, 0});
}

/* Gives what the call reads, if that is a file. */
static struct object *connect_transfer(struct activities *a, struct op *call,
                                       const struct channel *channel)
{
    struct value *stream = channel_operand(channel, call, 'f');
    struct object *shared = described_file(channel_operand(channel, call, 'd'));
    struct file_use use = {call, channel, .descriptor = channel->directions == CHANNEL_OUT};
    if (channel->directions & CHANNEL_OUT)
        use.out = stream ? pointee(a, stream) : NEW(a->p->arena, struct object);
    if (channel->directions & CHANNEL_IN)
        use.in = stream ? pointee(a, stream) : NEW(a->p->arena, struct object);
    struct object *mapping =
        use.in && use.out && call->out.count ? pointee(a, call->out.at[0]) : NULL;
    if (mapping) {
        pass_media(a, mapping, use.out);
        pass_cells(a, mapping, medium(a, use.out, AS_BYTES));
    } else if (use.out) {
        connect_output(a, call, use.out);
        pass_media(a, use.out, shared);
    } else {
        pass_media(a, shared, use.in);
    }
    PUSH(a->p->arena, a->file_calls, use);
    return use.in;
}

static void note_standard_stream(struct activities *a, struct op *call)
{
    static const struct channel standard = {"", "", 0};
    struct object *stream = pointee(a, call->in.at[0]);
    for (unsigned i = 0; stream && i < stream->globals.count; i++) {
        int descriptor = model_standard_stream(stream->globals.at[i]);
        if (descriptor >= 0)
            PUSH(a->p->arena, a->file_calls,
                 (struct file_use){call, &standard, descriptor ? stream : NULL,
                                   descriptor ? NULL : stream, (unsigned)descriptor, 0});
    }
}

void activity_connect_serialized(struct activities *a, struct op *op)
{
    /* What the program declares inactive has been cut off on purpose. */
    if (op_is_constant(op))
        return;
    if (is_memory_copy(op))
        pass_media(a, pointee(a, op->in.at[1]), pointee(a, op->in.at[0]));
    if (op->code == LLVMStore && llvm_scalar_type(op->in.at[0]->type) == a->p->i8)
        connect_character(a, op->in.at[0], pointee(a, op->in.at[1]), LOOK_DEPTH);
    if (op->code != LLVMCall || !op->target || mpi_model(op->target))
        return;
    const struct channel *channel = channel_of(op);
    if (channel && channel->directions == CHANNEL_CREATES && op->out.count &&
        pointee(a, op->out.at[0]))
        PUSH(a->p->arena, a->file_calls, (struct file_use){op, channel, .flags = FILE_FRESH});
    if (!op->in.count)
        return;
    struct object *file = NULL;
    if (channel && channel->directions == CHANNEL_OPENS)
        connect_opening(a, op, channel);
    else if (channel && channel->directions & (CHANNEL_IN | CHANNEL_OUT))
        file = connect_transfer(a, op, channel);
    const struct model *model = call_is(op, MODEL_INACTIVE) ? call_model(op) : NULL;
    if (map_get(&a->inputs, op) && !call_is_ruled(op)) {
        connect_unseen(a, op, file);
    } else if (model && (!model_declared(op->target) || strpbrk(model->arguments, "pt"))) {
        note_standard_stream(a, op);
        connect_modelled(a, op, model, file);
    }
}

static unsigned flags_of(struct activities *a, const struct file_use *use)
{
    bool maps = use->channel->directions == (CHANNEL_IN | CHANNEL_OUT);
    unsigned flags = use->flags;
    for (enum encoding e = 0; e < ENCODINGS; e++) {
        if (use->out && medium(a, use->out, e)->carries)
            flags |= FILE_SENDS << e;
        if (use->in && medium(a, use->in, e)->wanted)
            flags |= (FILE_RECEIVES | (maps ? FILE_MAPPED : 0)) << e;
    }
    return flags;
}

void activity_find_file_uses(struct activities *a)
{
    unsigned all = 0;
    EACH(i, a->file_calls)
        all |= a->file_calls.at[i].flags = flags_of(a, &a->file_calls.at[i]);
    for (unsigned i = 0; all / FILE_RECEIVES & all & FILE_EITHER && i < a->file_calls.count; i++)
        if (a->file_calls.at[i].flags)
            map_put(a->p->arena, &a->file_uses, a->file_calls.at[i].call, &a->file_calls.at[i]);
}
