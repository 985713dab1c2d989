#include "parallel/mpi.h"

#include "analysis/calls.h"
#include "analysis/opaque.h"
#include "linearize/linearizer.h"
#include "support/names.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

static const char own_prefix[] = "adcc_";

/* `roles` has a letter for each argument: s for a buffer that is sent, r for one that is received,
 * b for one that is both, # for a count of all its elements, t for a datatype, h for another
 * handle. A buffer has the first count and datatype that follow it. */
static const struct procedure {
    struct model model;
    const char *roles;
} procedures[] = {
#define PROCEDURE(name, arguments, roles) {{"MPI_" name, arguments, '.', MODEL_INACTIVE}, roles}
    PROCEDURE("Send", ".", "s#t..h"),
    PROCEDURE("Isend", "......w.", "s#t..h."),
    PROCEDURE("Recv", "W.....w.", "r#t..h."),
    PROCEDURE("Irecv", "W.....w.", "r#t..h."),
    PROCEDURE("Sendrecv", ".....W.....w.", "s#t..r#t..h."),
    PROCEDURE("Wait", "ww.", ".."),
    PROCEDURE("Waitall", ".ww.", "..."),
    PROCEDURE("Waitany", ".www.", "...."),
    PROCEDURE("Bcast", "W.", "b#t.h"),
    PROCEDURE("Reduce", ".W.", "sr#th.h"),
    PROCEDURE("Allreduce", ".W.", "sr#thh"),
    PROCEDURE("Gather", "...W.", "s#tr.t.h"),
    PROCEDURE("Gatherv", "...W.", "s#tr..t.h"),
    PROCEDURE("Scatter", "...W.", "s.tr#t.h"),
    PROCEDURE("Scatterv", "....W.", "s..tr#t.h"),
    PROCEDURE("Allgather", "...W.", "s#tr.th"),
    PROCEDURE("Allgatherv", "...W.", "s#tr..th"),
    PROCEDURE("Alltoall", "...W.", "s.tr.th"),
    PROCEDURE("Alltoallv", "....W.", "s..tr..th"),
    PROCEDURE("Barrier", ".", NULL),
    PROCEDURE("Abort", ".", NULL),
    PROCEDURE("Wtime", ".", NULL),
    PROCEDURE("Wtick", ".", NULL),
    PROCEDURE("Comm_rank", ".w", NULL),
    PROCEDURE("Comm_size", ".w", NULL),
    PROCEDURE("Type_size", ".w", NULL),
    PROCEDURE("Get_count", "..w", NULL),
    PROCEDURE("Cart_shift", "...w", NULL),
    PROCEDURE("Cart_coords", "...w", NULL),
    PROCEDURE("Cart_rank", "..w", NULL),
#undef PROCEDURE
};

static const struct procedure *find_procedure(LLVMValueRef function)
{
    const char *name = llvm_name(function);
    if (strncmp(name, own_prefix, strlen(own_prefix)) == 0)
        name += strlen(own_prefix);
    else if (!LLVMIsDeclaration(function))
        return NULL;
    for (size_t i = 0; !strncmp(name, "MPI_", 4) && i < COUNT(procedures); i++)
        if (!strcmp(name, procedures[i].model.name))
            return &procedures[i];
    return NULL;
}

const struct model *mpi_model(LLVMValueRef function)
{
    const struct procedure *procedure = find_procedure(function);
    return procedure ? &procedure->model : NULL;
}

static const char *roles_of(const struct op *op)
{
    const struct procedure *procedure =
        op->code == LLVMCall && op->verbatim && op->target && !op_is_constant(op)
            ? find_procedure(op->target)
            : NULL;
    return procedure ? procedure->roles : NULL;
}

bool mpi_communicates(const struct op *op)
{
    return roles_of(op) && strlen(roles_of(op)) == op->in.count;
}

struct buffer {
    struct value *pointer; /* NULL if there is no such buffer */
    unsigned kind;         /* that its datatype names; 0 if that is no constant, or another */
    int64_t count;         /* of its floats; 0 if that is no constant */
};

/* MPICH's datatypes are numbers, and Open MPI's are addresses. */
static const struct datatype {
    int32_t number;
    const char *symbol;
    unsigned kind, parts;
} datatypes[] = {
    {0x4c00080b, "ompi_mpi_double", KIND_DOUBLE, 1},
    {0x4c001041, "ompi_mpi_c_double_complex", KIND_DOUBLE, 2},
    {0x4c001035, "ompi_mpi_cxx_dblcplex", KIND_DOUBLE, 2},
    {0x4c001022, "ompi_mpi_dblcplex", KIND_DOUBLE, 2},
    {0x4c00040a, "ompi_mpi_float", KIND_FLOAT, 1},
    {0x4c000840, "ompi_mpi_c_float_complex", KIND_FLOAT, 2},
    {0x4c000834, "ompi_mpi_cxx_cplex", KIND_FLOAT, 2},
    {0x4c00081e, "ompi_mpi_cplex", KIND_FLOAT, 2},
    {0x4c000405, "ompi_mpi_int", KIND_INTEGER, 1},
    {0x4c000406, "ompi_mpi_unsigned", KIND_INTEGER, 1},
    {0x4c000807, "ompi_mpi_long", KIND_INTEGER, 1},
    {0x4c000808, "ompi_mpi_unsigned_long", KIND_INTEGER, 1},
    {0x4c000809, "ompi_mpi_long_long_int", KIND_INTEGER, 1},
    {0x4c000819, "ompi_mpi_unsigned_long_long", KIND_INTEGER, 1},
    {0x4c000439, "ompi_mpi_int32_t", KIND_INTEGER, 1},
    {0x4c00083a, "ompi_mpi_int64_t", KIND_INTEGER, 1},
    {0x4c00043d, "ompi_mpi_uint32_t", KIND_INTEGER, 1},
    {0x4c00083e, "ompi_mpi_uint64_t", KIND_INTEGER, 1},
};

static struct datatype find_datatype(const struct value *type)
{
    int64_t number = 0;
    ir_integer(type, &number);
    const char *symbol = LLVMIsAGlobalVariable(type->constant) ? llvm_name(type->constant) : "";
    for (size_t i = 0; i < COUNT(datatypes); i++)
        if (number == datatypes[i].number || !strcmp(symbol, datatypes[i].symbol))
            return datatypes[i];
    return (struct datatype){0};
}

/* Side 0 is sent and side 1 received. A constant that is no address is null or MPI_IN_PLACE. */
static struct buffer buffer_of(const struct op *call, unsigned side)
{
    const char *roles = roles_of(call);
    const char *at = mpi_communicates(call) ? strpbrk(roles, side ? "rb" : "sb") : NULL;
    struct value *pointer = at ? call->in.at[at - roles] : NULL;
    if (!pointer || (pointer->constant && !llvm_base_global(pointer->constant)))
        return (struct buffer){0};
    const char *type = strchr(at, 't');
    struct datatype datatype = find_datatype(call->in.at[type - roles]);
    int64_t count = 0;
    if (type[-1] == '#')
        ir_integer(call->in.at[type - 1 - roles], &count);
    return (struct buffer){pointer, datatype.kind, count * datatype.parts};
}

enum { SHORT_BUFFER = 64 };

static bool is_short(struct buffer buffer)
{
    return buffer.count > 0 && buffer.count <= SHORT_BUFFER;
}

void mpi_constrain(struct types *t, const struct op *call)
{
    for (unsigned side = 0; side < 2; side++) {
        struct buffer buffer = buffer_of(call, side);
        if (!buffer.kind)
            continue;
        struct place place = types_pointee(t, buffer.pointer);
        uint64_t width = kind_width(buffer.kind);
        if (!is_short(buffer) && buffer.kind != KIND_INTEGER)
            objects_fold(&t->objects, place, width, true);
        objects_mark(&t->objects, place,
                     is_short(buffer) && buffer.kind != KIND_INTEGER ? width * buffer.count : width,
                     buffer.kind);
    }
}

/* The bytes that a buffer may cover. `kind` is 0 unless they are floats throughout. */
struct cover {
    VEC(struct cell *) cells;
    unsigned kind;
};

static struct cover cover_of(struct activities *a, struct buffer buffer)
{
    struct cover cover = {0};
    if (!buffer.pointer)
        return cover;
    struct place place = types_pointee(a->t, buffer.pointer);
    const struct object *object = place.object;
    unsigned kind = buffer.kind ? buffer.kind : cell_kinds(place_cell(place));
    uint64_t width = kind_width(kind);
    bool repeats = object->period == width && place.offset >= object->fold_start;
    if (buffer.kind == KIND_INTEGER) {
        PUSH(a->p->arena, cover.cells, place_cell(place));
    } else if ((kind == KIND_FLOAT || kind == KIND_DOUBLE) && (buffer.kind || repeats)) {
        cover.kind = kind;
        for (uint64_t i = 0; i < (is_short(buffer) && !repeats ? buffer.count : 1) * width; i++)
            PUSH(a->p->arena, cover.cells,
                 objects_cell(&a->t->objects, place_plus(place, (int64_t)i)));
    } else {
        EACH(i, object->cells)
            if (place_distance(place, object->cells.at[i]) >= 0)
                PUSH(a->p->arena, cover.cells, object->cells.at[i]);
    }
    return cover;
}

void mpi_connect(struct activities *a, struct op *op)
{
    struct buffer buffer = buffer_of(op, 1);
    struct cover cover = cover_of(a, buffer);
    for (unsigned i = 0; cover.kind && i < cover.cells.count; i++)
        activity_edge(a, value_cell(a, buffer.pointer, 0), cover.cells.at[i], KIND_POINTER,
                      cover.kind);
}

/* What is received into may be sent from too, in place. */
void mpi_want(struct activities *a, void (*want)(struct activities *, struct cell *, unsigned))
{
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body)
            for (unsigned side = 0; side < 2 && mpi_communicates(op); side++) {
                struct cover cover = cover_of(a, buffer_of(op, side));
                EACH(j, cover.cells)
                    want(a, cover.cells.at[j], cover.cells.at[j]->carries & KIND_LINEAR);
            }
}

struct facts {
    unsigned active, wanted;
};

static struct facts facts_of(struct cover cover)
{
    struct facts facts = {0};
    EACH(i, cover.cells) {
        facts.active |= cell_active(cover.cells.at[i]);
        facts.wanted |= cover.cells.at[i]->wanted & cell_kinds(cover.cells.at[i]) & KIND_REAL;
    }
    return facts;
}

static const char *buffer_objection(struct activities *a, struct buffer buffer)
{
    if (!buffer.pointer)
        return NULL;
    struct cover cover = cover_of(a, buffer);
    unsigned active = facts_of(cover).active;
    const struct object *object = types_pointee(a->t, buffer.pointer).object;
    bool untouched = object->reach & REACH_SEEDED && !cover.cells.count;
    if (active & KIND_LINEAR & ~cover.kind || untouched)
        return "has a buffer of active data, and a datatype that is not known to be MPI_DOUBLE or "
               "MPI_FLOAT";
    if (active & KIND_LINEAR && object->dynamic)
        return "has a buffer of active data that has no shadow, or that holds other types too";
    return NULL;
}

/* These would see the headers that messages of floats get, or miss one, or end what the reverse
 * sweep needs. */
static bool disturbs_messages(const char *name)
{
    static const char *const patterns[] = {
        "*probe*", "*send*",  "*recv*",    "test",       "test[as]*",        "wait*",
        "start*",  "cancel*", "request_*", "comm_free*", "comm_disconnect*", "finalize*",
    };
    for (size_t i = 0; i < COUNT(patterns); i++)
        if (!fnmatch(patterns[i], name, FNM_CASEFOLD))
            return true;
    return false;
}

/* What reaches such a call may be wanted on another rank, if not on this one. */
static const char *unsupported(struct activities *a, const struct op *call)
{
    const char *name = llvm_name(call->target);
    name += *name == 'P' || *name == 'p';
    const struct cell *in = map_get(&a->inputs, call);
    if (strncasecmp(name, "MPI_", 4) != 0 || !LLVMIsDeclaration(call->target))
        return NULL;
    if (disturbs_messages(name + 4))
        return "is not supported";
    return in && in->carries & KIND_LINEAR ? "is not supported, and active data reaches it" : NULL;
}

static const char *objection(struct activities *a, const struct op *call)
{
    if (!mpi_communicates(call))
        return unsupported(a, call);
    if (call->region->function->threaded)
        return "is called inside a parallel region";
    if (a->request->nested || a->request->width > 1)
        return "has neither second derivatives nor a vector mode";
    const char *why = buffer_objection(a, buffer_of(call, 0));
    return why ? why : buffer_objection(a, buffer_of(call, 1));
}

const char *mpi_refusal(struct activities *a, const struct op *op)
{
    const char *why = op->code == LLVMCall && op->target ? objection(a, op) : NULL;
    return why ? arena_printf(a->p->arena, "'%s' %s", llvm_name(op->target), why) : NULL;
}

/* Appends a buffer's shadow and the width of the floats in it that matter. */
static void pass_shadow(struct linearizer *l, struct buffer buffer, value_list *arguments)
{
    struct cover cover = cover_of(l->a, buffer);
    struct facts facts = facts_of(cover);
    struct value *null = build_zero(&l->b, l->p->ptr);
    struct value *shadow = facts.active & cover.kind ? mirror_of(l, buffer.pointer) : NULL;
    PUSH(l->p->arena, *arguments,
         shadow ? build_select(&l->b, has_shadow(l, buffer.pointer), shadow, null) : null);
    PUSH(l->p->arena, *arguments,
         build_size(&l->b, shadow         ? kind_width(cover.kind)
                           : facts.wanted ? kind_width(facts.wanted)
                                          : 0));
}

/* Open MPI's handles are pointers. A wait has none, so the rest of the program tells. */
static bool is_open_mpi(const struct program *p)
{
    EACH_FUNCTION(function, p->module) {
        const struct procedure *procedure = find_procedure(function);
        const char *at = procedure && procedure->roles ? strchr(procedure->roles, 'h') : NULL;
        if (at && LLVMIsDeclaration(function) && LLVMCountParams(function) > at - procedure->roles)
            return llvm_is_pointer(LLVMTypeOf(LLVMGetParam(function, at - procedure->roles)));
    }
    return false;
}

static struct value *begin_call(struct linearizer *l, const struct op *call)
{
    struct builder *b = &l->b;
    value_list in = {0};
    if (!l->mpi_abi)
        l->mpi_abi = is_open_mpi(l->p) ? "adcc_mpi_open" : "adcc_mpi_mpich";
    PUSH(l->p->arena, in, build_tape(b));
    PUSH(l->p->arena, in, build_runtime(b, l->mpi_abi, NULL, 0));
    PUSH(l->p->arena, in, build_size(b, l->forward));
    pass_shadow(l, buffer_of(call, 0), &in);
    pass_shadow(l, buffer_of(call, 1), &in);
    return build_runtime(b, "adcc_mpi_begin", in.at, in.count);
}

void mpi_linearize(struct linearizer *l, struct op *call)
{
    struct builder *b = &l->b;
    struct value *record = begin_call(l, call);
    value_list in = {0};
    EACH(i, call->in) {
        struct value *argument = call->in.at[i];
        if (strchr("th", roles_of(call)[i]))
            argument = llvm_is_pointer(argument->type)
                           ? build_cast(b, LLVMPtrToInt, argument, l->p->i64)
                           : build_resize(b, argument, l->p->i64, false);
        PUSH(l->p->arena, in, argument);
    }
    PUSH(l->p->arena, in, record);
    struct value *error = build_runtime(
        b, arena_printf(l->p->arena, "%s%s", own_prefix, llvm_name(call->target)), in.at, in.count);
    error->def->arguments = call->arguments;
    if (!l->forward)
        build_undo(b, "adcc_mpi_undo", VALUES(record));
    EACH(i, call->out)
        ir_replace(call->out.at[i], i ? build_zero(b, call->out.at[i]->type) : error);
    ir_remove(call);
}
