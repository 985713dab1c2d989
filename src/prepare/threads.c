/* Whether threads can be told from calls: by waiting, by their identity or by their variables. */
#include "prepare/rewrite.h"
#include "support/llvm.h"
#include "support/names.h"

#include <string.h>

static const char *const revealing[] = {
    "pthread_cond_*wait pthread_barrier_wait sem_*wait cnd_*wait _ZNSt18condition_variable4wait* "
    "_ZNSt28__atomic_futex_unsigned_base* syscall* sched_yield sleep usleep nanosleep pause poll "
    "select read recv* pthread_mutex_trylock pthread_self pthread_exit pthread_cancel "
    "pthread_[gs]etspecific* pthread_*join_np gettid",
};

static bool is_null(LLVMValueRef value)
{
    return LLVMIsAConstant(value) && LLVMIsNull(value);
}

/* Static variables and shared pointers load atomically too, and never in order to wait. */
static bool may_spin(LLVMValueRef load)
{
    const uint64_t sole_owner = UINT64_C(1) << 32 | 1;
    if (!LLVMGetOrdering(load))
        return LLVMGetVolatile(load);
    EACH_USE(use, load) {
        LLVMValueRef test = LLVMIsAICmpInst(LLVMGetUser(use));
        if (test && LLVMGetOperand(test, 1) ==
                        LLVMConstInt(LLVMInt64TypeInContext(LLVMGetTypeContext(LLVMTypeOf(load))),
                                     sole_owner, false))
            return false;
    }
    return strncmp(llvm_name(LLVMGetOperand(load, 0)), "_ZGV", strlen("_ZGV")) != 0 &&
           !strstr(llvm_name(llvm_function_of(load)), "_Sp_counted_base");
}

static bool reveals_thread(const struct names *names, LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
        if (LLVMIsAGlobalVariable(operand) && LLVMIsThreadLocal(operand))
            return true;
        if (LLVMIsAFunction(operand) && names_find(names, llvm_name(operand)))
            return true;
    }
    LLVMValueRef callee = llvm_is_call(instruction) ? llvm_callee(instruction) : NULL;
    /* A result would come back by way of the library, which no analysis follows. */
    if (callee && strcmp(llvm_name(callee), "pthread_join") == 0)
        return LLVMGetNumArgOperands(instruction) != 2 || !is_null(LLVMGetOperand(instruction, 1));
    return LLVMIsALoadInst(instruction) && may_spin(instruction);
}

bool rewrite_threads_can_take_turns(struct arena *arena, LLVMModuleRef module)
{
    const struct names *names = NAMES_INDEX(arena, revealing);
    EACH_FUNCTION(function, module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block)
                if (reveals_thread(names, instruction))
                    return false;
    return true;
}
