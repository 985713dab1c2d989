/* Sends calls of library functions to the bodies in library/. The calls are collected before any
 * body arrives, so that a body's own calls still reach the real library. */
#include "prepare/embedded.h"
#include "prepare/import.h"
#include "prepare/rewrite.h"
#include "request/marks.h"
#include "support/llvm.h"
#include "support/names.h"

#include <string.h>

struct offer {
    const char *names;
    const char *body; /* what follows adcc_lib_, if not the function's own name */
};

#define PRECISIONS(name) " " name " " name "f " name "l "

/* What may have a body. A program that calls none of these never loads the library. */
/* clang-format off */
static const struct offer offers[] = {
    {"realloc reallocarray posix_memalign memcpy memmove memset mempcpy bcopy bzero explicit_bzero strtok_r strsep "
     "__memcpy_chk __memmove_chk __memset_chk __mempcpy_chk qsort qsort_r bsearch lfind lsearch",
     NULL},
    {"tsearch tfind twalk tdestroy", NULL},
    {"__rust_realloc _R*___rustc14___rust_realloc", "rust_realloc"},
    {PRECISIONS("sincos") PRECISIONS("modf") PRECISIONS("frexp") PRECISIONS("remquo")
     "lgamma_r lgammaf_r lgammal_r", NULL},
    {PRECISIONS("cabs") PRECISIONS("carg") PRECISIONS("creal") PRECISIONS("cimag")
     PRECISIONS("conj") PRECISIONS("cproj") PRECISIONS("cexp") PRECISIONS("clog")
     PRECISIONS("clog10") PRECISIONS("cpow") PRECISIONS("csqrt") PRECISIONS("csin")
     PRECISIONS("ccos") PRECISIONS("ctan") PRECISIONS("csinh") PRECISIONS("ccosh")
     PRECISIONS("ctanh") PRECISIONS("casin") PRECISIONS("cacos") PRECISIONS("catan")
     PRECISIONS("casinh") PRECISIONS("cacosh") PRECISIONS("catanh") "__mul[sdx]c3 __div[sdx]c3",
     NULL},
    {"_ZSt18_Rb_tree_incrementP*St18_Rb_tree_node_base", "tree_increment"},
    {"_ZSt18_Rb_tree_decrementP*St18_Rb_tree_node_base", "tree_decrement"},
    {"_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_", "tree_insert"},
    {"_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_", "tree_erase"},
    {"_ZNSt8__detail15_List_node_base7_M_hookEPS0_", "list_hook"},
    {"_ZNSt8__detail15_List_node_base9_M_unhookEv", "list_unhook"},
    {"_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_", "list_transfer"},
    {"_ZNSt8__detail15_List_node_base10_M_reverseEv", "list_reverse"},
    {"_ZNSt8__detail15_List_node_base4swapERS0_S1_", "list_swap"},
    {"pthread_create", NULL},
    {"_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateE*PFvvE", "start_thread"},
    {"_FortranA[A-Zcz]*", NULL},
};
/* clang-format on */

struct wanted {
    LLVMValueRef function;
    const char *body;
    VEC(LLVMValueRef) calls;
};

static bool is_rust_realloc(const struct wanted *wanted)
{
    return !strcmp(wanted->body, "adcc_lib_rust_realloc");
}

static struct wanted find_calls(struct arena *arena, LLVMValueRef function,
                                const struct offer *offer)
{
    const char *name = offer->body ? offer->body : llvm_name(function);
    struct wanted wanted = {function, arena_printf(arena, "adcc_lib_%s", name), {0}};
    if (!LLVMIsDeclaration(function) && !is_rust_realloc(&wanted))
        return wanted;
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (llvm_is_call(call) && LLVMGetCalledValue(call) == function)
            PUSH(arena, wanted.calls, call);
    }
    return wanted;
}

/* Renames the library's __rust_alloc or __rust_dealloc to be mangled as `realloc` is. That fails
 * if the allocator was linked into the program and the function optimised away. */
static bool name_rust_sibling(struct arena *arena, LLVMModuleRef library, LLVMValueRef realloc,
                              const char *plain)
{
    const char *name = llvm_name(realloc), *suffix = strstr(name, "14___rust_realloc");
    const char *mangled =
        suffix ? arena_printf(arena, "%.*s%zu_%s", (int)(suffix - name), name, strlen(plain), plain)
               : plain;
    LLVMValueRef declared = LLVMGetNamedFunction(library, plain);
    if (!declared)
        return false;
    LLVMSetValueName2(declared, mangled, strlen(mangled));
    LLVMValueRef own = LLVMGetNamedFunction(LLVMGetGlobalParent(realloc), mangled);
    return own ? LLVMGlobalGetValueType(own) == LLVMGlobalGetValueType(declared) &&
                     LLVMGetFunctionCallConv(own) == LLVMCCallConv
               : LLVMIsDeclaration(realloc);
}

/* A call of another type means another function of that name, or another ABI. */
static void redirect(LLVMValueRef call, LLVMValueRef body)
{
    if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(body))
        return;
    LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, body);
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(body));
    llvm_remove_attribute(call, LLVMAttributeFunctionIndex, "memory");
    llvm_remove_attribute(call, LLVMAttributeFunctionIndex, "allockind");
}

void rewrite_detach_calls(LLVMValueRef function)
{
    static const char key[] = DETACHED_CALL;
    LLVMAttributeRef mark = LLVMCreateStringAttribute(LLVMGetTypeContext(LLVMTypeOf(function)), key,
                                                      sizeof key - 1, "", 0);
    EACH_USE(use, function)
        if (llvm_is_call(LLVMGetUser(use)))
            LLVMAddCallSiteAttribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, mark);
}

bool rewrite_is_detached(LLVMValueRef call)
{
    return LLVMGetCallSiteStringAttribute(call, LLVMAttributeFunctionIndex, DETACHED_CALL,
                                          sizeof DETACHED_CALL - 1);
}

static void provide(struct arena *arena, LLVMModuleRef library, const struct wanted *wanted)
{
    LLVMValueRef source = LLVMGetNamedFunction(library, wanted->body);
    if (!source)
        return;
    if (is_rust_realloc(wanted) &&
        !(name_rust_sibling(arena, library, wanted->function, "__rust_alloc") &&
          name_rust_sibling(arena, library, wanted->function, "__rust_dealloc")))
        return;
    LLVMValueRef body = LLVMGetNamedFunction(LLVMGetGlobalParent(wanted->function), wanted->body);
    if (!body)
        body = import_function(source, llvm_function_of(wanted->calls.at[0]));
    EACH(i, wanted->calls)
        redirect(wanted->calls.at[i], body);
}

void rewrite_library_calls(struct arena *arena, LLVMModuleRef module)
{
    const struct names *index = NAMES_INDEX(arena, offers);
    VEC(struct wanted) all = {0};
    EACH_FUNCTION(function, module) {
        const struct offer *offer = names_find(index, llvm_name(function));
        if (!offer || mark_overrides(function))
            continue;
        struct wanted wanted = find_calls(arena, function, offer);
        if (wanted.calls.count &&
            (!strstr(wanted.body, "thread") || rewrite_threads_can_take_turns(arena, module)))
            PUSH(arena, all, wanted);
    }
    if (!all.count)
        return;
    LLVMModuleRef library = embedded_load(EMBEDDED_LIBRARY, module);
    /* A body calls the function that it stands for only on values that it has detached. */
    EACH_FUNCTION(function, library)
        if (LLVMIsDeclaration(function) &&
            LLVMGetNamedFunction(library, arena_printf(arena, "adcc_lib_%s", llvm_name(function))))
            rewrite_detach_calls(function);
    EACH(i, all)
        provide(arena, library, &all.at[i]);
    LLVMDisposeModule(library);
}
