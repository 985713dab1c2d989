/* Most calls of a recursion on a size are its smallest ones. Those sizes get copies of the function
 * in which the size is a constant, so that their calls are inlined and their loops unrolled. */
#include "prepare/prepare.h"

#include "lift/cfg.h"
#include "prepare/import.h"

/* The last two are in instructions: of the function, and of a copy with all that it calls. */
enum { SIZES = 9, LONGEST_RECURSION = 400, LONGEST_COPY = 1200, MOST_RECURSIONS = 16 };

struct copy {
    LLVMValueRef function;
    unsigned length; /* 0 if it is too long, or may go on to a size that has no copy */
    bool loops, calls, called;
};

struct recursion {
    LLVMValueRef function, next; /* the second stands for the first in its own body */
    unsigned size;               /* the parameter */
    struct copy copies[SIZES];
};

static bool is_call_of(LLVMValueRef instruction, LLVMValueRef function)
{
    return llvm_is_call(instruction) && LLVMGetCalledValue(instruction) == function &&
           LLVMGetCalledFunctionType(instruction) == LLVMGlobalGetValueType(function);
}

static bool is_tested(LLVMValueRef param)
{
    EACH_USE(use, param) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsASwitchInst(user) ||
            (LLVMIsAICmpInst(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 1))))
            return true;
    }
    return false;
}

/* Whether the value is computed from the parameter and constants alone. */
static bool follows_from(LLVMValueRef value, LLVMValueRef param, unsigned depth)
{
    if (!depth || !LLVMIsABinaryOperator(value))
        return value == param || LLVMIsAConstantInt(value);
    return follows_from(LLVMGetOperand(value, 0), param, depth - 1) &&
           follows_from(LLVMGetOperand(value, 1), param, depth - 1);
}

static bool is_size(LLVMValueRef function, unsigned position)
{
    LLVMValueRef param = LLVMGetParam(function, position);
    bool recurs = false;
    if (LLVMGetTypeKind(LLVMTypeOf(param)) != LLVMIntegerTypeKind ||
        LLVMGetIntTypeWidth(LLVMTypeOf(param)) < 8 || !is_tested(param))
        return false;
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(call, block)
            if (is_call_of(call, function)) {
                LLVMValueRef given = LLVMGetOperand(call, position);
                if (given == param || !follows_from(given, param, 3))
                    return false;
                recurs = true;
            }
    return recurs;
}

static bool may_copy(LLVMValueRef function)
{
    unsigned calls = 0;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (llvm_attribute(function, i + 1, "byval"))
            return false;
    return !LLVMIsDeclaration(function) &&
           !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) &&
           !llvm_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline") &&
           prepare_length(function, &calls) <= LONGEST_RECURSION;
}

static LLVMValueRef add_like(LLVMValueRef function)
{
    LLVMValueRef like = LLVMAddFunction(LLVMGetGlobalParent(function), "adcc.recursion",
                                        LLVMGlobalGetValueType(function));
    import_attributes(function, like);
    return like;
}

static void set_callee(LLVMValueRef call, LLVMValueRef callee)
{
    LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, callee);
}

static LLVMValueRef size_constant(const struct recursion *r, unsigned size)
{
    return LLVMConstInt(LLVMTypeOf(LLVMGetParam(r->function, r->size)), size, false);
}

/* LLVM inlines no function that calls itself. */
static void start_copies(struct recursion *r)
{
    r->next = add_like(r->function);
    EACH_BLOCK(block, r->function)
        EACH_INSTRUCTION(call, block)
            if (is_call_of(call, r->function))
                set_callee(call, r->next);
    for (unsigned size = 0; size < SIZES; size++) {
        r->copies[size].function = add_like(r->function);
        LLVMSetOperand(prepare_forwarder(r->copies[size].function, r->function, NULL), r->size,
                       size_constant(r, size));
    }
}

/* The copy that a call in the copy for `size` can go to; NULL if there is none. */
static struct copy *copy_for(struct recursion *r, LLVMValueRef call, unsigned size)
{
    LLVMValueRef given = LLVMIsAConstantInt(LLVMGetOperand(call, r->size));
    uint64_t smaller = given ? LLVMConstIntGetZExtValue(given) : size;
    return smaller < size && r->copies[smaller].length && !r->copies[smaller].loops
               ? &r->copies[smaller]
               : NULL;
}

static void link_copy(struct arena *arena, struct recursion *r, unsigned size)
{
    struct copy *copy = &r->copies[size];
    unsigned calls = 0;
    prepare_simplify_function(copy->function);
    unsigned length = prepare_length(copy->function, &calls);
    EACH_BLOCK(block, copy->function)
        EACH_INSTRUCTION(call, block) {
            if (is_call_of(call, r->function))
                return;
            if (!is_call_of(call, r->next))
                continue;
            const struct copy *callee = copy_for(r, call, size);
            if (!callee || (length += callee->length) > LONGEST_COPY)
                return;
            set_callee(call, callee->function);
            copy->calls = true;
        }
    copy->length = length;
    const struct cfg *cfg = cfg_build(arena, copy->function, true);
    EACH(i, cfg->blocks)
        copy->loops |= cfg->blocks.at[i]->back_edges;
}

static void mark_called(struct recursion *r, const struct copy *caller)
{
    EACH_BLOCK(block, caller->function)
        EACH_INSTRUCTION(call, block)
            for (unsigned size = 0; size < SIZES; size++)
                r->copies[size].called |= is_call_of(call, r->copies[size].function);
}

static void forward(LLVMBuilderRef b, const struct recursion *r, LLVMValueRef callee)
{
    LLVMValueRef arguments[LLVMCountParams(r->next)];
    LLVMGetParams(r->next, arguments);
    LLVMValueRef call = LLVMBuildCall2(b, LLVMGlobalGetValueType(callee), callee, arguments,
                                       LLVMCountParams(r->next), "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee));
    if (llvm_is_void(LLVMTypeOf(call)))
        LLVMBuildRetVoid(b);
    else
        LLVMBuildRet(b, call);
}

static void inline_everywhere(LLVMValueRef function)
{
    LLVMSetLinkage(function, LLVMInternalLinkage);
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
}

/* The recursion enters the copies at the largest ones. */
static void define_next(struct recursion *r)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(r->next));
    LLVMBuilderRef b = LLVMCreateBuilderInContext(context);
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(context, r->next, ""),
                      other = LLVMAppendBasicBlockInContext(context, r->next, "");
    LLVMPositionBuilderAtEnd(b, other);
    forward(b, r, r->function);
    LLVMPositionBuilderAtEnd(b, entry);
    LLVMValueRef choice = LLVMBuildSwitch(b, LLVMGetParam(r->next, r->size), other, SIZES);
    for (unsigned size = SIZES; size-- > 0;) {
        const struct copy *copy = &r->copies[size];
        inline_everywhere(copy->function);
        if (!copy->length)
            continue;
        mark_called(r, copy);
        if (copy->called || !copy->calls)
            continue;
        LLVMBasicBlockRef own = LLVMAppendBasicBlockInContext(context, r->next, "");
        LLVMAddCase(choice, size_constant(r, size), own);
        LLVMPositionBuilderAtEnd(b, own);
        forward(b, r, copy->function);
    }
    inline_everywhere(r->next);
    LLVMDisposeBuilder(b);
}

void prepare_recursions(struct scratch *s)
{
    VEC(struct recursion) all = {0};
    EACH_FUNCTION(function, s->module)
        for (unsigned i = may_copy(function) ? LLVMCountParams(function) : 0; i-- > 0;)
            if (all.count < MOST_RECURSIONS && is_size(function, i)) {
                PUSH(s->arena, all, {.function = function, .size = i});
                break;
            }
    if (!all.count)
        return;
    EACH(i, all)
        start_copies(&all.at[i]);
    llvm_run_passes(s->module, "always-inline");
    EACH(i, all) {
        for (unsigned size = 0; size < SIZES; size++)
            link_copy(s->arena, &all.at[i], size);
        define_next(&all.at[i]);
    }
    llvm_run_passes(s->module, "always-inline");
    EACH(i, all)
        prepare_simplify_function(all.at[i].function);
}
