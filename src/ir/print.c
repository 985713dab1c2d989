/* Values keep their LLVM names where they have one; the rest are numbered as they first appear.
 * A linear value starts with ~ instead of %. */
#include "ir/print.h"

struct printer {
    FILE *out;
    struct arena arena;
    struct map names;
    unsigned count;
    ir_remark *remark;
    const void *context;
};

static const char *const mnemonics[] = {
    [LLVMFNeg] = "fneg",
    [LLVMAdd] = "add",
    [LLVMFAdd] = "fadd",
    [LLVMSub] = "sub",
    [LLVMFSub] = "fsub",
    [LLVMMul] = "mul",
    [LLVMFMul] = "fmul",
    [LLVMUDiv] = "udiv",
    [LLVMSDiv] = "sdiv",
    [LLVMFDiv] = "fdiv",
    [LLVMURem] = "urem",
    [LLVMSRem] = "srem",
    [LLVMFRem] = "frem",
    [LLVMShl] = "shl",
    [LLVMLShr] = "lshr",
    [LLVMAShr] = "ashr",
    [LLVMAnd] = "and",
    [LLVMOr] = "or",
    [LLVMXor] = "xor",
    [LLVMAlloca] = "alloca",
    [LLVMLoad] = "load",
    [LLVMStore] = "store",
    [LLVMGetElementPtr] = "gep",
    [LLVMTrunc] = "trunc",
    [LLVMZExt] = "zext",
    [LLVMSExt] = "sext",
    [LLVMFPToUI] = "fptoui",
    [LLVMFPToSI] = "fptosi",
    [LLVMUIToFP] = "uitofp",
    [LLVMSIToFP] = "sitofp",
    [LLVMFPTrunc] = "fptrunc",
    [LLVMFPExt] = "fpext",
    [LLVMPtrToInt] = "ptrtoint",
    [LLVMIntToPtr] = "inttoptr",
    [LLVMBitCast] = "bitcast",
    [LLVMAddrSpaceCast] = "addrspacecast",
    [LLVMICmp] = "icmp",
    [LLVMFCmp] = "fcmp",
    [LLVMCall] = "call",
    [LLVMSelect] = "select",
    [LLVMExtractElement] = "extractelement",
    [LLVMInsertElement] = "insertelement",
    [LLVMShuffleVector] = "shufflevector",
    [LLVMFreeze] = "freeze",
    [LLVMFence] = "fence",
    [LLVMAtomicCmpXchg] = "cmpxchg",
    [LLVMAtomicRMW] = "atomicrmw",
    [OP_IF] = "if",
    [OP_LOOP] = "loop",
    [OP_ABANDON] = "abandon",
    [OP_KEEP] = "keep",
    [OP_SHUFFLE] = "shuffle",
    [OP_SCALE] = "scale",
    [OP_ZERO] = "zero",
    [OP_COPY] = "copy",
    [OP_ACCUMULATE] = "accumulate",
    [OP_DRAIN] = "drain",
    [OP_UNDO] = "undo",
    [OP_RESERVE] = "reserve",
};

const char *ir_mnemonic(const struct op *op)
{
    return mnemonics[op->code] ? mnemonics[op->code] : "other";
}

static const char *invent_name(struct printer *printer, const struct value *value)
{
    struct arena *arena = &printer->arena;
    if (value->constant && LLVMIsAGlobalValue(value->constant))
        return arena_printf(arena, "@%s", llvm_name(value->constant));
    if (value->constant) {
        char *text = LLVMPrintValueToString(value->constant);
        const char *copy = arena_printf(arena, "%s", text);
        LLVMDisposeMessage(text);
        return copy;
    }
    char sigil = value->linear ? '~' : '%';
    if (value->source && *llvm_name(value->source))
        return arena_printf(arena, "%c%s", sigil, llvm_name(value->source));
    return arena_printf(arena, "%c%u", sigil, printer->count++);
}

static const char *name(struct printer *printer, const struct value *value)
{
    if (!map_get(&printer->names, value))
        map_put(&printer->arena, &printer->names, value, (void *)invent_name(printer, value));
    return map_get(&printer->names, value);
}

static void print_list(struct printer *printer, const value_list *values)
{
    EACH(i, *values)
        fprintf(printer->out, "%s%s", i ? ", " : "", name(printer, values->at[i]));
}

static void print_remarks(struct printer *printer, const value_list *values)
{
    EACH(i, *values) {
        const char *text = printer->remark ? printer->remark(printer->context, values->at[i]) : 0;
        if (text)
            fprintf(printer->out, " ; %s %s", name(printer, values->at[i]), text);
    }
}

static void print_region(struct printer *printer, const struct region *region);

static void print_op(struct printer *printer, const struct op *op, int indent)
{
    FILE *out = printer->out;
    fprintf(out, "%*s", indent, "");
    print_list(printer, &op->out);
    fprintf(out, "%s%s%s%s ", op->out.count ? " = " : "",
            op->linear && !op->out.count && !op->arm[0] ? "linear " : "",
            op->counted ? "counted " : "", ir_mnemonic(op));
    if (op->callee || op->target)
        fprintf(out, "@%s ", op->callee ? op->callee->name : llvm_name(op->target));
    print_list(printer, &op->in);
    print_remarks(printer, &op->out);
    fputc('\n', out);
    for (unsigned i = 0; i < 2 && op->arm[i]; i++) {
        if (i && !op->arm[i]->first && !op->out.count)
            break;
        if (i)
            fprintf(out, "%*selse\n", indent, "");
        print_region(printer, op->arm[i]);
    }
}

static void print_line(struct printer *printer, int indent, const char *word,
                       const value_list *values, bool defines)
{
    if (!values->count)
        return;
    fprintf(printer->out, "%*s%s ", indent, "", word);
    print_list(printer, values);
    if (defines)
        print_remarks(printer, values);
    fputc('\n', printer->out);
}

static void print_region(struct printer *printer, const struct region *region)
{
    int indent = 2 * ((int)region->depth + 1);
    print_line(printer, indent, "take", &region->params, true);
    EACH_OP(op, region)
        print_op(printer, op, indent);
    print_line(printer, indent, "yield", &region->yields, false);
}

void ir_print(FILE *out, struct program *p, const struct function *function, ir_remark *remark,
              const void *context)
{
    struct printer printer = {.out = out, .remark = remark, .context = context};
    if (function->tape)
        map_put(p->arena, &printer.names, function->tape, "%tape");
    fprintf(out, "function @%s\n", function->name);
    print_region(&printer, function->body);
    fputc('\n', out);
    arena_release(&printer.arena);
}
