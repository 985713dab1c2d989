#include "request/fit.h"

#include "spaces/kernels.h"

enum { REGISTER_BYTES = 8, WIDEST_ALIGNMENT = 64 };

static bool is_scalar(LLVMTypeRef type, bool (*of_kind)(LLVMTypeRef))
{
    return of_kind(type) && llvm_scalar_type(type) == type;
}

static bool both(LLVMTypeRef a, LLVMTypeRef b, bool (*of_kind)(LLVMTypeRef))
{
    return is_scalar(a, of_kind) && is_scalar(b, of_kind);
}

static bool is_number(LLVMTypeRef type)
{
    return llvm_is_float(type) || llvm_is_integer(type);
}

static bool same_members(LLVMTypeRef a, LLVMTypeRef b, bool (*agree)(LLVMTypeRef, LLVMTypeRef))
{
    if (!llvm_is_aggregate(a) || !llvm_is_aggregate(b) ||
        llvm_member_count(a) != llvm_member_count(b))
        return false;
    for (unsigned i = 0; i < llvm_member_count(a); i++)
        if (!agree(llvm_member_type(a, i), llvm_member_type(b, i)))
            return false;
    return true;
}

/* Whether a value of one type means the same after conversion to the other. */
static bool converts(LLVMTypeRef from, LLVMTypeRef to)
{
    return from == to || both(from, to, llvm_is_float) || both(from, to, llvm_is_integer) ||
           both(from, to, llvm_is_pointer) || same_members(from, to, converts);
}

bool operand_fits(struct front *front, LLVMValueRef operand, LLVMTypeRef wanted)
{
    LLVMTypeRef type = LLVMTypeOf(operand);
    if (converts(type, wanted))
        return true;
    /* ABIs pack floats into integers, but a literal 1 for a float is a slip. */
    if (LLVMIsAConstantInt(operand) && is_scalar(wanted, llvm_is_float))
        return false;
    bool castable = (is_number(type) && is_number(wanted)) ||
                    (is_scalar(type, llvm_is_integer) && is_scalar(wanted, llvm_is_pointer)) ||
                    (is_scalar(type, llvm_is_pointer) && is_scalar(wanted, llvm_is_integer));
    return castable &&
           LLVMSizeOfTypeInBits(front->layout, type) == LLVMSizeOfTypeInBits(front->layout, wanted);
}

LLVMValueRef fit_operand(struct front *front, LLVMValueRef value, LLVMTypeRef wanted)
{
    LLVMBuilderRef builder = front->builder;
    LLVMTypeRef type = LLVMTypeOf(value);
    if (type == wanted)
        return value;
    if (both(type, wanted, llvm_is_float))
        return LLVMBuildFPCast(builder, value, wanted, "");
    if (both(type, wanted, llvm_is_integer))
        return LLVMBuildIntCast2(builder, value, wanted, LLVMGetIntTypeWidth(type) > 1, "");
    if (llvm_is_pointer(type))
        return LLVMBuildPointerCast(builder, value, wanted, "");
    if (llvm_is_pointer(wanted))
        return LLVMBuildIntToPtr(builder, value, wanted, "");
    if (!llvm_is_aggregate(wanted))
        return LLVMBuildBitCast(builder, value, wanted, "");
    LLVMValueRef whole = LLVMGetPoison(wanted);
    for (unsigned i = 0; i < llvm_member_count(wanted); i++) {
        LLVMValueRef member = LLVMBuildExtractValue(builder, value, i, "");
        member = fit_operand(front, member, llvm_member_type(wanted, i));
        whole = LLVMBuildInsertValue(builder, whole, member, i, "");
    }
    return whole;
}

static uint64_t size_of(struct front *front, LLVMTypeRef type)
{
    return llvm_is_void(type) ? 0 : LLVMABISizeOfType(front->layout, type);
}

static uint64_t registers(uint64_t bytes)
{
    return (bytes + REGISTER_BYTES - 1) / REGISTER_BYTES;
}

/* Whether `declared` can be what an ABI made of a struct of the parts. */
static bool packs(struct front *front, enum mode mode, LLVMTypeRef parts, LLVMTypeRef declared)
{
    uint64_t needed = size_of(front, parts), room = size_of(front, declared);
    if (room < needed)
        return false;
    if (mode == MODE_SPLIT && llvm_is_pointer(llvm_member_type(parts, 0)))
        return true;
    /* Two float adjoints declared as one double could as well be a mistake. */
    if (mode != MODE_TANGENT && is_scalar(declared, llvm_is_float))
        return false;
    bool one_float =
        llvm_member_count(parts) == 1 && is_scalar(llvm_member_type(parts, 0), llvm_is_float);
    return one_float ? room == needed && llvm_is_aggregate(declared)
                     : registers(room) == registers(needed);
}

enum fitting result_fitting(struct front *front, enum mode mode, LLVMTypeRef parts,
                            LLVMTypeRef declared, bool in_memory)
{
    if (!size_of(front, parts) || !size_of(front, declared))
        return FIT_NOTHING;
    if (same_members(parts, declared, converts))
        return FIT_MEMBERS;
    LLVMTypeRef first = llvm_member_type(parts, 0);
    if (llvm_member_count(parts) == 1 && converts(first, declared))
        return FIT_FIRST;
    if (in_memory)
        return size_of(front, declared) >= size_of(front, parts) ? FIT_BYTES : FIT_NONE;
    if (packs(front, mode, parts, declared))
        return FIT_BYTES;
    return first == declared ? FIT_FIRST : FIT_NONE;
}

static LLVMValueRef reinterpret(struct front *front, LLVMValueRef value, LLVMTypeRef type)
{
    LLVMValueRef slot = build_slot(front, type);
    fit_store(front, value, slot);
    return fit_load(front, type, slot);
}

LLVMValueRef fit_result(struct front *front, enum fitting fitting, LLVMValueRef parts,
                        LLVMTypeRef declared, LLVMValueRef buffer)
{
    if (fitting == FIT_NOTHING)
        return buffer || llvm_is_void(declared) ? NULL : LLVMConstNull(declared);
    LLVMValueRef value = parts;
    if (fitting == FIT_FIRST)
        value = LLVMBuildExtractValue(front->builder, parts, 0, "");
    if (fitting != FIT_BYTES)
        value = fit_operand(front, value, declared);
    else if (!buffer)
        value = reinterpret(front, value, declared);
    if (buffer)
        fit_store(front, value, buffer);
    return buffer ? NULL : value;
}

void build_body(struct front *front, LLVMValueRef function)
{
    LLVMSetCurrentDebugLocation2(front->builder, NULL);
    LLVMPositionBuilderAtEnd(front->builder,
                             LLVMAppendBasicBlockInContext(front->context, function, ""));
}

LLVMBasicBlockRef add_block(struct front *front)
{
    return LLVMAppendBasicBlockInContext(
        front->context, LLVMGetBasicBlockParent(LLVMGetInsertBlock(front->builder)), "");
}

struct counted build_counted(struct front *front, LLVMValueRef count)
{
    struct counted loop = {{LLVMGetInsertBlock(front->builder), add_block(front)}, NULL, count};
    LLVMBuildBr(front->builder, loop.from[1]);
    LLVMPositionBuilderAtEnd(front->builder, loop.from[1]);
    loop.index = LLVMBuildPhi(front->builder, LLVMTypeOf(count), "");
    return loop;
}

void build_counted_end(struct front *front, struct counted loop)
{
    LLVMBuilderRef builder = front->builder;
    LLVMTypeRef type = LLVMTypeOf(loop.count);
    LLVMValueRef indices[] = {LLVMConstNull(type),
                              LLVMBuildAdd(builder, loop.index, LLVMConstInt(type, 1, false), "")};
    LLVMBasicBlockRef done = add_block(front);
    LLVMAddIncoming(loop.index, indices, loop.from, 2);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntNE, indices[1], loop.count, ""),
                    loop.from[1], done);
    LLVMPositionBuilderAtEnd(builder, done);
}

void build_return(struct front *front, LLVMValueRef value)
{
    if (value)
        LLVMBuildRet(front->builder, value);
    else
        LLVMBuildRetVoid(front->builder);
}

LLVMValueRef build_struct(struct front *front, value_list members)
{
    LLVMTypeRef *types = NEW_ARRAY(front->arena, LLVMTypeRef, members.count);
    EACH(i, members)
        types[i] = LLVMTypeOf(members.at[i]);
    LLVMValueRef whole =
        LLVMGetPoison(LLVMStructTypeInContext(front->context, types, members.count, false));
    EACH(i, members)
        whole = LLVMBuildInsertValue(front->builder, whole, members.at[i], i, "");
    return whole;
}

LLVMValueRef build_lanes(struct front *front, value_list lanes)
{
    if (lanes.count == 1)
        return lanes.at[0];
    LLVMValueRef whole = LLVMGetPoison(in_lanes(LLVMTypeOf(lanes.at[0]), lanes.count));
    EACH(i, lanes)
        whole = LLVMBuildInsertValue(front->builder, whole, lanes.at[i], i, "");
    return whole;
}

LLVMValueRef take_lane(struct front *front, LLVMValueRef lanes, unsigned lane, unsigned width)
{
    return width > 1 ? LLVMBuildExtractValue(front->builder, lanes, lane, "") : lanes;
}

LLVMValueRef build_strided_lanes(struct front *front, LLVMValueRef first, LLVMValueRef stride,
                                 unsigned width)
{
    LLVMTypeRef byte = LLVMInt8TypeInContext(front->context);
    value_list lanes = {0};
    for (unsigned i = 0; i < width; i++)
        PUSH(front->arena, lanes,
             i ? LLVMBuildGEP2(front->builder, byte, LAST(lanes), &stride, 1, "") : first);
    return build_lanes(front, lanes);
}

LLVMValueRef build_slot(struct front *front, LLVMTypeRef type)
{
    LLVMBasicBlockRef current = LLVMGetInsertBlock(front->builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(current));
    LLVMPositionBuilder(front->builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef slot = LLVMBuildAlloca(front->builder, type, "");
    LLVMSetAlignment(slot, WIDEST_ALIGNMENT);
    LLVMPositionBuilderAtEnd(front->builder, current);
    return slot;
}

LLVMValueRef fit_load(struct front *front, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef load = LLVMBuildLoad2(front->builder, type, address, "");
    LLVMSetAlignment(load, 1);
    return load;
}

void fit_store(struct front *front, LLVMValueRef value, LLVMValueRef address)
{
    LLVMSetAlignment(LLVMBuildStore(front->builder, value, address), 1);
}

LLVMValueRef build_member_address(struct front *front, LLVMTypeRef aggregate, LLVMValueRef address,
                                  unsigned index)
{
    LLVMTypeRef type = LLVMInt32TypeInContext(front->context);
    LLVMValueRef path[] = {LLVMConstNull(type), LLVMConstInt(type, index, false)};
    return LLVMBuildGEP2(front->builder, aggregate, address, path, COUNT(path), "");
}

void build_accumulate(struct front *front, LLVMValueRef adjoint, LLVMValueRef address)
{
    LLVMTypeRef type = LLVMTypeOf(adjoint);
    if (llvm_is_float(type) && device_is_target(front->module)) {
        device_build_add(front->builder, adjoint, address);
    } else if (llvm_is_float(type)) {
        LLVMValueRef old = fit_load(front, type, address);
        fit_store(front, LLVMBuildFAdd(front->builder, old, adjoint, ""), address);
    }
    for (unsigned i = 0; llvm_is_aggregate(type) && i < llvm_member_count(type); i++)
        build_accumulate(front, LLVMBuildExtractValue(front->builder, adjoint, i, ""),
                         build_member_address(front, type, address, i));
}

LLVMValueRef fit_call(struct front *front, LLVMValueRef function, value_list arguments)
{
    return LLVMBuildCall2(front->builder, LLVMGlobalGetValueType(function), function, arguments.at,
                          arguments.count, "");
}

void copy_abi(LLVMValueRef from, LLVMAttributeIndex source, LLVMValueRef to,
              LLVMAttributeIndex target, bool keep_byval)
{
    static const char *const names[] = {"signext", "zeroext", "inreg", "sret", "byval", "align"};
    bool byval = keep_byval && llvm_attribute(from, source, "byval");
    for (size_t i = 0; i < COUNT(names) - (byval ? 0 : 2); i++) {
        LLVMAttributeRef attribute = llvm_attribute(from, source, names[i]);
        if (attribute)
            (LLVMIsAFunction(to) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(to, target,
                                                                                       attribute);
    }
}

LLVMValueRef build_abi_call(struct front *front, LLVMValueRef function, value_list arguments)
{
    LLVMValueRef call = fit_call(front, function, arguments);
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    for (unsigned index = LLVMAttributeReturnIndex; index <= arguments.count; index++)
        copy_abi(function, index, call, index, true);
    return call;
}

LLVMValueRef unit_seed(struct arena *arena, LLVMTypeRef type)
{
    if (llvm_is_float(type))
        return LLVMConstReal(type, 1);
    if (!llvm_is_aggregate(type))
        return LLVMConstNull(type);
    unsigned count = llvm_member_count(type);
    LLVMValueRef *members = NEW_ARRAY(arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = unit_seed(arena, llvm_member_type(type, i));
    return LLVMGetTypeKind(type) == LLVMStructTypeKind
               ? LLVMConstNamedStruct(type, members, count)
               : LLVMConstArray2(LLVMGetElementType(type), members, count);
}
