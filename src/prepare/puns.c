/* The analyses take a member that is declared as an integer to be a number, which keeps arenas and
 * counted objects out of the table. Where integers in memory may hold addresses or the bits of
 * floats, such members become plain integers, of which nothing is assumed. */
#include "analysis/tbaa.h"
#include "prepare/rewrite.h"

/* A cast is proof by itself. Untyped bytes must be found both going in and coming out. */
enum evidence { NONE, UNTYPED, PROOF };

struct search {
    struct arena *arena;
    VEC(LLVMValueRef) work;
    struct map seen;
    enum evidence found;
};

static void note(struct search *s, enum evidence evidence)
{
    s->found = MAX(s->found, evidence);
}

static void follow(struct search *s, LLVMValueRef value)
{
    LLVMTypeRef lane = llvm_scalar_type(LLVMTypeOf(value));
    if (llvm_is_float(lane) || llvm_is_pointer(lane))
        note(s, LLVMIsAConstant(value) && !llvm_base_global(value) ? NONE : PROOF);
    else if ((!llvm_is_integer(lane) || LLVMGetIntTypeWidth(lane) >= 32) &&
             map_add(s->arena, &s->seen, value))
        PUSH(s->arena, s->work, value);
}

static void note_access(struct search *s, LLVMValueRef access)
{
    unsigned kind = tbaa_declared_kind(access);
    note(s, kind == KIND_INTEGER ? NONE : kind ? PROOF : UNTYPED);
}

/* Whether the result may still be the address or the float that the operand is. */
static bool preserves(LLVMValueRef user, LLVMValueRef operand)
{
    switch (LLVMIsAConstantExpr(user) ? LLVMGetConstOpcode(user) : LLVMGetInstructionOpcode(user)) {
    case LLVMSub:
        return operand == LLVMGetOperand(user, 0) && !LLVMIsAPtrToIntInst(LLVMGetOperand(user, 1));
    case LLVMAdd:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMBitCast:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMFreeze:
    case LLVMPHI:
    case LLVMSelect:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return true;
    default:
        return false;
    }
}

/* Follows an operand of each call of the function or, if `operand` is negative, its result. */
static void follow_calls(struct search *s, LLVMValueRef function, int operand)
{
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!llvm_is_call(call) || llvm_callee(call) != function)
            note(s, UNTYPED);
        else if (operand < (int)LLVMGetNumArgOperands(call))
            follow(s, operand < 0 ? call : LLVMGetOperand(call, (unsigned)operand));
    }
}

static void step_back(struct search *s, LLVMValueRef value)
{
    if (LLVMIsAArgument(value)) {
        LLVMValueRef function = LLVMGetParamParent(value);
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            if (LLVMGetParam(function, i) == value)
                follow_calls(s, function, (int)i);
    } else if (LLVMIsALoadInst(value)) {
        note_access(s, value);
    } else if (llvm_is_call(value) && !llvm_callee(value)) {
        note(s, UNTYPED);
    } else if (llvm_is_call(value)) {
        EACH_BLOCK(block, llvm_callee(value))
            if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)) &&
                LLVMGetNumOperands(LLVMGetBasicBlockTerminator(block)))
                follow(s, LLVMGetOperand(LLVMGetBasicBlockTerminator(block), 0));
    } else if (LLVMIsAInstruction(value) || LLVMIsAConstantExpr(value)) {
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
            if (preserves(value, LLVMGetOperand(value, i)))
                follow(s, LLVMGetOperand(value, i));
    }
}

static void enter_call(struct search *s, LLVMValueRef call, LLVMValueRef argument)
{
    LLVMValueRef callee = llvm_callee(call);
    if (!callee)
        note(s, UNTYPED);
    else
        for (unsigned i = 0; i < MIN(LLVMCountParams(callee), LLVMGetNumArgOperands(call)); i++)
            if (LLVMGetOperand(call, i) == argument)
                follow(s, LLVMGetParam(callee, i));
}

static void step_forward(struct search *s, LLVMValueRef value)
{
    EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAStoreInst(user))
            note_access(s, user);
        else if (LLVMIsAReturnInst(user))
            follow_calls(s, llvm_function_of(user), -1);
        else if (llvm_is_call(user))
            enter_call(s, user, value);
        else if (preserves(user, value))
            follow(s, user);
    }
}

static enum evidence finish(struct search *s, void (*step)(struct search *, LLVMValueRef))
{
    while (s->work.count && s->found != PROOF)
        step(s, POP(s->work));
    return s->found;
}

void rewrite_punned_integers(struct arena *arena, LLVMModuleRef module)
{
    struct search in = {.arena = arena}, out = {.arena = arena};
    VEC(LLVMValueRef) accesses = {0};
    EACH_FUNCTION(function, module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(access, block) {
                if (tbaa_declared_kind(access) != KIND_INTEGER)
                    continue;
                PUSH(arena, accesses, access);
                if (LLVMIsAStoreInst(access))
                    follow(&in, LLVMGetOperand(access, 0));
                else if (LLVMIsALoadInst(access))
                    follow(&out, access);
            }
    if (finish(&in, step_back) + finish(&out, step_forward) < PROOF)
        return;
    EACH(i, accesses)
        tbaa_forget_struct(accesses.at[i]);
}
