/* The analyses take a member that is declared as an integer to be a number, which keeps arenas and
 * counted objects out of the table. Where integers in memory may hold addresses or the bits of
 * floats, such members become plain integers, of which nothing is assumed. Where floats and
 * addresses are cast to each other, no declared type is believed. */
#include "analysis/tbaa.h"
#include "prepare/rewrite.h"

/* A cast is proof by itself. Untyped bytes must be found both going in and coming out. */
enum evidence { NONE, UNTYPED, PROOF };

enum { COPY_DEPTH = 3 };

struct search {
    struct arena *arena;
    VEC(LLVMValueRef) work;
    struct map seen;
    enum evidence found;
    bool floats_only;
};

static void note(struct search *s, enum evidence evidence)
{
    s->found = MAX(s->found, evidence);
}

static void follow(struct search *s, LLVMValueRef value)
{
    LLVMTypeRef lane = llvm_scalar_type(LLVMTypeOf(value));
    if (llvm_is_pointer(lane) && s->floats_only)
        return;
    if (llvm_is_float(lane) || llvm_is_pointer(lane))
        note(s, LLVMIsAConstant(value) && !llvm_base_global(value) ? NONE : PROOF);
    else if ((!llvm_is_integer(lane) || LLVMGetIntTypeWidth(lane) >= 16) &&
             map_add(s->arena, &s->seen, value))
        PUSH(s->arena, s->work, value);
}

static void note_access(struct search *s, LLVMValueRef access)
{
    unsigned kind = tbaa_declared_kind(access);
    if (kind != KIND_POINTER || !s->floats_only)
        note(s, kind == KIND_INTEGER ? NONE : kind ? PROOF : UNTYPED);
}

/* Whether the result may still be the address or the float that the operand is. */
static bool preserves(LLVMValueRef user, LLVMValueRef operand)
{
    switch (LLVMIsAConstantExpr(user) ? LLVMGetConstOpcode(user) : LLVMGetInstructionOpcode(user)) {
    case LLVMCall:
        return LLVMIsAIntrinsicInst(user) && LLVMTypeOf(user) == LLVMTypeOf(operand);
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
    } else if (llvm_is_call(value) && !LLVMIsAIntrinsicInst(value)) {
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
        else if (llvm_is_call(user) && !LLVMIsAIntrinsicInst(user))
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

/* A member that is only copied shows nothing of what it holds. Tells whether the value is one. */
static bool forget_copied(LLVMValueRef value, unsigned depth)
{
    if (LLVMIsALoadInst(value) && tbaa_declared_kind(value) == KIND_INTEGER)
        tbaa_forget_struct(value);
    bool copied = LLVMIsALoadInst(value);
    bool moves = LLVMIsAPHINode(value) || LLVMIsASelectInst(value) ||
                 LLVMIsAShuffleVectorInst(value) || LLVMIsAInsertElementInst(value) ||
                 LLVMIsAExtractElementInst(value);
    for (int i = 0; moves && depth && i < LLVMGetNumOperands(value); i++)
        copied |= forget_copied(LLVMGetOperand(value, (unsigned)i), depth - 1);
    return copied;
}

static void start_at(struct search *in, struct search *out, LLVMValueRef access)
{
    if (LLVMIsAStoreInst(access))
        follow(in, LLVMGetOperand(access, 0));
    else if (LLVMIsALoadInst(access))
        follow(out, access);
}

static void forget_members(struct arena *arena, const llvm_list *instructions)
{
    struct search in = {.arena = arena}, out = in;
    EACH(i, *instructions)
        if (tbaa_declared_kind(instructions->at[i]) == KIND_INTEGER)
            start_at(&in, &out, instructions->at[i]);
    bool punned = finish(&in, step_back) + finish(&out, step_forward) >= PROOF;
    EACH(i, *instructions) {
        LLVMValueRef access = instructions->at[i];
        if (tbaa_declared_kind(access) == KIND_INTEGER &&
            (punned ||
             (LLVMIsAStoreInst(access) && forget_copied(LLVMGetOperand(access, 0), COPY_DEPTH))))
            tbaa_forget_struct(access);
    }
}

/* As when a container of void pointers is given a double. */
static bool pointers_hold_floats(struct arena *arena, const llvm_list *instructions)
{
    struct search in = {.arena = arena, .floats_only = true}, out = in;
    EACH(i, *instructions) {
        LLVMValueRef instruction = instructions->at[i];
        if (LLVMIsAIntToPtrInst(instruction))
            follow(&in, LLVMGetOperand(instruction, 0));
        else if (LLVMIsAPtrToIntInst(instruction))
            follow(&out, instruction);
        else if (tbaa_declared_kind(instruction) == KIND_POINTER)
            start_at(&in, &out, instruction);
    }
    return finish(&in, step_back) == PROOF || finish(&out, step_forward) == PROOF;
}

void rewrite_puns(struct arena *arena, LLVMModuleRef module)
{
    llvm_list instructions = {0};
    EACH_FUNCTION(function, module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block)
                PUSH(arena, instructions, instruction);
    if (!pointers_hold_floats(arena, &instructions)) {
        forget_members(arena, &instructions);
        return;
    }
    EACH(i, instructions)
        LLVMSetMetadata(instructions.at[i], llvm_metadata_kind(instructions.at[i], "tbaa"), NULL);
}
