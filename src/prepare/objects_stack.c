/* Moves objects that do not escape to the stack. A web is a set of allocations with every pointer
 * that is derived from them or merged with them. All its uses are checked first; then it moves as a
 * whole, and each of its pointers becomes a plain one. Shadows and cache slots are made later, from
 * the new types. */
#include "prepare/objects.h"

#include "spaces/spaces.h"

#include <string.h>

enum { MOST_BYTES = 1024, MOST_TAGGED_BYTES = 1 << 16, MOST_ALLOCATIONS = 64, OBJECT_ALIGN = 16 };

typedef VEC(LLVMValueRef) value_set;

struct web {
    struct object_pass *pass;
    struct map members, moved;
    value_set pointers, allocations, users;
    bool stays; /* on the heap */
    bool
        untagged; /* some allocation lacks !enzyme_fromstack, the promise that it does not escape */
    bool lent;    /* to a callee that might keep it */
    bool references, copied_in, copied_out;
};

static bool is_merge(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

static void add_pointer(struct web *w, LLVMValueRef pointer)
{
    if (LLVMIsNull(pointer) || LLVMIsUndef(pointer))
        return;
    bool follows =
        is_merge(pointer) || objects_derives(pointer) || julia_instruction(pointer) == JULIA_OBJECT;
    if (!follows || LLVMGetTypeKind(LLVMTypeOf(pointer)) != LLVMPointerTypeKind)
        w->stays = true;
    else if (map_add(w->pass->arena, &w->members, pointer))
        PUSH(w->pass->arena, w->pointers, pointer);
}

static void add_allocation(struct web *w, LLVMValueRef call)
{
    bool tagged = llvm_metadata(call, "enzyme_fromstack");
    LLVMValueRef bytes = LLVMGetOperand(call, 1);
    w->untagged |= !tagged;
    w->stays |= !LLVMIsAConstantInt(bytes) ||
                LLVMConstIntGetZExtValue(bytes) > (tagged ? MOST_TAGGED_BYTES : MOST_BYTES) ||
                !cfg_block(w->pass->cfg, LLVMGetInstructionParent(call));
    PUSH(w->pass->arena, w->allocations, call);
}

static void add_sources(struct web *w, LLVMValueRef pointer)
{
    if (julia_instruction(pointer) == JULIA_OBJECT)
        add_allocation(w, pointer);
    else if (!is_merge(pointer))
        add_pointer(w, LLVMGetOperand(pointer, 0));
    for (int i = !!LLVMIsASelectInst(pointer); is_merge(pointer) && i < LLVMGetNumOperands(pointer);
         i++)
        add_pointer(w, LLVMGetOperand(pointer, (unsigned)i));
}

/* Each store of a reference gets a root of its own, so it must always go to the same field. */
static void check_store(struct web *w, LLVMValueRef store, LLVMValueRef pointer)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    w->stays |= value == pointer;
    if (!julia_holds_reference(LLVMTypeOf(value)))
        return;
    struct origin field = objects_origin(w->pass, pointer);
    w->references = true;
    w->stays |= llvm_is_aggregate(LLVMTypeOf(value)) || !field.exact || is_merge(field.base);
}

static void check_argument(struct web *w, LLVMValueRef call, unsigned index)
{
    LLVMAttributeRef captures = llvm_attribute(call, index + 1, "captures");
    unsigned space = space_of(LLVMTypeOf(LLVMGetOperand(call, index)));
    w->stays |= space != 0 && space != SPACE_DERIVED;
    w->lent |= !captures || LLVMGetEnumAttributeValue(captures);
    w->copied_in |= !llvm_attribute(call, index + 1, "readonly");
    w->copied_out = true;
}

static void check_call(struct web *w, LLVMValueRef call, LLVMValueRef pointer)
{
    enum julia_call known = julia_instruction(call);
    bool first = LLVMGetOperand(call, 0) == pointer;
    if (LLVMIsAMemIntrinsic(call)) {
        w->copied_in |= first && !LLVMIsAMemSetInst(call);
        w->copied_out |= LLVMGetOperand(call, 1) == pointer;
    } else if (known == JULIA_TYPEOF) {
        w->stays |= is_merge(objects_origin(w->pass, pointer).base);
    } else if (known == JULIA_BARRIER) {
        w->stays |= !first;
    } else if (known != JULIA_HOLD) {
        w->stays |= LLVMGetNumOperandBundles(call) || LLVMGetCalledValue(call) == pointer;
        for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
            if (LLVMGetOperand(call, i) == pointer)
                check_argument(w, call, i);
    }
}

static void add_user(struct web *w, LLVMValueRef user, LLVMValueRef pointer)
{
    if (is_merge(user) || objects_derives(user)) {
        add_pointer(w, user);
        return;
    }
    if (LLVMIsALoadInst(user))
        w->references |= julia_holds_reference(LLVMTypeOf(user));
    else if (LLVMIsAStoreInst(user))
        check_store(w, user, pointer);
    else if (LLVMIsACallInst(user))
        check_call(w, user, pointer);
    else
        w->stays |= !LLVMIsAICmpInst(user) || space_of(LLVMTypeOf(pointer)) == SPACE_LOADED;
    if (map_add(w->pass->arena, &w->moved, user))
        PUSH(w->pass->arena, w->users, user);
}

/* One slot serves every iteration unless a phi carries an object past its own allocation. */
static bool outlives_iteration(const struct web *w, LLVMValueRef allocation)
{
    const struct cfg *cfg = w->pass->cfg;
    const struct block *loop = cfg_block(cfg, LLVMGetInstructionParent(allocation))->loop;
    while (loop && loop->outer)
        loop = loop->outer;
    EACH(i, w->pointers) {
        LLVMValueRef phi = LLVMIsAPHINode(w->pointers.at[i]);
        const struct block *block = phi ? cfg_block(cfg, LLVMGetInstructionParent(phi)) : NULL;
        if (block && (cfg->irreducible || (loop && cfg_loop_holds(loop, block) &&
                                           objects_dominates(w->pass, phi, allocation))))
            return true;
    }
    return false;
}

static bool can_move(struct web *w, LLVMValueRef allocation)
{
    add_pointer(w, allocation);
    EACH(i, w->pointers) {
        LLVMValueRef pointer = w->pointers.at[i];
        add_sources(w, pointer);
        EACH_USE(use, pointer)
            add_user(w, LLVMGetUser(use), pointer);
    }
    /* References that are copied in as bytes would get no root. */
    bool hides_references = w->copied_in && (w->references || (w->copied_out && w->untagged));
    if (w->stays || hides_references || (w->lent && w->untagged) ||
        w->allocations.count > MOST_ALLOCATIONS)
        return false;
    EACH(i, w->allocations)
        if (outlives_iteration(w, w->allocations.at[i]))
            return false;
    return true;
}

static LLVMTypeRef pointer_in(const struct web *w, unsigned space)
{
    return LLVMPointerTypeInContext(LLVMGetModuleContext(w->pass->module), space);
}

/* The slot starts as zeros, so that a reference that is read from it is null and not undef. */
static LLVMValueRef new_slot(struct web *w, LLVMValueRef call)
{
    LLVMBuilderRef builder = w->pass->builder;
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetModuleContext(w->pass->module));
    LLVMValueRef bytes = LLVMGetOperand(call, 1), tag = llvm_metadata(call, "enzyme_fromstack");
    LLVMValueRef wanted = tag && LLVMGetMDNodeNumOperands(tag) ? LLVMGetOperand(tag, 0) : NULL;
    unsigned align = LLVMIsAConstantInt(wanted) ? (unsigned)LLVMConstIntGetZExtValue(wanted) : 0;
    LLVMPositionBuilderBefore(builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(w->pass->function)));
    LLVMValueRef slot = LLVMBuildAlloca(
        builder, LLVMArrayType2(byte, LLVMConstIntGetZExtValue(bytes)), llvm_name(call));
    LLVMSetAlignment(slot, MAX(align, (unsigned)OBJECT_ALIGN));
    LLVMPositionBuilderBefore(builder, call);
    LLVMBuildMemSet(builder, slot, LLVMConstNull(byte), bytes, OBJECT_ALIGN);
    return slot;
}

static LLVMValueRef moved(struct web *w, LLVMValueRef pointer);

static LLVMValueRef move_computed(struct web *w, LLVMValueRef old)
{
    LLVMBuilderRef builder = w->pass->builder;
    if (LLVMIsASelectInst(old)) {
        LLVMValueRef x = moved(w, LLVMGetOperand(old, 1)), y = moved(w, LLVMGetOperand(old, 2));
        LLVMPositionBuilderBefore(builder, old);
        return LLVMBuildSelect(builder, LLVMGetOperand(old, 0), x, y, "");
    }
    LLVMValueRef base = moved(w, LLVMGetOperand(old, 0));
    if (!LLVMIsAGetElementPtrInst(old))
        return base;
    unsigned count = LLVMGetNumIndices(old);
    LLVMValueRef indices[count + 1];
    for (unsigned i = 0; i < count; i++)
        indices[i] = LLVMGetOperand(old, i + 1);
    LLVMPositionBuilderBefore(builder, old);
    return LLVMBuildGEPWithNoWrapFlags(builder, LLVMGetGEPSourceElementType(old), base, indices,
                                       count, "", LLVMGEPGetNoWrapFlags(old));
}

/* A phi is returned empty, which ends the cycles. */
static LLVMValueRef moved(struct web *w, LLVMValueRef pointer)
{
    if (LLVMIsAConstant(pointer))
        return LLVMConstNull(pointer_in(w, 0));
    LLVMValueRef new = map_get(&w->moved, pointer);
    if (new)
        return new;
    LLVMPositionBuilderBefore(w->pass->builder, pointer);
    new = LLVMIsAPHINode(pointer) ? LLVMBuildPhi(w->pass->builder, pointer_in(w, 0), "")
          : julia_instruction(pointer) == JULIA_OBJECT ? new_slot(w, pointer)
                                                       : move_computed(w, pointer);
    map_put(w->pass->arena, &w->moved, pointer, new);
    return new;
}

static void fill_phi(struct web *w, LLVMValueRef phi)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = moved(w, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(moved(w, phi), &value, &from, 1);
    }
}

/* The name of a memory intrinsic spells the address spaces of its operands. */
static void rename_intrinsic(struct web *w, LLVMValueRef call)
{
    LLVMValueRef arguments[4];
    LLVMTypeRef types[3];
    unsigned count = 0;
    for (unsigned i = 0; i < COUNT(arguments); i++)
        arguments[i] = LLVMGetOperand(call, i);
    for (unsigned i = 0; i < COUNT(types); i++)
        if (i != 1 || !LLVMIsAMemSetInst(call))
            types[count++] = LLVMTypeOf(arguments[i]);
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
        w->pass->module, LLVMGetIntrinsicID(LLVMGetCalledValue(call)), types, count);
    LLVMBuildCall2(w->pass->builder, LLVMGlobalGetValueType(callee), callee, arguments,
                   COUNT(arguments), "");
    LLVMInstructionEraseFromParent(call);
}

/* Where a plain pointer will not do, it is cast to a derived one, and never to a tracked one. */
static void move_operands(struct web *w, LLVMValueRef user)
{
    bool compares = LLVMIsAICmpInst(user);
    bool plain = !compares && (!LLVMIsACallInst(user) || LLVMIsAMemIntrinsic(user));
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++) {
        LLVMValueRef old = LLVMGetOperand(user, i);
        bool member = map_get(&w->members, old);
        if (!member && !compares)
            continue;
        unsigned space = plain || !space_of(LLVMTypeOf(old)) ? 0 : SPACE_DERIVED;
        LLVMValueRef new = member ? moved(w, old) : old;
        LLVMSetOperand(user, i,
                       LLVMIsNull(new)
                           ? LLVMConstNull(pointer_in(w, space))
                           : LLVMBuildPointerCast(w->pass->builder, new, pointer_in(w, space), ""));
    }
}

static void move_user(struct web *w, LLVMValueRef user)
{
    enum julia_call known = julia_instruction(user);
    if (known == JULIA_TYPEOF) {
        LLVMValueRef allocation = objects_origin(w->pass, LLVMGetOperand(user, 0)).base;
        LLVMPositionBuilderBefore(w->pass->builder, user);
        LLVMReplaceAllUsesWith(user,
                               LLVMBuildPointerCast(w->pass->builder, LLVMGetOperand(allocation, 2),
                                                    LLVMTypeOf(user), ""));
    }
    if (known == JULIA_TYPEOF || known == JULIA_BARRIER || known == JULIA_HOLD) {
        LLVMInstructionEraseFromParent(user);
        return;
    }
    LLVMPositionBuilderBefore(w->pass->builder, user);
    move_operands(w, user);
    if (LLVMIsACallInst(user))
        LLVMSetTailCall(user, false);
    if (LLVMIsAMemIntrinsic(user))
        rename_intrinsic(w, user);
}

static void move(struct web *w)
{
    EACH(i, w->pointers)
        moved(w, w->pointers.at[i]);
    EACH(i, w->pointers)
        if (LLVMIsAPHINode(w->pointers.at[i]))
            fill_phi(w, w->pointers.at[i]);
    EACH(i, w->users)
        move_user(w, w->users.at[i]);
    EACH(i, w->pointers)
        LLVMReplaceAllUsesWith(w->pointers.at[i], LLVMGetPoison(LLVMTypeOf(w->pointers.at[i])));
    EACH(i, w->pointers)
        LLVMInstructionEraseFromParent(w->pointers.at[i]);
}

bool objects_move_to_stack(struct object_pass *pass)
{
    value_set allocations = {0};
    struct map seen = {0};
    bool changed = false;
    EACH_BLOCK(block, pass->function)
        EACH_INSTRUCTION(instruction, block)
            if (julia_instruction(instruction) == JULIA_OBJECT)
                PUSH(pass->arena, allocations, instruction);
    EACH(i, allocations) {
        struct web w = {.pass = pass};
        if (map_get(&seen, allocations.at[i]))
            continue;
        bool movable = can_move(&w, allocations.at[i]);
        EACH(j, w.allocations)
            map_add(pass->arena, &seen, w.allocations.at[j]);
        if (movable)
            move(&w);
        changed |= movable;
    }
    return changed;
}
