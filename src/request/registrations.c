/* A registration is a global whose name holds a key, and whose initialiser lists what it is about.
 */
#include "request/registrations.h"

#include "request/vocabulary.h"

#include <string.h>

struct registration {
    struct front *front;
    LLVMValueRef global;
    value_list members;
};

static const char *text_of(struct arena *arena, LLVMValueRef constant)
{
    LLVMValueRef global = LLVMIsAGlobalVariable(llvm_base_global(constant));
    LLVMValueRef array = global ? LLVMIsAConstantDataArray(LLVMGetInitializer(global)) : NULL;
    if (!array || !LLVMIsConstantString(array))
        return NULL;
    size_t length;
    const char *text = LLVMGetAsString(array, &length);
    return arena_printf(arena, "%.*s", (int)length, text);
}

static const char *number_of(struct arena *arena, LLVMValueRef constant)
{
    if (LLVMIsAConstantExpr(constant) && LLVMGetConstOpcode(constant) == LLVMIntToPtr)
        constant = LLVMGetOperand(constant, 0);
    if (LLVMIsNull(constant))
        return "0";
    return LLVMIsAConstantInt(constant)
               ? arena_printf(arena, "%lld", LLVMConstIntGetSExtValue(constant))
               : NULL;
}

static void attach(LLVMValueRef global, const char *kind, LLVMValueRef member)
{
    LLVMMetadataRef operand = member ? LLVMValueAsMetadata(llvm_base_global(member)) : NULL;
    LLVMGlobalSetMetadata(
        global, llvm_metadata_kind(global, kind),
        LLVMMDNodeInContext2(LLVMGetTypeContext(LLVMTypeOf(global)), &operand, member != NULL));
}

static LLVMValueRef subject(const struct registration *r)
{
    return llvm_base_global(r->members.at[0]);
}

static void read_tangent(const struct registration *r)
{
    attach(subject(r), RULE_TANGENT, r->members.at[1]);
}

static void read_gradient(const struct registration *r)
{
    attach(subject(r), RULE_AUGMENT, r->members.at[1]);
    attach(subject(r), RULE_REVERSE, r->members.at[2]);
}

static void read_split(const struct registration *r)
{
    attach(subject(r), RULE_AUGMENT, r->members.at[1]);
    attach(subject(r), RULE_SPLIT, r->members.at[2]);
}

static void make_inactive(LLVMValueRef global)
{
    if (LLVMIsAFunction(global))
        mark_set(global, MARK_INACTIVE, "");
    else
        attach(global, MARK_INACTIVE, NULL);
}

static void read_inactive(const struct registration *r)
{
    make_inactive(subject(r));
}

/* adcc assumes of every function with no body that it may free what it can write. */
static void read_nofree(const struct registration *r)
{
    (void)r;
}

static void read_shadow(const struct registration *r)
{
    attach(subject(r), "enzyme_shadow", r->members.at[1]);
}

static void read_like(const struct registration *r)
{
    mark_set(subject(r), MARK_LIKE, text_of(r->front->arena, r->members.at[1]));
}

static void read_allocator(const struct registration *r)
{
    mark_set(subject(r), MARK_ALLOCATOR, number_of(r->front->arena, r->members.at[1]));
    mark_set(subject(r), RELEASE_ARGUMENTS, text_of(r->front->arena, r->members.at[2]));
    attach(subject(r), RULE_RELEASE, r->members.at[3]);
}

/* The members are f, a function; v, a variable; s, a string; and n, a number. */
static const struct kind {
    const char *key, *members, *usage;
    void (*read)(const struct registration *);
} kinds[] = {
    {"register_derivative", "ff", "{function, forward rule}", read_tangent},
    {"register_gradient", "fff", "{function, augmented rule, reverse rule}", read_gradient},
    {"register_splitderivative", "fff", "{function, augmented rule, forward rule}", read_split},
    {"inactivefn", "f", "a function", read_inactive},
    {"inactivenoblockfn", "f", "a function", read_inactive},
    {"nofree", "f", "a function", read_nofree},
    {"inactive_global", "v", "the address of a variable", read_inactive},
    {"shadow_global", "vv", "{&variable, &shadow}", read_shadow},
    {"function_like", "fs", "{function, \"name\"}", read_like},
    {"allocation_like", "fnsf", "{allocator, position of the size, \"arguments\", release}",
     read_allocator},
};

static const struct kind *kind_of(struct arena *arena, LLVMValueRef global)
{
    if (LLVMIsDeclaration(global) || !strstr(llvm_name(global), ENTRY_PREFIX))
        return NULL;
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (strstr(llvm_name(global), arena_printf(arena, ENTRY_PREFIX "%s", kinds[i].key)))
            return &kinds[i];
    return NULL;
}

static void add_members(struct registration *r, LLVMValueRef constant)
{
    if (!llvm_is_aggregate(LLVMTypeOf(constant))) {
        PUSH(r->front->arena, r->members, constant);
        return;
    }
    for (unsigned i = 0; i < llvm_member_count(LLVMTypeOf(constant)); i++)
        add_members(r, LLVMGetAggregateElement(constant, i));
}

static bool is_sort(struct arena *arena, LLVMValueRef member, char sort)
{
    switch (sort) {
    case 'f':
        return LLVMIsAFunction(llvm_base_global(member));
    case 'v':
        return LLVMIsAGlobalVariable(member);
    case 's':
        return text_of(arena, member);
    default:
        return number_of(arena, member);
    }
}

static void read_registration(struct front *front, LLVMValueRef global, const struct kind *kind)
{
    struct registration r = {front, global, {0}};
    add_members(&r, LLVMGetInitializer(global));
    bool fits = r.members.count == strlen(kind->members);
    for (unsigned i = 0; fits && i < r.members.count; i++)
        fits = is_sort(front->arena, r.members.at[i], kind->members[i]);
    if (fits)
        kind->read(&r);
    else
        diag_report(front->diag, DIAG_ERROR, global, "the registration '%s' must be set to %s",
                    diag_name(front->arena, global), kind->usage);
}

/* Takes the registrations off one of LLVM's lists of globals that must be kept. */
static void unlist(struct front *front, const char *name)
{
    LLVMValueRef old = LLVMGetNamedGlobal(front->module, name);
    LLVMValueRef list = old ? LLVMIsAConstantArray(LLVMGetInitializer(old)) : NULL;
    value_list kept = {0};
    for (int i = 0; list && i < LLVMGetNumOperands(list); i++) {
        LLVMValueRef member = LLVMGetOperand(list, i);
        if (!LLVMIsAGlobalVariable(member) || !kind_of(front->arena, member))
            PUSH(front->arena, kept, member);
    }
    if (!list || (int)kept.count == LLVMGetNumOperands(list))
        return;
    LLVMDeleteGlobal(old);
    if (!kept.count)
        return;
    list = LLVMConstArray2(LLVMTypeOf(kept.at[0]), kept.at, kept.count);
    LLVMValueRef fresh = LLVMAddGlobal(front->module, LLVMTypeOf(list), name);
    LLVMSetInitializer(fresh, list);
    LLVMSetLinkage(fresh, LLVMAppendingLinkage);
    LLVMSetSection(fresh, "llvm.metadata");
}

static bool is_used(LLVMValueRef value)
{
    EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAConstant(user) || LLVMIsAGlobalValue(user) || is_used(user))
            return true;
    }
    return false;
}

/* A registration that the program itself reads stays, under a name that means nothing. */
static void erase(LLVMValueRef global)
{
    if (is_used(global)) {
        LLVMSetValueName2(global, "adcc.registration", strlen("adcc.registration"));
        LLVMSetLinkage(global, LLVMInternalLinkage);
    } else {
        LLVMDeleteGlobal(global);
    }
}

static void read_annotation(struct front *front, LLVMValueRef global, const char *text)
{
    static const char like[] = "enzyme_function_like=";
    if (strcmp(text, MARK_INACTIVE) == 0)
        make_inactive(global);
    else if (strcmp(text, "adcc_custom") == 0 && LLVMIsAFunction(global))
        /* adcc.h hid the function from the front end's optimiser, which has now had its turn. */
        llvm_remove_attribute(global, LLVMAttributeFunctionIndex, "optnone");
    else if (strncmp(text, like, strlen(like)) == 0 && LLVMIsAFunction(global))
        mark_set(global, MARK_LIKE, text + strlen(like));
    else if (marker_named(text) != MARKER_NONE && strcmp(text, "enzyme_nofree") != 0 &&
             strcmp(text, "enzyme_shouldrecompute") != 0)
        diag_report(front->diag, DIAG_ERROR, global, "the annotation '%s' on '%s' is not supported",
                    text, diag_name(front->arena, global));
}

/* Each row is {annotated value, text, file, line, arguments}. */
static void read_annotations(struct front *front)
{
    LLVMValueRef table = LLVMGetNamedGlobal(front->module, "llvm.global.annotations");
    LLVMValueRef rows = table ? LLVMIsAConstantArray(LLVMGetInitializer(table)) : NULL;
    for (int i = 0; rows && i < LLVMGetNumOperands(rows); i++) {
        LLVMValueRef row = LLVMIsAConstantStruct(LLVMGetOperand(rows, i));
        if (!row || LLVMGetNumOperands(row) < 2)
            continue;
        LLVMValueRef global = llvm_base_global(LLVMGetOperand(row, 0));
        const char *text = text_of(front->arena, LLVMGetOperand(row, 1));
        if (global && text)
            read_annotation(front, global, text);
    }
}

void registrations_read(struct front *front)
{
    read_annotations(front);
    unlist(front, "llvm.used");
    unlist(front, "llvm.compiler.used");
    EACH_GLOBAL(global, front->module) {
        const struct kind *kind = kind_of(front->arena, global);
        if (!kind)
            continue;
        read_registration(front, global, kind);
        erase(global);
    }
}
