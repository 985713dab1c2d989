/* Wraps custom rules in the adapters of marks.h. A rule went through the C ABI, which packs and
 * splits structs as it likes, so its signature is compared with the expected one scalar by scalar.
 */
#include "request/registrations.h"

#include <string.h>

/* The leaves of a function's arguments and result, as the direction of a rule doubles them. */
struct shape {
    struct front *front;
    LLVMValueRef function;
    bool forward;
    unsigned tangents; /* where an adapter has the floats' tangents, if not among the twins */
    type_list arguments, twins, results, result_twins;
    type_list seeds, adjoints; /* the floats among the results and the arguments */
    type_list doubled;         /* each argument and then its twin, as a rule takes them */
};

static void append(struct front *front, type_list *list, type_list more)
{
    EACH(i, more)
        PUSH(front->arena, *list, more.at[i]);
}

static type_list joined(struct front *front, type_list first, type_list second)
{
    type_list both = {0};
    append(front, &both, first);
    append(front, &both, second);
    return both;
}

static bool is_vector(LLVMTypeRef type)
{
    return llvm_scalar_type(type) != type;
}

static void add_leaves(struct front *front, type_list *list, LLVMTypeRef type, bool lanes)
{
    if (llvm_is_aggregate(type))
        for (unsigned i = 0; i < llvm_member_count(type); i++)
            add_leaves(front, list, llvm_member_type(type, i), lanes);
    else if (!llvm_is_void(type))
        for (unsigned i = 0; i < (lanes ? llvm_lanes(type) : 1); i++)
            PUSH(front->arena, *list, lanes ? llvm_scalar_type(type) : type);
}

static type_list scalars(struct front *front, type_list types)
{
    type_list list = {0};
    EACH(i, types)
        add_leaves(front, &list, types.at[i], true);
    return list;
}

static bool starts_with(type_list list, type_list start)
{
    return list.count >= start.count &&
           (!start.count || !memcmp(list.at, start.at, start.count * sizeof(LLVMTypeRef)));
}

static bool same(struct front *front, type_list x, type_list y)
{
    x = scalars(front, x);
    y = scalars(front, y);
    return x.count == y.count && starts_with(x, y);
}

static LLVMTypeRef struct_of(struct front *front, type_list members)
{
    return LLVMStructTypeInContext(front->context, members.at, members.count, false);
}

static void take_apart(struct front *front, LLVMValueRef value, value_list *parts)
{
    LLVMTypeRef type = LLVMTypeOf(value), index = LLVMInt32TypeInContext(front->context);
    if (llvm_is_aggregate(type))
        for (unsigned i = 0; i < llvm_member_count(type); i++)
            take_apart(front, LLVMBuildExtractValue(front->builder, value, i, ""), parts);
    else if (is_vector(type))
        for (unsigned i = 0; i < llvm_lanes(type); i++)
            PUSH(front->arena, *parts,
                 LLVMBuildExtractElement(front->builder, value, LLVMConstInt(index, i, false), ""));
    else if (!llvm_is_void(type))
        PUSH(front->arena, *parts, value);
}

/* Takes scalars from `*parts`, and moves that past them. */
static LLVMValueRef put_together(struct front *front, LLVMTypeRef type, LLVMValueRef **parts)
{
    if (!llvm_is_aggregate(type) && !is_vector(type))
        return *(*parts)++;
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; is_vector(type) && i < llvm_lanes(type); i++)
        whole = LLVMBuildInsertElement(
            front->builder, whole, *(*parts)++,
            LLVMConstInt(LLVMInt32TypeInContext(front->context), i, false), "");
    for (unsigned i = 0; !is_vector(type) && i < llvm_member_count(type); i++)
        whole = LLVMBuildInsertValue(front->builder, whole,
                                     put_together(front, llvm_member_type(type, i), parts), i, "");
    return whole;
}

static void sort_leaves(const struct shape *s, type_list leaves, type_list *twins,
                        type_list *floats)
{
    EACH(i, leaves)
        PUSH(s->front->arena, *(s->forward || !llvm_is_float(leaves.at[i]) ? twins : floats),
             leaves.at[i]);
}

static struct shape shape_of(struct front *front, LLVMValueRef function, bool forward)
{
    struct shape s = {.front = front, .function = function, .forward = forward};
    s.arguments = helper_types(front, helper_parameters(front, function));
    add_leaves(front, &s.results, result_type(function), false);
    sort_leaves(&s, s.arguments, &s.twins, &s.adjoints);
    sort_leaves(&s, s.results, &s.result_twins, &s.seeds);
    EACH(i, s.arguments)
        for (int copies = 1 + (forward || !llvm_is_float(s.arguments.at[i])); copies--;)
            PUSH(front->arena, s.doubled, s.arguments.at[i]);
    return s;
}

/* A rule has an sret parameter of its own only if that is not one of the function's. */
static unsigned hidden(const struct shape *s, LLVMValueRef rule)
{
    return sret_type(rule) && !sret_type(s->function);
}

static type_list returned(const struct shape *s, LLVMValueRef rule)
{
    type_list list = {0};
    add_leaves(s->front, &list, hidden(s, rule) ? sret_type(rule) : result_type(rule), true);
    return list;
}

/* The scalars that the rule takes after the doubled arguments; false if it lacks those. */
static bool trailing(const struct shape *s, LLVMValueRef rule, type_list *rest)
{
    type_list all = helper_types(s->front, helper_parameters(s->front, rule));
    unsigned first = hidden(s, rule);
    if (!starts_with((type_list){all.at + first, all.count - first, 0}, s->doubled))
        return false;
    /* An adjoint that is added to a copy is lost. */
    for (unsigned i = 0; !s->forward && i < s->doubled.count; i++)
        if (!llvm_is_float(s->doubled.at[i]) && byval_type(rule, first + ++i))
            return false;
    for (unsigned i = first + s->doubled.count; i < all.count; i++)
        add_leaves(s->front, rest, byval_type(rule, i) ? byval_type(rule, i) : all.at[i], true);
    return !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(rule));
}

static const char *spell(struct arena *arena, type_list types)
{
    const char *text = "";
    EACH(i, types)
        text = arena_printf(arena, "%s%s%s", text, i ? ", " : "", type_name(arena, types.at[i]));
    return text;
}

static void reject(const struct shape *s, LLVMValueRef rule, const char *role, type_list results,
                   type_list rest)
{
    struct front *front = s->front;
    struct arena *arena = front->arena;
    diag_report(front->diag, DIAG_ERROR, rule,
                "the %s rule '%s' of '%s' must have the signature '%s (%s)'", role,
                diag_name(arena, rule), diag_name(arena, s->function),
                !results.count ? "void"
                               : arena_printf(arena, results.count > 1 ? "{ %s }" : "%s",
                                              spell(arena, results)),
                spell(arena, joined(front, s->doubled, rest)));
    diag_report(front->diag, DIAG_NOTE, NULL, "it has '%s'",
                type_name(arena, LLVMGlobalGetValueType(rule)));
    diag_report(front->diag, DIAG_HELP, NULL, "%s",
                s->forward ? "a forward rule takes each argument and then its tangent, and returns "
                             "the value and its tangent"
                           : "both rules take each float once and every other argument twice; the "
                             "first returns [tape,] value, the second also takes [seed,] [tape] "
                             "and returns the floats' adjoints");
}

enum use { USE_COMPARED = 1, USE_OTHER = 2 };

static bool is_private_slot(LLVMValueRef address)
{
    EACH_USE(use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsALoadInst(user) &&
            !(LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address))
            return false;
    }
    return LLVMIsAAllocaInst(address);
}

/* Sees through the stack slots of unoptimised code. */
static unsigned uses_of(LLVMValueRef pointer, bool follow)
{
    unsigned uses = 0;
    EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (follow && LLVMIsAStoreInst(user) && is_private_slot(LLVMGetOperand(user, 1))) {
            EACH_USE(read, LLVMGetOperand(user, 1))
                uses |= LLVMIsALoadInst(LLVMGetUser(read)) ? uses_of(LLVMGetUser(read), false) : 0;
            continue;
        }
        bool compared = LLVMIsAICmpInst(user) && !LLVMIsAConstant(LLVMGetOperand(user, 0)) &&
                        !LLVMIsAConstant(LLVMGetOperand(user, 1)) &&
                        !LLVMIsAGetElementPtrInst(LLVMGetOperand(user, 0)) &&
                        !LLVMIsAGetElementPtrInst(LLVMGetOperand(user, 1));
        uses |= compared ? USE_COMPARED : USE_OTHER;
    }
    return uses;
}

static bool is_only_read(LLVMValueRef pointer, unsigned depth)
{
    bool read = depth;
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use && read; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef slot = LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 1) : NULL;
        if (slot && is_private_slot(slot)) {
            EACH_USE(load, slot)
                read &= !LLVMIsALoadInst(LLVMGetUser(load)) ||
                        is_only_read(LLVMGetUser(load), depth - 1);
        } else if (!LLVMIsALoadInst(user) && !LLVMIsAICmpInst(user)) {
            read = LLVMIsAGetElementPtrInst(user) && is_only_read(user, depth - 1);
        }
    }
    return read;
}

static void mark_only_read(LLVMValueRef function)
{
    enum { LOOK_DEPTH = 6 };
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (llvm_attribute(function, i + 1, "readonly") ||
            (!LLVMIsDeclaration(function) && is_only_read(LLVMGetParam(function, i), LOOK_DEPTH)))
            mark_set_at(function, i + 1, MARK_ONLY_READ, "");
}

static void pass(const struct shape *s, LLVMValueRef adapter, unsigned position, LLVMValueRef rule,
                 value_list *arguments)
{
    unsigned uses = LLVMIsDeclaration(rule) || byval_type(rule, arguments->count)
                        ? USE_OTHER
                        : uses_of(LLVMGetParam(rule, arguments->count), true);
    LLVMValueRef argument = LLVMGetParam(adapter, position);
    bool runs_later = adapter != mark_target(s->function, MARK_AUGMENT);
    if (llvm_is_pointer(LLVMTypeOf(argument)) &&
        (position < s->arguments.count ? uses && runs_later : uses == USE_OTHER))
        mark_set_at(adapter, position + 1, MARK_TRUSTED, "");
    PUSH(s->front->arena, *arguments, argument);
}

/* Gives the scalars of the rule's result. `rest` are those of its trailing arguments. */
static value_list call_rule(const struct shape *s, LLVMValueRef adapter, LLVMValueRef rule,
                            LLVMValueRef *rest)
{
    struct front *front = s->front;
    value_list arguments = {0}, parts = {0};
    if (hidden(s, rule))
        PUSH(front->arena, arguments, build_slot(front, sret_type(rule)));
    unsigned twin = s->arguments.count, tangent = s->tangents;
    EACH(i, s->arguments) {
        pass(s, adapter, i, rule, &arguments);
        if (!llvm_is_float(s->arguments.at[i]) || (s->forward && !tangent))
            pass(s, adapter, twin++, rule, &arguments);
        else if (tangent)
            pass(s, adapter, tangent++, rule, &arguments);
    }
    while (arguments.count < LLVMCountParams(rule)) {
        LLVMTypeRef copied = byval_type(rule, arguments.count);
        LLVMValueRef value = put_together(
            front, copied ? copied : LLVMTypeOf(LLVMGetParam(rule, arguments.count)), &rest);
        PUSH(front->arena, arguments, copied ? build_slot(front, copied) : value);
        if (copied)
            fit_store(front, value, LAST(arguments));
    }
    LLVMValueRef result = build_abi_call(front, rule, arguments);
    take_apart(front, hidden(s, rule) ? fit_load(front, sret_type(rule), arguments.at[0]) : result,
               &parts);
    return parts;
}

static LLVMValueRef begin(const struct shape *s, const char *mark, type_list results,
                          type_list rest)
{
    struct front *front = s->front;
    const char *name = arena_printf(front->arena, "%s.%s", llvm_name(s->function), mark);
    LLVMValueRef adapter = helper_begin(front, s->function, name, struct_of(front, results),
                                        joined(front, joined(front, s->arguments, s->twins), rest));
    mark_set(s->function, mark, llvm_name(adapter));
    return adapter;
}

static void end(struct front *front, LLVMValueRef adapter, value_list parts)
{
    build_return(front, put_together(front, result_type(adapter), &parts.at));
}

/* The ABI makes one integer of a small one and its twin. */
static bool packs_integers(const struct shape *s, type_list given)
{
    return s->results.count == 1 && given.count == 1 && llvm_is_integer(given.at[0]) &&
           !is_vector(s->results.at[0]) && llvm_is_integer(s->results.at[0]);
}

static void adapt_tangent(const struct shape *s, LLVMValueRef rule)
{
    struct front *front = s->front;
    type_list rest = {0}, results = joined(front, s->results, s->result_twins);
    bool packed = packs_integers(s, returned(s, rule));
    if (!trailing(s, rule, &rest) || rest.count ||
        !(packed || same(front, returned(s, rule), results))) {
        reject(s, rule, "forward", results, (type_list){0});
        return;
    }
    LLVMValueRef adapter = begin(s, MARK_TANGENT, results, rest);
    value_list parts = call_rule(s, adapter, rule, NULL);
    if (packed) {
        parts.at[0] = fit_operand(front, parts.at[0], s->results.at[0]);
        PUSH(front->arena, parts, parts.at[0]);
    }
    end(front, adapter, parts);
}

static bool has_pointers(type_list types)
{
    EACH(i, types)
        if (llvm_is_pointer(types.at[i]))
            return true;
    return false;
}

/* How often the augmented rule's result has the function's after the tape: once for the value, and
 * again for its shadow. Negative if it fits no shape. A rule for a function of scalars alone may
 * leave the value to the function. */
static int count_results(const struct shape *s, LLVMValueRef rule, type_list tape)
{
    for (int copies = 0; copies <= 2; copies++) {
        bool enough = has_pointers(s->results)
                          ? copies == 2
                          : copies || !s->results.count || !has_pointers(s->arguments);
        if (enough && same(s->front, returned(s, rule), tape))
            return copies;
        tape = joined(s->front, tape, s->results);
    }
    return -1;
}

static void define_augment(const struct shape *s, LLVMValueRef rule, type_list tape, int copies)
{
    struct front *front = s->front;
    type_list results = joined(front, joined(front, s->results, s->result_twins), tape);
    LLVMValueRef adapter = begin(s, MARK_AUGMENT, results, (type_list){0});
    value_list given = call_rule(s, adapter, rule, NULL), parts = {0};
    type_list leaves = scalars(front, s->results);
    if (!copies && leaves.count) {
        value_list arguments = helper_parameters(front, adapter);
        arguments.count = s->arguments.count;
        take_apart(front, build_abi_call(front, s->function, arguments), &given);
    }
    EACH(i, leaves)
        PUSH(front->arena, parts, given.at[tape.count + i]);
    EACH(i, leaves)
        if (!llvm_is_float(leaves.at[i]))
            PUSH(front->arena, parts, given.at[given.count - leaves.count + i]);
    EACH(i, tape)
        PUSH(front->arena, parts, given.at[i]);
    end(front, adapter, parts);
}

/* The tape is whatever the reverse or the split rule takes last. */
static bool adapt_augment(const struct shape *s, LLVMValueRef rule, type_list tape)
{
    type_list extra = {0}, results = joined(s->front, tape, s->results);
    int copies = count_results(s, rule, tape);
    bool fits = trailing(s, rule, &extra) && !extra.count && copies >= 0;
    if (!fits)
        reject(s, rule, "augmented",
               has_pointers(s->results) ? joined(s->front, results, s->results) : results,
               (type_list){0});
    else if (!mark_of(s->function, MARK_AUGMENT))
        define_augment(s, rule, tape, copies);
    return fits;
}

static void adapt_reverse(const struct shape *s, LLVMValueRef rule, type_list tape)
{
    struct front *front = s->front;
    LLVMValueRef adapter = begin(s, MARK_REVERSE, s->adjoints, joined(front, tape, s->seeds));
    unsigned first = s->arguments.count + s->twins.count;
    value_list rest = {0};
    EACH(i, s->seeds)
        take_apart(front, LLVMGetParam(adapter, first + tape.count + i), &rest);
    EACH(i, tape)
        take_apart(front, LLVMGetParam(adapter, first + i), &rest);
    end(front, adapter, call_rule(s, adapter, rule, rest.at));
}

/* What is left of the augmented rule's result if the function's is taken off its end. */
static type_list guess_tape(const struct shape *s, LLVMValueRef augment)
{
    type_list tape = returned(s, augment);
    unsigned others = scalars(s->front, s->results).count << has_pointers(s->results);
    tape.count -= MIN(tape.count, others);
    return tape;
}

static void adapt_gradient(const struct shape *s, LLVMValueRef augment, LLVMValueRef reverse)
{
    struct front *front = s->front;
    type_list rest = {0}, extra = {0}, seeds = scalars(front, s->seeds);
    bool fits = trailing(s, reverse, &rest) && starts_with(rest, seeds) &&
                same(front, returned(s, reverse), s->adjoints);
    type_list tape = guess_tape(s, augment);
    if (!fits || (rest.count == seeds.count && count_results(s, augment, extra) < 0 &&
                  count_results(s, augment, tape) >= 0)) {
        reject(s, reverse, "reverse", s->adjoints, joined(front, s->seeds, tape));
        return;
    }
    tape = (type_list){rest.at + seeds.count, rest.count - seeds.count, 0};
    if (adapt_augment(s, augment, tape))
        adapt_reverse(s, reverse, tape);
}

/* The rule has a forward one's signature and then the tape; it may leave out the value. */
static void adapt_split(struct shape forward, const struct shape *s, LLVMValueRef augment,
                        LLVMValueRef rule)
{
    struct front *front = s->front;
    type_list tape = {0}, results = joined(front, s->results, s->results);
    if (!trailing(&forward, rule, &tape) ||
        !(same(front, returned(s, rule), results) || same(front, returned(s, rule), s->results))) {
        reject(&forward, rule, "split", results, guess_tape(s, augment));
        return;
    }
    if (!adapt_augment(s, augment, tape))
        return;
    LLVMValueRef adapter = begin(s, MARK_SPLIT, s->seeds, joined(front, tape, s->adjoints));
    unsigned first = s->arguments.count + s->twins.count;
    forward.tangents = first + tape.count;
    value_list given =
                   call_rule(&forward, adapter, rule, helper_parameters(front, adapter).at + first),
               parts = {0};
    for (unsigned i = given.count - scalars(front, s->results).count; i < given.count; i++)
        if (llvm_is_float(LLVMTypeOf(given.at[i])))
            PUSH(front->arena, parts, given.at[i]);
    end(front, adapter, parts);
}

static bool can_have_rules(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (llvm_is_aggregate(LLVMTypeOf(LLVMGetParam(function, i))))
            return false;
    return !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function));
}

void rules_adapt(struct front *front, LLVMValueRef function)
{
    LLVMValueRef tangent = registered_function(function, RULE_TANGENT),
                 augment = registered_function(function, RULE_AUGMENT),
                 reverse = registered_function(function, RULE_REVERSE),
                 split = registered_function(function, RULE_SPLIT);
    const char *fault = !can_have_rules(function)        ? "it is variadic, or takes an aggregate"
                        : (reverse || split) && !augment ? "it has no augmented rule"
                                                         : NULL;
    if (fault) {
        diag_report(front->diag, DIAG_ERROR, function, "cannot use the rules of '%s': %s",
                    diag_name(front->arena, function), fault);
        return;
    }
    struct shape forward = shape_of(front, function, true),
                 backward = shape_of(front, function, false);
    mark_only_read(function);
    if (tangent)
        adapt_tangent(&forward, tangent);
    if (reverse)
        adapt_gradient(&backward, augment, reverse);
    if (split)
        adapt_split(forward, &backward, augment, split);
}
