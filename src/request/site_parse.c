/* Reads a marker call in two passes. The first takes out the markers that apply to the whole call
 * and leaves two queues: the arguments with their markers, and whatever follows enzyme_interleave.
 * The second pairs the queues with the function's parameters. */
#include "request/site.h"

#include "request/lent.h"
#include "request/trace.h"

struct token {
    LLVMValueRef value;
    enum marker marker;
    const char *name;
};

struct queue {
    VEC(struct token) tokens;
    unsigned next;
};

struct parser {
    struct front *front;
    struct site *site;
    struct binding *binding;
    const char *name; /* the function's */
    struct queue arguments, shadows;
    bool given[MARKER_UNSUPPORTED];
    enum activity previous; /* what an unmarked argument repeats under enzyme_interleave */
};

#define REJECT(parser, ...)                                                                        \
    (diag_report((parser)->front->diag, DIAG_ERROR, (parser)->site->call, __VA_ARGS__), false)
#define HELP(parser, ...) (diag_report((parser)->front->diag, DIAG_HELP, NULL, __VA_ARGS__), false)

static enum marker peek(const struct queue *queue)
{
    return queue->next < queue->tokens.count ? queue->tokens.at[queue->next].marker : MARKER_NONE;
}

/* NULL at the end or at a marker. */
static LLVMValueRef take_value(struct queue *queue)
{
    bool there = queue->next < queue->tokens.count && peek(queue) == MARKER_NONE;
    return there ? queue->tokens.at[queue->next++].value : NULL;
}

static bool take_constant(struct parser *parser, struct queue *queue, const char *marker,
                          uint64_t *number)
{
    LLVMValueRef value = take_value(queue);
    value = value ? LLVMIsAConstantInt(trace_origin(parser->front, value)) : NULL;
    if (!value)
        return REJECT(parser, "'%s' must be followed by an integer constant", marker);
    *number = LLVMConstIntGetZExtValue(value);
    return true;
}

static bool take_call_marker(struct parser *parser, struct queue *all, struct token token)
{
    uint64_t number = 0;
    if (token.marker == MARKER_WIDTH && parser->given[MARKER_WIDTH])
        return REJECT(parser, "'enzyme_width' is given twice");
    parser->given[token.marker] = true;
    switch (token.marker) {
    case MARKER_WIDTH:
        if (!take_constant(parser, all, token.name, &number))
            return false;
        parser->binding->wanted.width = (unsigned)number;
        return (number && number <= MOST_LANES) ||
               REJECT(parser, "'enzyme_width' must be from 1 to %d", MOST_LANES);
    case MARKER_ALLOCATED:
        return take_constant(parser, all, token.name, &number) &&
               (number >= LLVMPointerSize(parser->front->layout) ||
                REJECT(parser, "'enzyme_allocated' gives %u bytes, but the tape of '%s' needs %u",
                       (unsigned)number, parser->name, LLVMPointerSize(parser->front->layout)));
    case MARKER_TAPE: {
        LLVMValueRef buffer = parser->binding->tape_buffer = take_value(all);
        return (buffer && llvm_is_pointer(LLVMTypeOf(buffer))) ||
               REJECT(parser, "'enzyme_tape' must be followed by a pointer");
    }
    default:
        return true;
    }
}

static bool sort_operands(struct parser *parser)
{
    struct arena *arena = parser->front->arena;
    LLVMValueRef call = parser->site->call;
    struct queue all = {0};
    for (unsigned i = parser->site->buffer ? 2 : 1; i < LLVMGetNumArgOperands(call); i++) {
        const char *name = marker_spelled(parser->front, LLVMGetOperand(call, i));
        PUSH(arena, all.tokens, {LLVMGetOperand(call, i), marker_named(name), name});
    }
    while (all.next < all.tokens.count) {
        struct token token = all.tokens.at[all.next++];
        struct queue *to = parser->given[MARKER_INTERLEAVE] ? &parser->shadows : &parser->arguments;
        if (token.marker == MARKER_UNSUPPORTED)
            return REJECT(parser, "the marker '%s' is not supported", token.name);
        if (token.marker == MARKER_COMPOSITE)
            return REJECT(parser, "'%s' does not apply to '%s'", token.name,
                          entry_name(parser->site->entry));
        if (token.marker == MARKER_UNKNOWN) {
            diag_report(parser->front->diag, DIAG_ERROR, call, "unknown marker '%s'", token.name);
            marker_suggest(parser->front->diag, token.name);
            return false;
        }
        if (token.marker < MARKER_WIDTH)
            PUSH(arena, to->tokens, token);
        else if (!take_call_marker(parser, &all, token))
            return false;
    }
    return true;
}

static bool check_operand(struct parser *parser, LLVMValueRef operand, LLVMTypeRef wanted,
                          const char *role)
{
    struct arena *arena = parser->front->arena;
    if (!operand)
        return REJECT(parser, "%s of '%s' is missing from the call of '%s'", role, parser->name,
                      entry_name(parser->site->entry));
    LLVMTypeRef type = LLVMTypeOf(operand);
    bool same_kind = llvm_is_float(type) == llvm_is_float(wanted) &&
                     llvm_is_pointer(type) == llvm_is_pointer(wanted);
    return (operand_fits(parser->front, operand, wanted) &&
            (same_kind || !parser->given[MARKER_TYPED])) ||
           REJECT(parser, "%s of '%s' must have type '%s', not '%s'", role, parser->name,
                  type_name(arena, wanted), type_name(arena, type));
}

static bool take_lanes(struct parser *parser, struct queue *queue, value_list *lanes,
                       unsigned count, LLVMTypeRef type, const char *role)
{
    struct arena *arena = parser->front->arena;
    for (unsigned i = 0; i < count; i++) {
        PUSH(arena, *lanes, take_value(queue));
        if (!check_operand(parser, LAST(*lanes), type,
                           count > 1 ? arena_printf(arena, "lane %u of %s", i + 1, role) : role))
            return false;
    }
    return true;
}

static bool take_stride(struct parser *parser, struct token token, LLVMTypeRef type, unsigned index)
{
    LLVMValueRef stride = parser->binding->arguments[index].stride = take_value(&parser->arguments);
    parser->binding->wanted.parameters[index].activity = ACTIVITY_DUP;
    if (!llvm_is_pointer(type))
        return REJECT(parser, "'%s' applies only to pointers", token.name);
    return (stride && LLVMGetTypeKind(LLVMTypeOf(stride)) == LLVMIntegerTypeKind) ||
           REJECT(parser, "'%s' must be followed by a stride in bytes", token.name);
}

/* Only adcc's own drivers write this marker. A number of the array's type follows it, and the
 * global that receives the layout. */
static bool take_array(struct parser *parser, struct token token, unsigned index)
{
    LLVMValueRef number = take_value(&parser->arguments);
    LLVMValueRef flag = LLVMIsAGlobalVariable(take_value(&parser->arguments));
    if (!flag || !llvm_is_integer(LLVMGlobalGetValueType(flag)))
        return REJECT(parser, "'%s' is for adcc's own use", token.name);
    parser->binding->wanted.parameters[index].array_of = LLVMTypeOf(number);
    parser->binding->arguments[index].layout = flag;
    return true;
}

/* The marker is followed by the size of the variable that receives the adjoint. Before a pointer it
 * means enzyme_dup. */
static bool take_add_into(struct parser *parser, struct token token, LLVMTypeRef type,
                          unsigned index)
{
    uint64_t size = 0;
    if (!take_constant(parser, &parser->arguments, token.name, &size))
        return false;
    if (parser->site->entry != ENTRY_AUTODIFF)
        return REJECT(parser, "'%s' does not apply to '%s'", token.name,
                      entry_name(parser->site->entry));
    bool pointer = llvm_is_pointer(type);
    parser->binding->wanted.parameters[index].activity = pointer ? ACTIVITY_DUP : ACTIVITY_OUT;
    parser->binding->arguments[index].adds_adjoint = !pointer;
    return pointer || size == LLVMABISizeOfType(parser->front->layout, type) ||
           REJECT(parser, "the adjoint of a '%s' parameter of '%s' needs a variable of that type",
                  type_name(parser->front->arena, type), parser->name);
}

/* Reads the markers before an argument. */
static bool take_markers(struct parser *parser, LLVMTypeRef type, unsigned index)
{
    struct request_parameter *parameter = &parser->binding->wanted.parameters[index];
    struct queue *queue = &parser->arguments;
    bool marked = false;
    while (peek(queue) != MARKER_NONE) {
        struct token token = queue->tokens.at[queue->next++];
        uint64_t size = 0;
        if (token.marker == MARKER_NOT_OVERWRITTEN) {
            parameter->not_overwritten = true;
        } else if (token.marker == MARKER_BYREF) {
            parser->binding->arguments[index].by_reference = true;
            if (!take_constant(parser, queue, token.name, &size))
                return false;
            if (size < LLVMStoreSizeOfType(parser->front->layout, type))
                return REJECT(parser, "'enzyme_byref' gives too few bytes for a '%s'",
                              type_name(parser->front->arena, type));
        } else if (token.marker == MARKER_ARRAY) {
            if (!take_array(parser, token, index))
                return false;
        } else if (marked) {
            return REJECT(parser, "'%s' follows another activity marker", token.name);
        } else if (token.marker == MARKER_ADD_INTO || token.marker == MARKER_DUPV) {
            marked = true;
            if (!(token.marker == MARKER_DUPV ? take_stride : take_add_into)(parser, token, type,
                                                                             index))
                return false;
        } else {
            marked = true;
            parameter->activity = token.marker == MARKER_CONST ? ACTIVITY_CONST
                                  : token.marker == MARKER_OUT ? ACTIVITY_OUT
                                                               : ACTIVITY_DUP;
        }
    }
    return true;
}

static bool check_activity(struct parser *parser, LLVMTypeRef type, enum activity activity,
                           const char *role)
{
    bool reverse = parser->binding->wanted.mode != MODE_TANGENT;
    bool is_float = default_activity(type, MODE_GRADIENT) == ACTIVITY_OUT;
    if (activity == ACTIVITY_OUT && !(reverse && is_float))
        return REJECT(parser, "%s of '%s' cannot have its derivative returned", role,
                      parser->name) ||
               HELP(parser, "'enzyme_out' is for floating-point values in reverse mode; use "
                            "'enzyme_dup' with a shadow, or 'enzyme_const'");
    if (activity == ACTIVITY_DUP && reverse && is_float)
        return REJECT(parser, "%s of '%s' is a value, so no shadow can receive its adjoint", role,
                      parser->name) ||
               HELP(parser, "use 'enzyme_out', and take the adjoint from the call's result");
    return true;
}

static uint64_t plain_bytes_of(struct front *front, LLVMValueRef pointer, LLVMTypeRef type)
{
    LLVMValueRef slot = LLVMIsAAllocaInst(trace_origin(front, pointer));
    LLVMValueRef count = slot ? LLVMIsAConstantInt(LLVMGetOperand(slot, 0)) : NULL;
    if (!type || !LLVMTypeIsSized(type) || (slot && !count) ||
        default_activity(type, MODE_GRADIENT) == ACTIVITY_DUP)
        return 0;
    return LLVMABISizeOfType(front->layout, type) * (count ? LLVMConstIntGetZExtValue(count) : 1);
}

static LLVMTypeRef pointee_of(struct front *front, LLVMValueRef pointer)
{
    LLVMValueRef object = trace_origin(front, pointer);
    if (LLVMIsAAllocaInst(object))
        return LLVMGetAllocatedType(object);
    return LLVMIsAGlobalVariable(object) ? LLVMGlobalGetValueType(object) : NULL;
}

static struct queue *shadow_queue(struct parser *parser)
{
    return parser->given[MARKER_INTERLEAVE] ? &parser->shadows : &parser->arguments;
}

static bool take_argument(struct parser *parser, unsigned index, const char *role)
{
    struct front *front = parser->front;
    struct request *wanted = &parser->binding->wanted;
    struct request_parameter *parameter = &wanted->parameters[index];
    struct argument *argument = &parser->binding->arguments[index];
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(wanted->primal, index));
    parameter->activity =
        parser->given[MARKER_INTERLEAVE] ? parser->previous : default_activity(type, wanted->mode);
    if (!take_markers(parser, type, index))
        return false;
    parser->previous = parameter->activity;
    /* A first half may be given the tangents that are meant for __enzyme_fwdsplit. */
    bool early = parser->site->entry == ENTRY_AUGMENTFWD && parameter->activity == ACTIVITY_DUP &&
                 default_activity(type, MODE_SPLIT) == ACTIVITY_OUT;
    if (early)
        parameter->activity = ACTIVITY_OUT;
    if (!check_activity(parser, type, parameter->activity, role))
        return false;
    if (argument->by_reference)
        type = LLVMPointerTypeInContext(front->context, 0);
    argument->value = take_value(&parser->arguments);
    if (!check_operand(parser, argument->value, type, role))
        return false;
    if (llvm_is_pointer(type) && !argument->by_reference)
        parameter->pointee = pointee_of(front, argument->value);
    parameter->unaliased =
        parameter->pointee &&
        variable_is_lent(parser->site->call, argument->value, wanted->primal, index);
    if (parameter->activity == ACTIVITY_CONST)
        parameter->plain_bytes = plain_bytes_of(front, argument->value, parameter->pointee);
    if (argument->adds_adjoint)
        type = LLVMPointerTypeInContext(front->context, 0);
    else if (parameter->activity != ACTIVITY_DUP && !early)
        return true;
    return take_lanes(parser, shadow_queue(parser), early ? &(value_list){0} : &argument->shadows,
                      argument->stride ? 1 : wanted->width, type,
                      arena_printf(front->arena, "the shadow of %s", role)) ||
           HELP(parser, "follow the argument with its shadow, or put 'enzyme_const' before it");
}

/* In forward mode the call's own result receives what the function returns through memory. In
 * reverse mode the first operand points to its seed. */
static bool take_memory_result(struct parser *parser)
{
    struct request *wanted = &parser->binding->wanted;
    bool constant = parser->given[MARKER_CONST_RETURN];
    wanted->parameters[0].activity = constant ? ACTIVITY_CONST : ACTIVITY_DUP;
    wanted->parameters[0].pointee = sret_type(wanted->primal);
    if (wanted->mode == MODE_TANGENT || constant)
        return true;
    return take_lanes(parser, &parser->arguments, &parser->binding->arguments[0].shadows,
                      wanted->width, LLVMTypeOf(LLVMGetParam(wanted->primal, 0)),
                      "the pointer to the seed of the result");
}

static bool take_arguments(struct parser *parser)
{
    LLVMValueRef primal = parser->binding->wanted.primal;
    unsigned hidden = sret_type(primal) ? 1 : 0;
    if (hidden && !take_memory_result(parser))
        return false;
    for (unsigned i = hidden; i < LLVMCountParams(primal); i++)
        if (!take_argument(parser, i,
                           arena_printf(parser->front->arena, "argument %u", i + 1 - hidden)))
            return false;
    return true;
}

static bool choose_result(struct parser *parser)
{
    struct binding *binding = parser->binding;
    struct request *wanted = &binding->wanted;
    enum entry entry = parser->site->entry;
    const bool *given = parser->given;
    LLVMTypeRef type = result_type(wanted->primal);
    if (wanted->mode == MODE_SPLIT && given[MARKER_PRIMAL_RETURN])
        return REJECT(parser, "'enzyme_primal_return' does not apply to '%s'", entry_name(entry));

    wanted->result = default_activity(type, wanted->mode);
    if (given[MARKER_CONST_RETURN] || llvm_is_void(type))
        wanted->result = ACTIVITY_CONST;
    else if (given[MARKER_ACTIVE_RETURN] && wanted->mode != MODE_TANGENT)
        wanted->result = ACTIVITY_OUT;
    else if (given[MARKER_ACTIVE_RETURN] || given[MARKER_DUP_RETURN])
        wanted->result = ACTIVITY_DUP;
    if (!check_activity(parser, type, wanted->result, "the result"))
        return false;
    if (wanted->mode == MODE_GRADIENT && wanted->result == ACTIVITY_DUP)
        wanted->result = ACTIVITY_CONST; /* nobody could seed the shadow */

    bool augments = entry == ENTRY_AUGMENTFWD && !given[MARKER_NORET] && !llvm_is_void(type);
    bool has_value = !llvm_is_void(type) || sret_type(wanted->primal);
    binding->returns_primal = augments || (given[MARKER_PRIMAL_RETURN] && has_value);
    binding->returns_shadow =
        sret_type(wanted->primal)
            ? entry == ENTRY_FWDDIFF && !given[MARKER_CONST_RETURN]
            : wanted->result == ACTIVITY_DUP && (augments || wanted->mode == MODE_TANGENT);
    /* The halves of a split must make the same request, whatever each of them returns. */
    wanted->wants_primal =
        !llvm_is_void(type) && (wanted->mode == MODE_SPLIT || binding->returns_primal);
    return true;
}

static bool is_empty(const struct queue *queue)
{
    return queue->next == queue->tokens.count;
}

/* The queue of the operands that follow the arguments. */
static struct queue *trailing(struct parser *parser)
{
    return is_empty(&parser->arguments) ? &parser->shadows : &parser->arguments;
}

static bool take_seed_and_tape(struct parser *parser)
{
    struct binding *binding = parser->binding;
    bool seeded = binding->wanted.result == ACTIVITY_OUT &&
                  !(binding->tape_buffer && is_empty(trailing(parser)));
    if (seeded && !take_lanes(parser, trailing(parser), &binding->seeds, binding->wanted.width,
                              result_type(binding->wanted.primal), "the seed"))
        return false;
    if (binding->tape_buffer)
        return true;
    binding->tape = take_value(trailing(parser));
    return check_operand(parser, binding->tape, LLVMPointerTypeInContext(parser->front->context, 0),
                         "the tape");
}

static bool check_leftovers(struct parser *parser)
{
    unsigned left = parser->arguments.tokens.count - parser->arguments.next +
                    parser->shadows.tokens.count - parser->shadows.next;
    if (left)
        return REJECT(parser, "the call of '%s' has %u more operand%s than '%s' needs",
                      entry_name(parser->site->entry), left, left == 1 ? "" : "s", parser->name) ||
               HELP(parser, "markers must be 'extern int' variables outside any namespace");
    if (parser->given[MARKER_ALLOCATED] && !parser->given[MARKER_TAPE])
        return REJECT(parser, "'enzyme_allocated' needs 'enzyme_tape' and a buffer");
    if (parser->given[MARKER_TAPE] && parser->binding->wanted.mode != MODE_SPLIT &&
        parser->site->entry != ENTRY_FWDSPLIT)
        return REJECT(parser, "'enzyme_tape' does not apply to '%s'",
                      entry_name(parser->site->entry));
    return true;
}

/* What the call yields, before it is fitted to the declared type. */
static LLVMTypeRef natural_type(struct parser *parser)
{
    struct arena *arena = parser->front->arena;
    const struct binding *binding = parser->binding;
    LLVMValueRef primal = binding->wanted.primal;
    LLVMTypeRef result = sret_type(primal) ? sret_type(primal) : result_type(primal);
    VEC(LLVMTypeRef) parts = {0};
    bool augments = parser->site->entry == ENTRY_AUGMENTFWD;
    if (augments && !binding->tape_buffer)
        PUSH(arena, parts, LLVMPointerTypeInContext(parser->front->context, 0));
    if (binding->returns_primal)
        PUSH(arena, parts, result);
    if (binding->returns_shadow)
        PUSH(arena, parts, in_lanes(result, binding->wanted.width));
    for (unsigned i = 0; !augments && i < LLVMCountParams(primal); i++)
        if (binding->wanted.parameters[i].activity == ACTIVITY_OUT &&
            !binding->arguments[i].adds_adjoint)
            PUSH(arena, parts,
                 in_lanes(LLVMTypeOf(LLVMGetParam(primal, i)), binding->wanted.width));
    return LLVMStructTypeInContext(parser->front->context, parts.at, parts.count, false);
}

static bool choose_fitting(struct parser *parser)
{
    struct front *front = parser->front;
    LLVMTypeRef parts = natural_type(parser), declared = site_declared_type(parser->site);
    parser->binding->fitting =
        result_fitting(front, parser->binding->wanted.mode, parts, declared, parser->site->buffer);
    return parser->binding->fitting != FIT_NONE ||
           REJECT(parser, "'%s' of '%s' gives '%s', but is declared to return '%s'",
                  entry_name(parser->site->entry), parser->name, type_name(front->arena, parts),
                  type_name(front->arena, declared));
}

/* False if the type has floats that a split tape does not follow. */
static bool split_activity(LLVMTypeRef type, enum activity *activity)
{
    if (*activity == ACTIVITY_CONST || llvm_is_pointer(type))
        return true;
    *activity = ACTIVITY_OUT;
    return default_activity(type, MODE_SPLIT) == ACTIVITY_OUT;
}

/* The call is read as one of __enzyme_fwddiff, but makes the request of its first half. */
static bool ask_for_replay(struct parser *parser)
{
    struct request *wanted = &parser->binding->wanted;
    LLVMTypeRef result = result_type(wanted->primal);
    bool follows = !sret_type(wanted->primal) && split_activity(result, &wanted->result);
    for (unsigned i = 0; i < LLVMCountParams(wanted->primal); i++)
        follows &= split_activity(LLVMTypeOf(LLVMGetParam(wanted->primal, i)),
                                  &wanted->parameters[i].activity);
    wanted->mode = MODE_SPLIT;
    wanted->replays = true;
    wanted->wants_primal = !llvm_is_void(result);
    return follows || REJECT(parser,
                             "'%s' is not supported for '%s', whose active arguments and result "
                             "must be floats or pointers",
                             entry_name(ENTRY_FWDSPLIT), parser->name);
}

static bool check_function(struct parser *parser, LLVMValueRef function)
{
    const char *entry = entry_name(parser->site->entry);
    if (!LLVMIsAFunction(function))
        return REJECT(parser, "cannot tell which function '%s' is given", entry) ||
               HELP(parser, "name the function in the call, or wrap the indirect call in one");
    parser->name = diag_name(parser->front->arena, function);
    return is_differentiable(parser->front, function, parser->site->call);
}

static bool bind_function(struct front *front, struct site *site, LLVMValueRef function)
{
    struct binding binding = {.wanted = {.primal = function, .width = 1, .site = site->call}};
    struct parser parser = {front, site, &binding, .previous = ACTIVITY_DUP};
    if (!check_function(&parser, function))
        return false;
    unsigned count = LLVMCountParams(function);
    binding.wanted.mode = site->entry == ENTRY_FWDDIFF || site->entry == ENTRY_FWDSPLIT
                              ? MODE_TANGENT
                          : site->entry == ENTRY_AUTODIFF ? MODE_GRADIENT
                                                          : MODE_SPLIT;
    binding.wanted.parameters = NEW_ARRAY(front->arena, struct request_parameter, count);
    binding.arguments = NEW_ARRAY(front->arena, struct argument, count);
    if (!sort_operands(&parser) || !choose_result(&parser) || !take_arguments(&parser) ||
        ((site->entry == ENTRY_REVERSE || site->entry == ENTRY_FWDSPLIT) &&
         !take_seed_and_tape(&parser)) ||
        !check_leftovers(&parser) || !choose_fitting(&parser) ||
        (site->entry == ENTRY_FWDSPLIT && !ask_for_replay(&parser)))
        return false;
    binding.wanted.runtime_activity = parser.given[MARKER_RUNTIME_ACTIVITY];
    binding.keeps_tape = parser.given[MARKER_NOFREE];
    PUSH(front->arena, site->bindings, binding);
    return true;
}

LLVMTypeRef site_declared_type(const struct site *site)
{
    if (site->buffer)
        return sret_type(site->call);
    LLVMTypeRef type = LLVMTypeOf(site->call);
    return LLVMGetFirstUse(site->call) ? type : LLVMVoidTypeInContext(LLVMGetTypeContext(type));
}

bool site_parse(struct front *front, struct site *site)
{
    unsigned position = sret_type(site->call) ? 1 : 0;
    value_list functions = {0};
    if (position < LLVMGetNumArgOperands(site->call)) {
        site->buffer = position ? LLVMGetOperand(site->call, 0) : NULL;
        site->function = LLVMGetOperand(site->call, position);
        functions = trace_origins(front, site->function);
    }
    if (!functions.count)
        return bind_function(front, site, NULL);
    EACH(i, functions)
        if (!bind_function(front, site, functions.at[i]))
            return false;
    return true;
}
