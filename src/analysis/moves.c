/* Byte order is little-endian; prepare() refuses other targets. */
#include "analysis/moves.h"

#include "spaces/julia.h"

/* How far to look through operands. Packing a struct takes a few steps for each member. */
enum { LOOK_DEPTH = 8 };
enum { FROM_ZERO = -1, FROM_ELSEWHERE = -2 };

static unsigned lane_bytes(const struct program *p, const struct value *value)
{
    return ir_bytes(p, llvm_scalar_type(value->type));
}

static bool has_whole_bytes(const struct value *value)
{
    LLVMTypeRef lane = llvm_scalar_type(value->type);
    return !llvm_is_integer(lane) || LLVMGetIntTypeWidth(lane) % 8 == 0;
}

int constant_byte(const struct value *value, unsigned byte)
{
    if (ir_is_zero(value))
        return 0;
    LLVMTypeRef lane = llvm_scalar_type(value->type);
    if (!value->constant || !llvm_is_integer(lane) || LLVMIsAConstantExpr(value->constant))
        return -1;
    unsigned width = LLVMGetIntTypeWidth(lane) / 8;
    LLVMValueRef number = lane == value->type
                              ? value->constant
                              : LLVMGetAggregateElement(value->constant, byte / width);
    if (!LLVMIsAConstantInt(number))
        return -1;
    if (width > 8) {
        LLVMBuilderRef folder = LLVMCreateBuilderInContext(LLVMGetTypeContext(lane));
        number =
            LLVMBuildLShr(folder, number, LLVMConstInt(lane, 8ULL * (byte % width), false), "");
        LLVMDisposeBuilder(folder);
        return (int)(LLVMConstIntGetZExtValue(number) & 0xff);
    }
    return (int)(LLVMConstIntGetZExtValue(number) >> byte % width * 8 & 0xff);
}

/* A shadow is not aligned as its primal is, so clearing the low bytes of an address is no move. */
static bool aligns_address(const struct op *mask)
{
    bool address = ir_defined_by(mask->in.at[0], LLVMPtrToInt);
    if (mask->verbatim)
        EACH_USE(use, mask->source)
            address |= LLVMIsAIntToPtrInst(LLVMGetUser(use)) != NULL;
    return address && !constant_byte(mask->in.at[1], 0) && constant_byte(mask->in.at[1], 3);
}

/* How far a lane is shifted; negative if that is not a constant. */
static int64_t shift_of(const struct op *op, unsigned lane)
{
    int64_t amount;
    if (ir_integer(op->in.at[1], &amount))
        return amount;
    LLVMValueRef amounts = op->in.at[1]->constant;
    LLVMValueRef own = amounts ? LLVMIsAConstantInt(LLVMGetAggregateElement(amounts, lane)) : NULL;
    return own && LLVMGetIntTypeWidth(LLVMTypeOf(own)) <= 64 ? LLVMConstIntGetSExtValue(own) : -1;
}

/* Whether the opcode and the constant operands alone make it a move. */
static bool moves_plainly(const struct program *p, const struct op *op)
{
    if (op->out.count != 1 || !op->in.count || !has_whole_bytes(op->out.at[0]) ||
        !has_whole_bytes(op->in.at[0]))
        return false;
    int64_t amount;
    switch (op->code) {
    case LLVMBitCast:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMFreeze:
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMShuffleVector:
        return true;
    case LLVMExtractElement:
    case LLVMInsertElement:
        return ir_integer(LAST(op->in), &amount) && amount >= 0 &&
               amount < llvm_lanes(op->in.at[0]->type);
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        for (unsigned i = 0; i < llvm_lanes(op->in.at[1]->type); i++)
            if (shift_of(op, i) < 0 || shift_of(op, i) % 8)
                return false;
        return true;
    case LLVMAnd:
        for (unsigned i = 0; i < ir_bytes(p, op->out.at[0]->type); i++)
            if (constant_byte(op->in.at[1], i) != 0 && constant_byte(op->in.at[1], i) != 0xff)
                return false;
        return !aligns_address(op);
    default:
        return false;
    }
}

static struct byte_source shifted(const struct op *op, unsigned byte, unsigned width)
{
    int64_t amount = shift_of(op, byte / width);
    int64_t from = byte % width + (op->code == LLVMShl ? -amount : amount) / 8;
    if (from < 0 || from >= width)
        return (struct byte_source){op->code == LLVMAShr ? FROM_ELSEWHERE : FROM_ZERO, 0};
    return (struct byte_source){0, byte - byte % width + (unsigned)from};
}

static struct byte_source plain_source(const struct program *p, const struct op *op, unsigned byte)
{
    unsigned width = lane_bytes(p, op->out.at[0]), lane = byte / width, within = byte % width;
    unsigned from_width = lane_bytes(p, op->in.at[0]), from_lanes = llvm_lanes(op->in.at[0]->type);
    int64_t index = 0;
    switch (op->code) {
    case LLVMBitCast:
        return (struct byte_source){byte < from_width * from_lanes ? 0 : FROM_ELSEWHERE, byte};
    case LLVMAnd:
        return (struct byte_source){constant_byte(op->in.at[1], byte) ? 0 : FROM_ZERO, byte};
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        return shifted(op, byte, width);
    case LLVMExtractElement:
        ir_integer(op->in.at[1], &index);
        return (struct byte_source){0, (unsigned)index * width + byte};
    case LLVMInsertElement:
        ir_integer(op->in.at[2], &index);
        return lane == index ? (struct byte_source){1, within} : (struct byte_source){0, byte};
    case LLVMShuffleVector:
        index = LLVMGetMaskValue(op->source, lane);
        if (index < 0)
            return (struct byte_source){FROM_ELSEWHERE, 0};
        return (struct byte_source){index >= from_lanes, index % from_lanes * width + within};
    default:
        if (within >= from_width)
            return (struct byte_source){op->code == LLVMSExt ? FROM_ELSEWHERE : FROM_ZERO, 0};
        return (struct byte_source){0, lane * from_width + within};
    }
}

static bool known_zero(const struct program *p, const struct value *value, unsigned byte,
                       unsigned depth)
{
    const struct op *op = value->def;
    if (!op || !depth)
        return constant_byte(value, byte) == 0;
    if (op->code == LLVMOr)
        return known_zero(p, op->in.at[1], byte, depth - 1) &&
               known_zero(p, op->in.at[0], byte, depth - 1);
    if (op->code == LLVMAnd && constant_byte(op->in.at[1], byte) == 0)
        return true;
    if (op->code == LLVMZExt && !has_whole_bytes(op->in.at[0]))
        return byte % lane_bytes(p, value) >= lane_bytes(p, op->in.at[0]);
    if (!moves_plainly(p, op))
        return false;
    struct byte_source from = plain_source(p, op, byte);
    return from.operand == FROM_ZERO ||
           (from.operand >= 0 && known_zero(p, op->in.at[from.operand], from.byte, depth - 1));
}

struct byte_source move_source(const struct program *p, const struct op *op, unsigned byte)
{
    if (op->code == LLVMOr)
        return (struct byte_source){known_zero(p, op->in.at[0], byte, LOOK_DEPTH), byte};
    return plain_source(p, op, byte);
}

static bool joins_bytes(const struct program *p, const struct op *op)
{
    for (unsigned i = 0; i < ir_bytes(p, op->out.at[0]->type); i++)
        if (!known_zero(p, op->in.at[0], i, LOOK_DEPTH) &&
            !known_zero(p, op->in.at[1], i, LOOK_DEPTH))
            return false;
    return true;
}

enum role role_of(const struct program *p, const struct op *op)
{
    if (moves_plainly(p, op))
        return ROLE_MOVE;
    switch (op->code) {
    case LLVMOr:
    case LLVMAnd:
    case LLVMXor:
    case LLVMAdd:
    case LLVMSub:
        if (!has_whole_bytes(op->out.at[0]))
            return ROLE_OTHER;
        return op->code == LLVMOr && joins_bytes(p, op) ? ROLE_MOVE : ROLE_BITS;
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
        return ROLE_ADDRESS;
    default:
        if (julia_op(op) == JULIA_LOADED || julia_op(op) == JULIA_ADDRESS)
            return ROLE_ADDRESS;
        return ir_calls(op, "llvm.threadlocal.address.") || ir_calls(op, "llvm.ptrmask.") ||
                       ir_calls(op, "llvm.launder.invariant.group.") ||
                       ir_calls(op, "llvm.strip.invariant.group.")
                   ? ROLE_ADDRESS
                   : ROLE_OTHER;
    }
}

bool is_integer_arithmetic(const struct op *op)
{
    return op->out.count == 1 && op->in.count && ir_is_pure(op) && op->code != LLVMICmp &&
           op->code != LLVMSelect && llvm_is_integer(op->out.at[0]->type) &&
           llvm_is_integer(op->in.at[0]->type);
}

bool is_exchange(const struct op *op)
{
    return op->code == LLVMAtomicCmpXchg ||
           (op->code == LLVMAtomicRMW &&
            LLVMGetAtomicRMWBinOp(op->source) == LLVMAtomicRMWBinOpXchg);
}

bool is_memory_copy(const struct op *op)
{
    return ir_calls(op, "llvm.memcpy.") || ir_calls(op, "llvm.memmove.");
}

bool is_memory_set(const struct op *op)
{
    return ir_calls(op, "llvm.memset.");
}
