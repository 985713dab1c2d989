/* Builds, for a routine and the type that it is called with, the function that its row describes.
 * Layouts, transposes and sides all come down to strides, so the steps need not know of them. */
#include "blas/step.h"

#include "analysis/models.h"
#include "blas/routines.h"
#include "request/marks.h"
#include "support/llvm.h"
#include "support/map.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    LETTERS = 128,
    ROW_MAJOR = 101,
    TRANS = 112,
    CONJ_TRANS = 113,
    UPPER = 121,
    UNIT = 132,
    RIGHT = 142
};

struct view {
    LLVMValueRef at[VIEW_OPERANDS];
    unsigned fixed_shape;
};

struct expander {
    struct arena *arena;
    LLVMModuleRef module;
    LLVMBuilderRef b;
    struct blas_symbol symbol;
    const char *letters; /* of the arguments, with L for a layout */
    LLVMTypeRef type, real, i64, ptr;
    LLVMValueRef routine, function, step, result, failed;
    LLVMValueRef values[LETTERS],
        strides[LETTERS]; /* flags are conditions, and sizes have 64 bits */
    struct view views[LETTERS];
    VEC(LLVMValueRef) blocks;
};

static LLVMValueRef number(const struct expander *e, int64_t n)
{
    return LLVMConstInt(e->i64, (uint64_t)n, true);
}

static LLVMValueRef compare(struct expander *e, LLVMIntPredicate how, LLVMValueRef x, int64_t n)
{
    return LLVMBuildICmp(e->b, how, x, LLVMConstInt(LLVMTypeOf(x), (uint64_t)n, true), "");
}

/* A flag that the routine lacks is false. */
static LLVMValueRef choose(struct expander *e, LLVMValueRef flag, LLVMValueRef x, LLVMValueRef y)
{
    return flag ? LLVMBuildSelect(e->b, flag, x, y, "") : y;
}

static bool has_wide_integers(const struct expander *e)
{
    if (!e->symbol.cblas)
        return strstr(e->symbol.suffix, "64");
    return LLVMTypeOf(LLVMGetParam(e->function, (unsigned)strcspn(e->letters, "mn"))) == e->i64;
}

static bool is_real_letter(char letter)
{
    return strchr("abxy", letter);
}

static bool is_memory_letter(char letter)
{
    return strchr("ABCP!", letter);
}

/* Fortran's routines may be given the lengths of their strings too. */
static bool has_signature(const struct expander *e)
{
    unsigned count = LLVMCountParamTypes(e->type), wanted = (unsigned)strlen(e->letters);
    LLVMTypeRef *types = NEW_ARRAY(e->arena, LLVMTypeRef, count);
    LLVMGetParamTypes(e->type, types);
    LLVMTypeRef result = LLVMGetReturnType(e->type);
    bool fits = (e->symbol.cblas ? count == wanted : count >= wanted) &&
                (*e->symbol.routine->written ? llvm_is_void(result) || llvm_is_integer(result)
                                             : result == e->real);
    for (unsigned i = 0; fits && i < count; i++)
        fits = i >= wanted                                           ? llvm_is_integer(types[i])
               : !e->symbol.cblas || is_memory_letter(e->letters[i]) ? types[i] == e->ptr
               : is_real_letter(e->letters[i])                       ? types[i] == e->real
                                                                     : llvm_is_integer(types[i]);
    return fits;
}

static LLVMValueRef read_value(struct expander *e, LLVMValueRef argument, LLVMTypeRef type)
{
    return e->symbol.cblas ? argument : LLVMBuildLoad2(e->b, type, argument, "");
}

static LLVMValueRef read_integer(struct expander *e, LLVMValueRef argument)
{
    LLVMTypeRef narrow = LLVMInt32TypeInContext(LLVMGetModuleContext(e->module));
    return LLVMBuildIntCast2(e->b, read_value(e, argument, has_wide_integers(e) ? e->i64 : narrow),
                             e->i64, true, "");
}

static LLVMValueRef read_letter(struct expander *e, LLVMValueRef argument)
{
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetModuleContext(e->module));
    return LLVMBuildAnd(e->b, read_value(e, argument, byte), LLVMConstInt(byte, 0xdf, false), "");
}

static LLVMValueRef read_flag(struct expander *e, LLVMValueRef argument, char letter)
{
    bool trans = tolower(letter) == 't';
    if (!e->symbol.cblas)
        return compare(e, trans ? LLVMIntNE : LLVMIntEQ, read_letter(e, argument),
                       trans           ? 'N'
                       : letter == 's' ? 'R'
                                       : 'U');
    if (trans)
        return LLVMBuildOr(e->b, compare(e, LLVMIntEQ, argument, TRANS),
                           compare(e, LLVMIntEQ, argument, CONJ_TRANS), "");
    return compare(e, LLVMIntEQ, argument,
                   letter == 'L'   ? ROW_MAJOR
                   : letter == 'u' ? UPPER
                   : letter == 'd' ? UNIT
                                   : RIGHT);
}

/* lacpy takes any other letter for the whole matrix, and lascl only G. */
static LLVMValueRef read_parts(struct expander *e, LLVMValueRef argument)
{
    LLVMValueRef letter = read_letter(e, argument), parts = number(e, SHAPE_FULL);
    if (strchr(e->letters, '_'))
        parts = choose(e, compare(e, LLVMIntEQ, letter, 'G'), parts, number(e, SHAPE_BANDED));
    parts = choose(e, compare(e, LLVMIntEQ, letter, 'U'), number(e, SHAPE_UPPER | SHAPE_DIAGONAL),
                   parts);
    return choose(e, compare(e, LLVMIntEQ, letter, 'L'), number(e, SHAPE_LOWER | SHAPE_DIAGONAL),
                  parts);
}

static void read_argument(struct expander *e, unsigned index)
{
    unsigned char letter = (unsigned char)e->letters[index];
    LLVMValueRef argument = LLVMGetParam(e->function, index), *value = &e->values[letter];
    if (letter == 'l' || letter == 'i') {
        e->strides[(unsigned char)e->letters[index - 1]] = read_integer(e, argument);
    } else if (strchr("mnk", letter)) {
        LLVMValueRef size = read_integer(e, argument);
        *value = choose(e, compare(e, LLVMIntSLT, size, 0), number(e, 0), size);
    } else if (strchr("LtTuds", letter)) {
        *value = read_flag(e, argument, (char)letter);
    } else if (letter == 'g') {
        *value = read_parts(e, argument);
    } else {
        *value = is_real_letter((char)letter) ? read_value(e, argument, e->real) : argument;
    }
}

static void derive_values(struct expander *e)
{
    LLVMValueRef *v = e->values, zero = number(e, 0);
    if (v['x'])
        v['a'] = LLVMBuildFDiv(e->b, v['y'], v['x'], "");
    v['1'] = number(e, 1);
    v['m'] = v['m'] ? v['m'] : v['n'];
    LLVMValueRef turned = v['s'] ? v['s'] : v['t'];
    v['p'] = choose(e, turned, v['n'], v['m']);
    v['q'] = choose(e, turned, v['m'], v['n']);
    v['o'] = choose(e, compare(e, LLVMIntEQ, v['q'], 0), zero, v['p']);
    v['l'] = choose(e, LLVMBuildICmp(e->b, LLVMIntSLT, v['m'], v['n'], ""), v['m'], v['n']);
    v['e'] = LLVMBuildSub(e->b, v['m'], v['l'], "");
    v['f'] = LLVMBuildSub(e->b, v['n'], v['l'], "");
    v['x'] = choose(e, v['t'], zero, v['n']);
    v['y'] = choose(e, v['t'], v['n'], zero);
}

static void exchange(struct expander *e, LLVMValueRef flag, LLVMValueRef *pair)
{
    LLVMValueRef first = choose(e, flag, pair[1], pair[0]);
    pair[1] = choose(e, flag, pair[0], pair[1]);
    pair[0] = first;
}

static LLVMValueRef with_bits(struct expander *e, LLVMValueRef shape, int64_t cleared, int64_t set)
{
    return LLVMBuildOr(e->b, LLVMBuildAnd(e->b, shape, number(e, ~cleared), ""), number(e, set),
                       "");
}

static void turn(struct expander *e, struct view *view, LLVMValueRef flag)
{
    LLVMValueRef shape = view->at[VIEW_SHAPE], both = number(e, SHAPE_UPPER | SHAPE_LOWER);
    LLVMValueRef full =
        LLVMBuildICmp(e->b, LLVMIntEQ, LLVMBuildAnd(e->b, shape, both, ""), both, "");
    exchange(e, flag, &view->at[VIEW_DOWN]);
    view->at[VIEW_SHAPE] =
        choose(e, flag, choose(e, full, shape, LLVMBuildXor(e->b, shape, both, "")), shape);
}

static LLVMValueRef reshaped(struct expander *e, LLVMValueRef shape, char modifier)
{
    LLVMValueRef unit = with_bits(e, shape, SHAPE_DIAGONAL, SHAPE_UNIT);
    switch (modifier) {
    case 'u':
        return choose(e, e->values['u'], reshaped(e, shape, ']'), reshaped(e, shape, '['));
    case 'g':
        return e->values['g'];
    case '[':
        return with_bits(e, shape, SHAPE_UPPER, 0);
    case ']':
        return with_bits(e, shape, SHAPE_LOWER, 0);
    case '=':
        return with_bits(e, shape, SHAPE_UPPER | SHAPE_LOWER, 0);
    case '<':
        return with_bits(e, shape, SHAPE_UPPER | SHAPE_DIAGONAL, 0);
    case 'd':
        return choose(e, e->values['d'], unit, shape);
    case 'x':
        return choose(e, e->values['t'], shape, unit);
    case 'y':
        return choose(e, e->values['t'], unit, shape);
    case '~':
        return with_bits(e, shape, 0, SHAPE_MIRRORED);
    case '$':
        return with_bits(e, shape, 0, SHAPE_MIRRORED | SHAPE_DOUBLED);
    case 'p':
        return with_bits(e, shape, 0, SHAPE_PACKED);
    default:
        return unit;
    }
}

static void modify(struct expander *e, struct view *view, char modifier)
{
    LLVMValueRef *at = view->at, always = compare(e, LLVMIntEQ, number(e, 0), 0);
    if (modifier == '\'') {
        turn(e, view, always);
        exchange(e, always, &at[VIEW_ROWS]);
    } else if (strchr("tTsv", modifier)) {
        turn(e, view, e->values[modifier == 'v' ? 'u' : (unsigned char)modifier]);
    } else if (modifier == '+') {
        at[VIEW_ROWS] =
            choose(e, compare(e, LLVMIntSGT, at[VIEW_DOWN], 0), at[VIEW_ROWS], number(e, 0));
    } else if (modifier == 'r' || modifier == 'c') {
        LLVMValueRef skipped =
            LLVMBuildMul(e->b, e->values['l'], at[modifier == 'r' ? VIEW_DOWN : VIEW_RIGHT], "");
        at[VIEW_AT] = LLVMBuildGEP2(e->b, e->real, at[VIEW_AT], &skipped, 1, "");
    } else {
        at[VIEW_SHAPE] = reshaped(e, at[VIEW_SHAPE], modifier);
        view->fixed_shape |= modifier == 'p' ? SHAPE_PACKED : 0;
    }
}

static struct view modified(struct expander *e, struct view view, const char *modifiers)
{
    for (; *modifiers && *modifiers != ' '; modifiers++)
        if (*modifiers != ':')
            modify(e, &view, *modifiers);
    return view;
}

static LLVMValueRef call(struct expander *e, LLVMValueRef function, LLVMValueRef *arguments)
{
    return LLVMBuildCall2(e->b, LLVMGlobalGetValueType(function), function, arguments,
                          LLVMCountParams(function), "");
}

static LLVMValueRef call_libc(struct expander *e, const char *name, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef types[] = {LLVMTypeOf(arguments[0]), LLVMTypeOf(arguments[count - 1])};
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    return LLVMBuildCall2(e->b, type, llvm_declare(e->module, name, type), arguments, count, "");
}

static bool is_computed(const struct step *step, char name)
{
    for (; step && step->sort != STEP_END; step++)
        if (step->sort == STEP_VALUES && *step->y == name)
            return true;
    return false;
}

/* Most matrices of the rule's own are there only for their shadows, which start as zeros. */
static LLVMValueRef allocate(struct expander *e, char name, LLVMValueRef rows, LLVMValueRef columns)
{
    uint64_t width = LLVMABISizeOfType(LLVMGetModuleDataLayout(e->module), e->real);
    LLVMValueRef sizes[] = {
        LLVMBuildMul(e->b, LLVMBuildMul(e->b, rows, columns, ""), number(e, (int64_t)width), ""),
        number(e, 1)};
    bool zeroed = is_computed(e->symbol.routine->steps, name);
    PUSH(e->arena, e->blocks,
         call_libc(e, zeroed ? "calloc" : "malloc", e->ptr, sizes, 1 + zeroed));
    return LAST(e->blocks);
}

static struct view scalar(struct expander *e, LLVMValueRef value)
{
    LLVMValueRef slot = LLVMBuildAlloca(e->b, e->real, ""), one = number(e, 1);
    LLVMBuildStore(e->b, value, slot);
    return (struct view){{slot, one, one, one, one, number(e, SHAPE_FULL)}, 0};
}

static void declare_matrix(struct expander *e, const char *text)
{
    char name = text[0], source = text[text[1] == '=' ? 2 : 0];
    const char *sizes = strchr(text, ':') + 1, *argument = strchr(e->letters, source);
    LLVMValueRef rows = e->values[(unsigned char)sizes[0]],
                 columns = e->values[(unsigned char)sizes[1]];
    LLVMValueRef stride = e->strides[(unsigned char)source], one = number(e, 1),
                 zero = number(e, 0);
    struct view view = {
        {e->values[(unsigned char)source], rows, columns, one, zero, number(e, SHAPE_FULL)}, 0};
    if (name == 'r') {
        view = scalar(e, LLVMConstNull(e->real));
    } else if (!argument) {
        view.at[VIEW_AT] = allocate(e, name, rows, columns);
        view.at[VIEW_RIGHT] = rows;
    } else if (source == 'P') {
        view.fixed_shape = has_wide_integers(e) ? SHAPE_WIDE : 0;
        view.at[VIEW_SHAPE] = number(e, SHAPE_LOWER | view.fixed_shape);
    } else if (argument[1] == 'i') {
        view.at[VIEW_DOWN] = stride;
    } else {
        view.at[VIEW_RIGHT] = stride ? stride : zero;
        exchange(e, e->values['L'], &view.at[VIEW_DOWN]);
    }
    e->views[(unsigned char)name] = modified(e, view, sizes + 2);
}

static LLVMValueRef scale_of(struct expander *e, char letter)
{
    LLVMValueRef one = LLVMConstReal(e->real, 1), zero = LLVMConstNull(e->real);
    switch (letter) {
    case '0':
        return zero;
    case '-':
        return LLVMConstReal(e->real, -1);
    case 'h':
        return LLVMConstReal(e->real, 0.5);
    case '/':
        return choose(e, LLVMBuildFCmp(e->b, LLVMRealOEQ, e->result, zero, ""), zero,
                      LLVMBuildFDiv(e->b, one, e->result, ""));
    case '!':
        return choose(e, e->failed, LLVMConstReal(e->real, NAN), one);
    default:
        return isalpha(letter) && e->values[(unsigned char)letter]
                   ? e->values[(unsigned char)letter]
                   : one;
    }
}

static struct view view_of(struct expander *e, const char *text)
{
    LLVMValueRef zero = number(e, 0);
    if (!text)
        return (struct view){{LLVMConstNull(e->ptr), zero, zero, zero, zero, zero}, 0};
    return modified(e, e->views[(unsigned char)*text], text + 1);
}

static void add_step(struct expander *e, const struct step *step)
{
    if (step->action == ACTION_MULTIPLE && !e->values[(unsigned char)*step->x])
        return;
    struct view y = view_of(e, step->y), m = view_of(e, step->m), x = view_of(e, step->x);
    x.at[VIEW_SHAPE] = with_bits(e, x.at[VIEW_SHAPE], SHAPE_UNIT, 0);
    if (step->scale != '!')
        y.at[VIEW_ROWS] = choose(e, e->failed, number(e, 0), y.at[VIEW_ROWS]);
    LLVMValueRef operands[STEP_OPERANDS] = {
        [STEP_SCALE] = scale_of(e, step->scale),
        [STEP_ACTION] = number(e, step->action),
        [STEP_ON_VALUES] = number(e, step->sort == STEP_VALUES),
        [STEP_M_SHAPE] = number(e, m.fixed_shape),
        [STEP_X_SHAPE] = number(e, x.fixed_shape),
    };
    for (unsigned i = 0; i < VIEW_OPERANDS; i++) {
        operands[STEP_Y + i] = y.at[i];
        operands[STEP_M + i] = m.at[i];
        operands[STEP_X + i] = x.at[i];
    }
    call(e, e->step, operands);
}

/* It touches only what its pointers point to, and keeps none of them. */
static void promise(LLVMValueRef function)
{
    enum { ARGUMENT_MEMORY = 3 };
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    unsigned memory = LLVMGetEnumAttributeKindForName("memory", strlen("memory"));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, memory, ARGUMENT_MEMORY));
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nomerge");
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (llvm_is_pointer(LLVMTypeOf(LLVMGetParam(function, i))))
            llvm_add_attribute(function, i + 1, "captures");
}

static void call_routine(struct expander *e)
{
    LLVMValueRef itself = mark_stand_in(e->arena, e->routine, e->type);
    unsigned count = LLVMCountParams(itself);
    char *effects = memset(arena_alloc(e->arena, count + 1), '.', count);
    LLVMValueRef *arguments = NEW_ARRAY(e->arena, LLVMValueRef, count);
    LLVMGetParams(e->function, arguments);
    promise(itself);
    for (unsigned i = 0; e->letters[i]; i++)
        if (strchr(e->symbol.routine->written, e->letters[i]))
            effects[i] = 'w';
        else if (LLVMTypeOf(arguments[i]) == e->ptr)
            llvm_add_attribute(itself, i + 1, "readonly");
    model_declare(itself, (struct model){"", effects, '.', MODEL_INACTIVE});
    e->result = call(e, itself, arguments);
    if (e->values['!'])
        e->failed = compare(e, LLVMIntNE, read_integer(e, e->values['!']), 0);
    /* With nothing to solve for, some libraries factorise the matrix and some do not. */
    if (e->values['k'] && strchr(e->symbol.routine->written, 'A'))
        e->failed = LLVMBuildOr(e->b, e->failed, compare(e, LLVMIntEQ, e->values['k'], 0), "");
}

static void add_steps(struct expander *e, const struct step *step)
{
    for (; step && step->sort != STEP_END; step++)
        if (step->sort == STEP_CALL)
            call_routine(e);
        else
            add_step(e, step);
}

static LLVMValueRef declare_step(struct expander *e)
{
    enum abi abi = !e->symbol.cblas       ? ABI_FORTRAN
                   : has_wide_integers(e) ? ABI_CBLAS_WIDE
                                          : ABI_CBLAS;
    const char *variant =
        arena_printf(e->arena, "%c%d%s", e->symbol.precision, abi, e->symbol.suffix);
    LLVMTypeRef types[STEP_OPERANDS];
    for (unsigned i = 0; i < STEP_OPERANDS; i++)
        types[i] = i == STEP_SCALE                             ? e->real
                   : i == STEP_Y || i == STEP_M || i == STEP_X ? e->ptr
                                                               : e->i64;
    LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetModuleContext(e->module));
    LLVMValueRef step =
        LLVMAddFunction(e->module, arena_printf(e->arena, "%s.step", llvm_name(e->routine)),
                        LLVMFunctionType(nothing, types, STEP_OPERANDS, false));
    promise(step);
    mark_set(step, MARK_STEP, variant);
    model_declare(step, (struct model){"", ".", '.', MODEL_INACTIVE});
    return step;
}

static void finish(struct expander *e)
{
    EACH(i, e->blocks)
        call_libc(e, "free", LLVMVoidTypeInContext(LLVMGetModuleContext(e->module)),
                  &e->blocks.at[i], 1);
    if (e->views['r'].at[VIEW_AT]) {
        LLVMValueRef both[] = {e->result,
                               LLVMBuildLoad2(e->b, e->real, e->views['r'].at[VIEW_AT], "")};
        e->result = call_libc(e, e->symbol.precision == 's' ? "adcc_attachf" : "adcc_attach",
                              e->real, both, 2);
    }
    if (llvm_is_void(LLVMTypeOf(e->result)))
        LLVMBuildRetVoid(e->b);
    else
        LLVMBuildRet(e->b, e->result);
}

static void define(struct expander *e)
{
    LLVMContextRef context = LLVMGetModuleContext(e->module);
    e->function = LLVMAddFunction(
        e->module, arena_printf(e->arena, "%s.rule", llvm_name(e->routine)), e->type);
    LLVMSetLinkage(e->function, LLVMInternalLinkage);
    llvm_add_attribute(e->function, LLVMAttributeFunctionIndex, "alwaysinline");
    llvm_add_attribute(e->function, LLVMAttributeFunctionIndex, "nounwind");
    e->b = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(e->b, LLVMAppendBasicBlockInContext(context, e->function, ""));
    e->step = declare_step(e);
    for (unsigned i = 0; e->letters[i]; i++)
        read_argument(e, i);
    derive_values(e);
    for (const char *name = "ab"; *name; name++)
        if (e->values[(unsigned char)*name])
            e->views[(unsigned char)*name] = scalar(e, e->values[(unsigned char)*name]);
    for (const char *text = e->symbol.routine->matrices; *text; text += strspn(text, " ")) {
        declare_matrix(e, text);
        text += strcspn(text, " ");
    }
    add_steps(e, e->symbol.routine->steps);
    add_steps(e, e->symbol.routine->more);
    finish(e);
    LLVMDisposeBuilder(e->b);
}

/* NULL if that is not the routine's type. */
static LLVMValueRef expansion(struct arena *arena, LLVMValueRef routine, LLVMTypeRef type)
{
    LLVMContextRef context = LLVMGetTypeContext(type);
    struct expander *e = NEW(arena, struct expander);
    e->arena = arena;
    e->module = LLVMGetGlobalParent(routine);
    e->routine = routine;
    e->type = type;
    e->symbol = blas_symbol(llvm_name(routine));
    e->real =
        (e->symbol.precision == 's' ? LLVMFloatTypeInContext : LLVMDoubleTypeInContext)(context);
    e->i64 = LLVMInt64TypeInContext(context);
    e->ptr = LLVMPointerTypeInContext(context, 0);
    const char *letters = e->symbol.routine->arguments;
    e->letters =
        e->symbol.cblas && strpbrk(letters, "lu") ? arena_printf(arena, "L%s", letters) : letters;
    if (has_signature(e) && !(e->symbol.cblas && strpbrk(letters, "g!")))
        define(e);
    return e->function;
}

static void expand_calls(struct arena *arena, LLVMValueRef routine)
{
    struct map by_type = {0};
    EACH_USE(use, routine) {
        LLVMValueRef site = LLVMGetUser(use);
        if (!llvm_is_call(site) || LLVMGetCalledValue(site) != routine)
            continue;
        LLVMTypeRef type = LLVMGetCalledFunctionType(site);
        if (LLVMCountParamTypes(type) != LLVMGetNumArgOperands(site))
            continue;
        if (!map_get(&by_type, type))
            map_put(arena, &by_type, type, expansion(arena, routine, type));
        if (!map_get(&by_type, type))
            continue;
        LLVMSetOperand(site, LLVMGetNumOperands(site) - 1, map_get(&by_type, type));
        llvm_remove_attribute(site, LLVMAttributeFunctionIndex, "memory");
    }
}

void blas_expand(struct arena *arena, LLVMModuleRef module)
{
    EACH_FUNCTION(function, module)
        if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
            blas_symbol(llvm_name(function)).routine && !mark_overrides(function))
            expand_calls(arena, function);
}

void blas_erase_steps(LLVMModuleRef module)
{
    EACH_FUNCTION(function, module)
        if (mark_of(function, MARK_STEP))
            EACH_USE(use, function)
                LLVMInstructionEraseFromParent(LLVMGetUser(use));
}
