#include "driver/advice.h"

#include "support/debuginfo.h"
#include "support/map.h"

/* An operation on vectors of floats in a loop that LLVM vectorised, here or in a callee. */
static LLVMValueRef find_vectorised(struct arena *arena, struct map *seen, LLVMValueRef function)
{
    if (!function || !map_add(arena, seen, function))
        return NULL;
    EACH_BLOCK(block, function) {
        bool marked = loop_is_vectorised(arena, LLVMGetBasicBlockTerminator(block));
        EACH_INSTRUCTION(instruction, block) {
            LLVMTypeRef type = LLVMTypeOf(instruction);
            if (marked && LLVMIsABinaryOperator(instruction) && llvm_is_float(type) &&
                llvm_lanes(type) > 1)
                return instruction;
            LLVMValueRef found = llvm_is_call(instruction)
                                     ? find_vectorised(arena, seen, llvm_callee(instruction))
                                     : NULL;
            if (found)
                return found;
        }
    }
    return NULL;
}

void advise_on_vectorised_input(struct front *front)
{
    struct map seen = {0};
    for (unsigned i = 0; front->settings->optimize && i < front->answered.count; i++) {
        const struct request *request = front->answered.at[i];
        LLVMValueRef found = request->mode == MODE_TANGENT
                                 ? NULL
                                 : find_vectorised(front->arena, &seen, request->primal);
        if (!found)
            continue;
        diag_report(front->diag, DIAG_ADVICE, found,
                    "this loop is already vectorised, which keeps adcc from transforming it in the "
                    "gradient of '%s'",
                    diag_name(front->arena, request->primal));
        diag_report(front->diag, DIAG_HELP, NULL,
                    "make the IR with '-fno-vectorize -fno-slp-vectorize -fno-unroll-loops', and "
                    "compile adcc's output with '-O3'");
        return;
    }
}
