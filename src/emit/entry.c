/* The functions that request.h describes. They open and close the tape around the entry, and
 * translate between the request's arguments and the entry's leaves. */
#include "emit/emitter.h"

#include "emit/lanes.h"
#include "ir/build.h"
#include "runtime/stream.h"

/* A split tape is known by its first record: the address of the tape, the stream of a replay if
 * there is one, then the entry's frame. */
enum { HANDLE_BYTES = 8 };

typedef VEC(LLVMTypeRef) type_list;

struct wrapper {
    struct emitter *e;
    struct boundary boundary;
    const struct function *entry;
    LLVMTypeRef result; /* of the primal */
    unsigned param_leaves;
};

static void begin(struct wrapper *w, const char *name, type_list params, type_list results)
{
    struct emitter *e = w->e;
    LLVMTypeRef result = LLVMStructTypeInContext(e->p->context, results.at, results.count, false);
    e->llvm = LLVMAddFunction(e->p->module, name,
                              LLVMFunctionType(result, params.at, params.count, false));
    llvm_copy_target(w->entry->source, e->llvm);
    LLVMPositionBuilderAtEnd(e->builder, emit_block(e));
}

static void end(struct wrapper *w, llvm_list leaves)
{
    struct emitter *e = w->e;
    LLVMBuildRet(e->builder,
                 emit_assemble(e, LLVMGetReturnType(LLVMGlobalGetValueType(e->llvm)), &leaves.at));
}

/* Appends, in the entry's order, the shadows of the leaves that have a port of one sort. */
static void pass_shadows(struct wrapper *w, llvm_list *arguments, const struct function *to,
                         const struct port *ports, llvm_list shadows, enum form_sort sort)
{
    EACH(i, shadows)
        if (ports[i].sort == sort)
            PUSH(w->e->p->arena, *arguments,
                 emit_leaf_to_vector(w->e, shadows.at[i],
                                     to->body->params.at[arguments->count]->type));
}

static llvm_list primal_arguments(struct wrapper *w, unsigned *next)
{
    struct emitter *e = w->e;
    llvm_list primals = {0}, shadows = {0};
    for (unsigned i = 0; i < LLVMCountParams(e->request->primal); i++) {
        emit_disassemble(e, LLVMGetParam(e->llvm, *next), &primals);
        bool duplicated = e->request->parameters[i].activity == ACTIVITY_DUP;
        *next += duplicated;
        (duplicated ? emit_lanes_to_leaves : emit_disassemble)(e, LLVMGetParam(e->llvm, (*next)++),
                                                               &shadows);
    }
    pass_shadows(w, &primals, w->entry, w->boundary.parameters, shadows, FORM_MIRROR);
    if (e->request->mode == MODE_TANGENT)
        pass_shadows(w, &primals, w->entry, w->boundary.parameters, shadows, FORM_TANGENT);
    return primals;
}

static void pass_seeds(struct wrapper *w, llvm_list *arguments, const struct function *to,
                       unsigned param)
{
    llvm_list seeds = {0};
    if (w->e->request->result == ACTIVITY_OUT && !llvm_is_void(w->result))
        emit_lanes_to_leaves(w->e, LLVMGetParam(w->e->llvm, param), &seeds);
    pass_shadows(w, arguments, to, w->boundary.results, seeds, FORM_TANGENT);
}

/* An exception that leaves the request closes its tape. */
static llvm_list call(struct wrapper *w, const struct function *f, llvm_list arguments,
                      LLVMValueRef tape)
{
    struct emitter *e = w->e;
    LLVMValueRef callee = e->functions[f->id], result;
    LLVMTypeRef type = LLVMGlobalGetValueType(callee);
    PUSH(e->p->arena, arguments, tape);
    if (LLVMIsNull(tape) || llvm_attribute(callee, LLVMAttributeFunctionIndex, "nounwind") ||
        llvm_attribute(e->request->primal, LLVMAttributeFunctionIndex, "nounwind")) {
        result = LLVMBuildCall2(e->builder, type, callee, arguments.at, arguments.count, "");
    } else {
        LLVMValueRef personality = LLVMHasPersonalityFn(callee)
                                       ? LLVMGetPersonalityFn(callee)
                                       : llvm_declare(e->p->module, "__gcc_personality_v0",
                                                      LLVMFunctionType(e->p->i32, NULL, 0, true));
        LLVMBasicBlockRef next = emit_block(e), pad = emit_block(e);
        result = LLVMBuildInvoke2(e->builder, type, callee, arguments.at, arguments.count, next,
                                  pad, "");
        LLVMPositionBuilderAtEnd(e->builder, pad);
        LLVMValueRef caught =
            LLVMBuildLandingPad(e->builder, llvm_exception_type(e->p->context), personality, 0, "");
        LLVMSetCleanup(caught, true);
        emit_runtime(e, "adcc_tape_close", &tape);
        LLVMBuildResume(e->builder, caught);
        LLVMPositionBuilderAtEnd(e->builder, next);
    }
    llvm_list results = {0};
    emit_disassemble(e, result, &results);
    return results;
}

static void give_primal_and_shadow(struct wrapper *w, llvm_list yields, bool has_shadow,
                                   llvm_list *leaves)
{
    const struct request *request = w->e->request;
    unsigned count = ir_leaf_count(w->result);
    for (unsigned i = 0; request->wants_primal && i < count; i++)
        PUSH(w->e->p->arena, *leaves, yields.at[i]);
    llvm_list shadows = {0};
    for (unsigned i = 0; has_shadow && i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(yields.at[i]);
        struct port port = w->boundary.results[i];
        PUSH(w->e->p->arena, shadows,
             port.sort ? emit_vector_to_leaf(w->e, yields.at[port.position], type)
                       : emit_uniform_leaf(w->e, llvm_is_float(type) ? LLVMConstNull(type)
                                                                     : yields.at[i]));
    }
    emit_leaves_to_lanes(w->e, shadows, leaves);
}

/* The adjoints are the last of the yields. */
static void give_adjoints(struct wrapper *w, llvm_list yields, llvm_list *leaves)
{
    struct emitter *e = w->e;
    unsigned next = yields.count, leaf = 0;
    for (unsigned i = 0; i < w->param_leaves; i++)
        next -= w->boundary.parameters[i].sort == FORM_TANGENT;
    for (unsigned i = 0; i < LLVMCountParams(e->request->primal); i++) {
        llvm_list zeros = {0}, adjoints = {0};
        emit_disassemble(e, LLVMConstNull(LLVMTypeOf(LLVMGetParam(e->request->primal, i))), &zeros);
        for (unsigned j = 0; j < zeros.count; j++, leaf++)
            if (e->request->parameters[i].activity == ACTIVITY_OUT)
                PUSH(e->p->arena, adjoints,
                     w->boundary.parameters[leaf].sort == FORM_TANGENT
                         ? emit_vector_to_leaf(e, yields.at[next++], LLVMTypeOf(zeros.at[j]))
                         : emit_uniform_leaf(e, zeros.at[j]));
        emit_leaves_to_lanes(e, adjoints, leaves);
    }
}

static void add_type(struct wrapper *w, type_list *list, bool wanted, LLVMTypeRef type)
{
    if (wanted && !llvm_is_void(type))
        PUSH(w->e->p->arena, *list, type);
}

static void add_lanes(struct wrapper *w, type_list *list, bool wanted, LLVMTypeRef type)
{
    add_type(w, list, wanted, emit_lanes_type(w->e, type));
}

static void add_adjoint_types(struct wrapper *w, type_list *results)
{
    const struct request *request = w->e->request;
    for (unsigned i = 0; i < LLVMCountParams(request->primal); i++)
        add_lanes(w, results, request->parameters[i].activity == ACTIVITY_OUT,
                  LLVMTypeOf(LLVMGetParam(request->primal, i)));
}

static void begin_forward(struct wrapper *w)
{
    const struct request *request = w->e->request;
    bool gradient = request->mode == MODE_GRADIENT;
    type_list params = {0}, results = {0};
    for (unsigned i = 0; i < LLVMCountParams(request->primal); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(request->primal, i));
        add_type(w, &params, true, type);
        add_lanes(w, &params, request->parameters[i].activity == ACTIVITY_DUP, type);
        w->param_leaves += ir_leaf_count(type);
    }
    add_lanes(w, &params, gradient && request->result == ACTIVITY_OUT, w->result);
    add_type(w, &results, request->mode == MODE_SPLIT, w->e->p->ptr);
    add_type(w, &results, request->wants_primal, w->result);
    add_lanes(w, &results, !gradient && request->result == ACTIVITY_DUP, w->result);
    if (gradient)
        add_adjoint_types(w, &results);
    begin(w, request->name, params, results);
}

static LLVMValueRef part_of(struct emitter *e, LLVMValueRef handle, uint64_t bytes)
{
    LLVMValueRef offset = LLVMConstInt(e->p->i64, bytes, false);
    return LLVMBuildGEP2(e->builder, e->p->i8, handle, &offset, 1, "");
}

static uint64_t frame_offset(const struct emitter *e)
{
    return HANDLE_BYTES + (e->request->replays ? sizeof(struct stream) : 0);
}

static LLVMValueRef frame_of(struct emitter *e, LLVMValueRef handle)
{
    return part_of(e, handle, frame_offset(e));
}

static LLVMValueRef rewound_stream(struct emitter *e, LLVMValueRef handle, bool to_replay)
{
    LLVMValueRef stream = part_of(e, handle, HANDLE_BYTES);
    emit_runtime(e, "adcc_stream_rewind",
                 (LLVMValueRef[]){stream, LLVMConstInt(e->p->i64, to_replay, false)});
    return stream;
}

static LLVMValueRef define_forward(struct wrapper *w)
{
    struct emitter *e = w->e;
    enum mode mode = e->request->mode;
    unsigned next = 0;
    begin_forward(w);
    llvm_list arguments = primal_arguments(w, &next), leaves = {0};
    LLVMValueRef null = LLVMConstNull(e->p->ptr);
    LLVMValueRef tape = e->uses_tape ? emit_runtime(e, "adcc_tape_open", NULL) : null;
    if (mode == MODE_SPLIT) {
        LLVMValueRef handle = null,
                     size = LLVMConstInt(e->p->i64, frame_offset(e) + w->entry->frame_bytes, false);
        if (e->uses_tape) {
            handle = emit_runtime(e, "adcc_tape_allocate",
                                  (LLVMValueRef[]){tape, size, LLVMConstInt(e->p->i64, 8, false)});
            LLVMBuildStore(e->builder, tape, handle);
        }
        PUSH(e->p->arena, leaves, handle);
        if (e->request->replays)
            PUSH(e->p->arena, arguments, rewound_stream(e, handle, false));
        PUSH(e->p->arena, arguments, frame_of(e, handle));
    } else if (mode == MODE_GRADIENT) {
        pass_seeds(w, &arguments, w->entry, next);
    }
    llvm_list yields = call(w, w->entry, arguments, tape);
    if (e->uses_tape && mode != MODE_SPLIT)
        emit_runtime(e, "adcc_tape_close", &tape);
    give_primal_and_shadow(w, yields, e->request->result == ACTIVITY_DUP, &leaves);
    if (mode == MODE_GRADIENT) {
        leaves.count = e->request->wants_primal ? ir_leaf_count(w->result) : 0;
        give_adjoints(w, yields, &leaves);
    }
    end(w, leaves);
    return e->llvm;
}

/* The last parameter says whether to keep it. */
static void release_tape(struct emitter *e, LLVMValueRef tape)
{
    LLVMBasicBlockRef close = emit_block(e), done = emit_block(e);
    LLVMBuildCondBr(e->builder, LLVMGetLastParam(e->llvm), done, close);
    LLVMPositionBuilderAtEnd(e->builder, close);
    emit_runtime(e, "adcc_tape_close", &tape);
    LLVMBuildBr(e->builder, done);
    LLVMPositionBuilderAtEnd(e->builder, done);
}

static LLVMValueRef define_reverse(struct wrapper *w)
{
    struct emitter *e = w->e;
    type_list params = {0}, results = {0};
    add_type(w, &params, true, e->p->ptr);
    add_lanes(w, &params, e->request->result == ACTIVITY_OUT, w->result);
    add_type(w, &params, true, e->p->i1);
    add_adjoint_types(w, &results);
    begin(w, arena_printf(e->p->arena, "%s.reverse", e->request->name), params, results);
    LLVMValueRef handle = LLVMGetParam(e->llvm, 0);
    LLVMValueRef tape =
        e->uses_tape ? LLVMBuildLoad2(e->builder, e->p->ptr, handle, "") : LLVMConstNull(e->p->ptr);
    llvm_list arguments = {0}, leaves = {0};
    PUSH(e->p->arena, arguments, frame_of(e, handle));
    if (e->request->replays)
        emit_runtime(e, "adcc_stream_check_unread",
                     (LLVMValueRef[]){part_of(e, handle, HANDLE_BYTES)});
    pass_seeds(w, &arguments, w->entry->reverse, 1);
    llvm_list yields = call(w, w->entry->reverse, arguments, tape);
    if (e->uses_tape)
        release_tape(e, tape);
    give_adjoints(w, yields, &leaves);
    end(w, leaves);
    return e->llvm;
}

static void begin_replay(struct wrapper *w)
{
    const struct request *request = w->e->request;
    type_list params = {0}, results = {0};
    add_type(w, &params, true, w->e->p->ptr);
    for (unsigned i = 0; i < LLVMCountParams(request->primal); i++)
        add_lanes(w, &params, request->parameters[i].activity != ACTIVITY_CONST,
                  LLVMTypeOf(LLVMGetParam(request->primal, i)));
    add_type(w, &params, true, w->e->p->i1);
    add_type(w, &results, request->wants_primal, w->result);
    add_lanes(w, &results, request->result != ACTIVITY_CONST, w->result);
    begin(w, arena_printf(w->e->p->arena, "%s.replay", request->name), params, results);
}

static LLVMValueRef define_replay(struct wrapper *w)
{
    struct emitter *e = w->e;
    const struct function *replay = w->boundary.replay;
    llvm_list shadows = {0}, arguments = {0}, leaves = {0};
    begin_replay(w);
    for (unsigned i = 0, next = 1; i < LLVMCountParams(e->request->primal); i++)
        if (e->request->parameters[i].activity != ACTIVITY_CONST)
            emit_lanes_to_leaves(e, LLVMGetParam(e->llvm, next++), &shadows);
        else
            emit_disassemble(e, LLVMConstNull(LLVMTypeOf(LLVMGetParam(e->request->primal, i))),
                             &shadows);
    pass_shadows(w, &arguments, replay, w->boundary.parameters, shadows, FORM_MIRROR);
    pass_shadows(w, &arguments, replay, w->boundary.parameters, shadows, FORM_TANGENT);
    LLVMValueRef handle = LLVMGetParam(e->llvm, 0);
    LLVMValueRef tape = LLVMBuildLoad2(e->builder, e->p->ptr, handle, "");
    PUSH(e->p->arena, arguments, rewound_stream(e, handle, true));
    llvm_list yields = call(w, replay, arguments, tape);
    release_tape(e, tape);
    give_primal_and_shadow(w, yields, e->request->result != ACTIVITY_CONST, &leaves);
    end(w, leaves);
    return e->llvm;
}

void emit_request(struct program *p, struct request *request, struct boundary boundary)
{
    struct emitter e = {
        .p = p, .request = request, .builder = LLVMCreateBuilderInContext(p->context)};
    struct wrapper w = {&e, boundary, p->functions.at[0],
                        LLVMGetReturnType(LLVMGlobalGetValueType(request->primal)), 0};
    emit_functions(&e);
    e.uses_tape |= w.entry->frame_bytes || request->replays;
    request->forward = define_forward(&w);
    if (request->mode == MODE_SPLIT)
        request->reverse = define_reverse(&w);
    if (request->replays)
        request->replay = define_replay(&w);
    LLVMDisposeBuilder(e.builder);
}
