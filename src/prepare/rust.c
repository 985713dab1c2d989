/* Link-time optimisation brings the bodies of Rust's formatting into the input. Text has no
 * derivative, so they count as library functions that only read what they are given. That is untrue
 * of a formatter that stores floats, so a program with one is left to be refused. */
#include "analysis/models.h"
#include "prepare/rewrite.h"
#include "request/marks.h"
#include "support/llvm.h"
#include "support/map.h"
#include "support/names.h"

#include <fnmatch.h>
#include <string.h>

/* The mark of a writer's method that moves no block. */
static const char steady[] = "adcc-steady-writer";

static const struct model formatting[] = {
    {"_R*_3std2io5stdio6__print _R*_3std2io5stdio7__eprint _ZN3std2io5stdio6_print17h* "
     "_ZN3std2io5stdio7_eprint17h*",
     ".", '.', MODEL_INACTIVE},
    {"_R*_5alloc3fmt6format12format_inner _R*_4core3fmt5write "
     "_ZN5alloc3fmt6format12format_inner17h* "
     "_ZN4core3fmt5write17h*",
     "sp", '.', MODEL_INACTIVE},
    {"_R*_3std3sys6random5linux19hashmap_random_keys", ".", '.', MODEL_INACTIVE},
};

static bool is_named(LLVMValueRef global, const char *pattern)
{
    return fnmatch(pattern, llvm_name(global), 0) == 0;
}

/* Tells the analyses something about the bytes at a pointer, by a harmless call of strnlen. */
static void announce(LLVMValueRef before, const char *name, const char *arguments,
                     LLVMValueRef pointer, uint64_t bytes)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(pointer));
    LLVMTypeRef types[] = {LLVMTypeOf(pointer), LLVMInt64TypeInContext(context)};
    LLVMTypeRef type = LLVMFunctionType(types[1], types, 2, false);
    LLVMValueRef sign = llvm_declare(LLVMGetGlobalParent(llvm_function_of(before)), name, type);
    mark_set(sign, MARK_STANDS_FOR, "strnlen");
    model_declare(sign, (struct model){"", arguments, '.', MODEL_INACTIVE});
    llvm_add_attribute(sign, LLVMAttributeFunctionIndex, "nounwind");
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderBefore(builder, before);
    LLVMBuildCall2(builder, type, sign,
                   (LLVMValueRef[]){pointer, LLVMConstInt(types[1], bytes, false)}, 2, "");
    LLVMDisposeBuilder(builder);
}

/* A parsed double comes back through the first parameter. */
static void announce_parsing(LLVMValueRef parser)
{
    bool has_result = llvm_is_void(LLVMGetReturnType(LLVMGlobalGetValueType(parser)));
    for (unsigned i = has_result; i < LLVMCountParams(parser); i++)
        if (llvm_is_pointer(LLVMTypeOf(LLVMGetParam(parser, i))))
            announce(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(parser)), "str::parse", "t.",
                     LLVMGetParam(parser, i), 0);
}

/* Whether its direct calls may move a block on the way to returning. The buffers of the standard
 * streams are not the program's. */
static bool may_move_blocks(struct arena *arena, struct map *seen, LLVMValueRef function)
{
    if (!map_add(arena, seen, function) || is_named(function, "*3std2io5stdio*") ||
        llvm_attribute(function, LLVMAttributeFunctionIndex, "noreturn"))
        return false;
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(call, block)
            if (llvm_is_call(call) && llvm_callee(call) &&
                may_move_blocks(arena, seen, llvm_callee(call)))
                return true;
    return is_named(function, "*realloc*");
}

void rewrite_rust_formatting(struct arena *arena, LLVMModuleRef module)
{
    const struct names *index = NAMES_INDEX(arena, formatting);
    EACH_FUNCTION(function, module) {
        const struct model *model = names_find(index, llvm_name(function));
        if (model && !model_find(function))
            model_declare(function, *model);
        if (!LLVMIsDeclaration(function) && is_named(function, "_[RZ]*dec2flt*8from_str*"))
            announce_parsing(function);
        if (is_named(function, "*9write_str*") &&
            (is_named(function, "_R*Adapter*5stdio*") ||
             !may_move_blocks(arena, &(struct map){0}, function)))
            mark_set(function, steady, "");
    }
}

/* Whether a float is stored through the pointer, or through one that it leads to. */
static bool stores_floats(struct arena *arena, struct map *seen, LLVMValueRef pointer)
{
    if (!llvm_is_pointer(LLVMTypeOf(pointer)) || !map_add(arena, seen, pointer))
        return false;
    EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use),
                     callee = llvm_is_call(user) ? llvm_callee(user) : NULL;
        if (LLVMIsAStoreInst(user) && llvm_is_float(LLVMTypeOf(LLVMGetOperand(user, 0))))
            return true;
        for (unsigned i = 0; callee && i < LLVMCountParams(callee); i++)
            if (LLVMGetOperand(user, i) == pointer &&
                stores_floats(arena, seen, LLVMGetParam(callee, i)))
                return true;
        if (stores_floats(arena, seen, user))
            return true;
    }
    return false;
}

/* Whether it may store a float through what it formats, or in a variable that it names. */
static bool formatter_stores(struct arena *arena, struct map *seen, LLVMValueRef formatter)
{
    EACH_BLOCK(block, formatter)
        EACH_INSTRUCTION(instruction, block)
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
                LLVMValueRef named = LLVMGetOperand(instruction, (unsigned)i);
                if (LLVMIsAConstantExpr(named))
                    named = LLVMGetOperand(named, 0);
                if (LLVMIsAGlobalVariable(named) && !LLVMIsGlobalConstant(named) &&
                    stores_floats(arena, seen, named))
                    return true;
            }
    return stores_floats(arena, seen, LLVMGetParam(formatter, 0));
}

static LLVMValueRef writing_method(LLVMValueRef vtable)
{
    LLVMValueRef methods = LLVMIsAGlobalVariable(vtable) ? LLVMGetInitializer(vtable) : NULL;
    for (int i = 0; methods && i < LLVMGetNumOperands(methods); i++)
        if (is_named(LLVMGetOperand(methods, (unsigned)i), "*9write_str*"))
            return LLVMGetOperand(methods, (unsigned)i);
    return NULL;
}

/* A String that is written to may move, and so loses the shadow of its characters. Any other writer
 * must move nothing. */
static bool settle_writer(LLVMValueRef call)
{
    enum { STRING_BYTES = 24 };
    LLVMValueRef method = writing_method(LLVMGetOperand(call, 1));
    bool is_string = method ? is_named(method, "_R*6string*_6StringNt*") ||
                                  is_named(method, "_ZN58_$LT$alloc..string..String$*")
                            : is_named(llvm_callee(call), "*format_inner*");
    if (is_string)
        announce(call, "String::overwrite", "Wn", LLVMGetOperand(call, 0), STRING_BYTES);
    return is_string || (method && mark_of(method, steady));
}

static void settle_calls(struct arena *arena, LLVMValueRef function, bool only_reads)
{
    bool writes = model_writes(model_declared(function), 0);
    LLVMValueRef unknown = NULL;
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!llvm_is_call(call) || llvm_callee(call) != function ||
            (only_reads && (!writes || settle_writer(call))))
            continue;
        if (!unknown)
            unknown = mark_stand_in(arena, function, LLVMGlobalGetValueType(function));
        LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, unknown);
    }
}

void rewrite_rust_doubts(struct arena *arena, LLVMModuleRef module)
{
    bool stores = false;
    struct map seen = {0};
    VEC(LLVMValueRef) modelled = {0};
    const struct names *index = NAMES_INDEX(arena, formatting);
    EACH_FUNCTION(function, module) {
        if (LLVMCountParams(function) && (is_named(function, "_ZN*core..fmt..*3fmt17h*") ||
                                          is_named(function, "_ZN*9write_str17h*")))
            stores |= formatter_stores(arena, &seen, function);
        if (model_declared(function) && names_find(index, llvm_name(function)))
            PUSH(arena, modelled, function);
    }
    EACH(i, modelled)
        settle_calls(arena, modelled.at[i], !stores);
}
