#include "request/lent.h"

/* The attribute's value is 0 for captures(none). */
static bool is_not_kept(LLVMValueRef holder, unsigned index)
{
    LLVMAttributeRef captures = llvm_attribute(holder, index + 1, "captures");
    return captures && !LLVMGetEnumAttributeValue(captures);
}

/* Counts the uses by `call`; false if the address may go anywhere else. */
static bool stays_in_sight(LLVMValueRef address, LLVMValueRef call, unsigned *uses)
{
    EACH_USE(use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        *uses += user == call;
        if (user == call || LLVMIsALoadInst(user) ||
            (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address) ||
            (LLVMIsAGetElementPtrInst(user) && stays_in_sight(user, call, uses)))
            continue;
        if (!llvm_is_call(user))
            return false;
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
            if (LLVMGetOperand(user, i) == address &&
                (i >= LLVMGetNumArgOperands(user) || !is_not_kept(user, i)))
                return false;
    }
    return true;
}

bool variable_is_lent(LLVMValueRef call, LLVMValueRef operand, LLVMValueRef primal, unsigned index)
{
    unsigned uses = 0;
    return LLVMIsAAllocaInst(operand) && LLVMIsAConstantInt(LLVMGetOperand(operand, 0)) &&
           !LLVMIsNull(LLVMGetOperand(operand, 0)) && is_not_kept(primal, index) &&
           stays_in_sight(operand, call, &uses) && uses == 1;
}
