/* Blocks are laid out along the dominator tree (Ramsey, "Beyond Relooper", 2022). A block with one
 * way in is lifted where its edge is. Any other block is a follower: it comes after the block that
 * dominates it, or after the outermost loop that it is an exit of. An edge to a follower only sets
 * variables: the follower's phis, and `target`, which a guard before the follower tests. The guard
 * is left out where every open edge leads to that follower. Variables become the results of the
 * ifs and loops that assign them. */
#include "lift/lift.h"

#include "ir/simplify.h"
#include "lift/induction.h"
#include "lift/lifter.h"
#include "prepare/prepare.h"

#include <assert.h>

struct variable {
    struct value *value; /* NULL where nothing reads it */
    bool consumed;       /* its block has been entered, so no later code reads it */
    unsigned visit;
    struct value *in_arm[2];
};

struct assignment {
    struct variable *variable;
    struct value *old;
};

typedef VEC(struct variable *) variable_list;

struct layout {
    block_list followers, loop_followers;
    bool is_follower;
    variable_list variables; /* the leaves of its phis and landing pad, or the function's results */
};

struct structurer {
    struct lifter l;
    struct layout *layouts; /* by order */
    struct variable target;
    VEC(struct assignment) log;
    unsigned open_edges, visits;
    struct map incoming; /* block -> map from predecessor to the list of its phis' values */
    bool unwinds;
};

static void lift_tree(struct structurer *s, struct block *block);

static struct layout *layout_of(struct structurer *s, const struct block *block)
{
    return &s->layouts[block->order];
}

static void place_followers(struct structurer *s)
{
    const block_list *blocks = &s->l.cfg->blocks;
    for (unsigned i = 1; i < blocks->count; i++) {
        struct block *block = blocks->at[i], *left = NULL;
        for (struct block *loop = block->dominator->loop; loop && !cfg_loop_holds(loop, block);
             loop = loop->outer)
            left = loop;
        if (left)
            PUSH(s->l.scratch, layout_of(s, left)->loop_followers, block);
        else if (block->forward_edges > 1)
            PUSH(s->l.scratch, layout_of(s, block->dominator)->followers, block);
        layout_of(s, block)->is_follower = left || block->forward_edges > 1;
    }
}

static void assign(struct structurer *s, struct variable *variable, struct value *value)
{
    PUSH(s->l.scratch, s->log, (struct assignment){variable, variable->value});
    variable->value = value;
}

/* Undoes the assignments since `mark`, and lists the variables whose values are still wanted. */
static void roll_back(struct structurer *s, unsigned mark, unsigned arm, variable_list *changed)
{
    for (unsigned i = mark; i < s->log.count; i++)
        if (!s->log.at[i].variable->consumed)
            PUSH(s->l.scratch, *changed, s->log.at[i].variable);
    EACH(i, *changed)
        changed->at[i]->in_arm[arm] = changed->at[i]->value;
    while (s->log.count > mark) {
        struct assignment undone = POP(s->log);
        undone.variable->value = undone.old;
    }
}

/* The values of a block's phis on the edge from another, indexed once since phis can be wide. */
static value_list edge_values(struct structurer *s, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    typedef VEC(LLVMValueRef) llvm_list;
    struct arena *arena = s->l.scratch;
    struct map *edges = map_get(&s->incoming, to);
    if (!edges) {
        edges = NEW(arena, struct map);
        map_put(arena, &s->incoming, to, edges);
        unsigned phis = 0;
        for (LLVMValueRef phi = LLVMGetFirstInstruction(to); LLVMIsAPHINode(phi);
             phi = LLVMGetNextInstruction(phi), phis++)
            for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
                LLVMBasicBlockRef source = LLVMGetIncomingBlock(phi, i);
                if (!map_get(edges, source))
                    map_put(arena, edges, source, NEW(arena, llvm_list));
                llvm_list *list = map_get(edges, source);
                if (list->count == phis)
                    PUSH(arena, *list, LLVMGetIncomingValue(phi, i));
            }
    }
    value_list values = {0};
    llvm_list *list = map_get(edges, from);
    for (unsigned i = 0; list && i < list->count; i++) {
        value_list leaves = lifter_leaves(&s->l, list->at[i]);
        EACH(j, leaves)
            PUSH(arena, values, leaves.at[j]);
    }
    return values;
}

/* Splits `values` among the instructions that open a block. */
static void distribute(struct structurer *s, LLVMBasicBlockRef block, value_list values,
                       void (*take)(struct lifter *, LLVMValueRef, value_list))
{
    unsigned used = 0;
    for (LLVMValueRef i = LLVMGetFirstInstruction(block); used < values.count;
         i = LLVMGetNextInstruction(i)) {
        unsigned count = ir_leaf_count(LLVMTypeOf(i));
        take(&s->l, i, (value_list){values.at + used, count, count});
        used += count;
    }
}

static struct value *label(struct structurer *s, const struct block *block)
{
    return build_int(&s->l.b, s->l.b.p->i32, block->order);
}

static void jump(struct structurer *s, struct block *from, struct block *to, value_list values)
{
    struct layout *layout = layout_of(s, to);
    EACH(i, values) {
        if (i == layout->variables.count)
            PUSH(s->l.scratch, layout->variables, NEW(s->l.scratch, struct variable));
        assign(s, layout->variables.at[i], values.at[i]);
    }
    if (!layout->is_follower && to->order > from->order) {
        lift_tree(s, to);
        return;
    }
    assign(s, &s->target, label(s, to));
    s->open_edges++;
}

/* One arm of a two-way choice: an edge, or the guarded start of a follower, or nothing. */
struct way {
    struct block *from, *to;
    value_list values;
    LLVMValueRef result; /* of an invoke, which exists on this edge only */
    value_list result_leaves;
};

static void take(struct structurer *s, struct way way)
{
    if (way.result)
        lifter_define(&s->l, way.result, way.result_leaves);
    if (!way.from) {
        if (way.to)
            lift_tree(s, way.to);
        return;
    }
    value_list values = edge_values(s, way.from->llvm, way.to->llvm);
    EACH(i, way.values)
        PUSH(s->l.scratch, values, way.values.at[i]);
    jump(s, way.from, way.to, values);
}

static struct value *merge(struct builder *b, struct op *branch, struct value *x, struct value *y)
{
    bool x_inside = x && x->region == branch->arm[0], y_inside = y && y->region == branch->arm[1];
    if (!x_inside && !y_inside) {
        if (!x || !y)
            return x ? x : y;
        if (x == y || (!branch->arm[0]->first && !branch->arm[1]->first))
            return build_select(b, branch->in.at[0], x, y);
    }
    return build_merge(b, branch, x ? x : build_poison(b, y->type),
                       y ? y : build_poison(b, x->type));
}

static void choose(struct structurer *s, struct value *condition, struct way yes, struct way no)
{
    struct builder outside = s->l.b;
    struct op *branch = build_if(&outside, condition);
    variable_list changed = {0};
    unsigned mark = s->log.count;
    s->l.b = build_at_end(&outside, branch->arm[0]);
    take(s, yes);
    roll_back(s, mark, 0, &changed);

    /* Arms nest, so what the first one left is set aside while the second is lifted. */
    value_list first = {0};
    EACH(i, changed)
        PUSH(s->l.scratch, first, changed.at[i]->in_arm[0]);
    s->l.b = build_at_end(&outside, branch->arm[1]);
    take(s, no);
    roll_back(s, mark, 1, &changed);

    s->l.b = outside;
    s->visits++;
    EACH(i, changed) {
        struct variable *variable = changed.at[i];
        if (variable->visit == s->visits || variable->consumed)
            continue;
        variable->visit = s->visits;
        struct value *x = i < first.count ? first.at[i] : variable->value;
        assign(s, variable, merge(&s->l.b, branch, x, variable->in_arm[1]));
    }
}

static struct value *is_target(struct structurer *s, const struct block *block)
{
    struct builder *b = &s->l.b;
    struct value *wanted = label(s, block);
    struct op *select = ir_defined_by(s->target.value, LLVMSelect);
    if (select && select->in.at[1]->constant && select->in.at[2]->constant &&
        (select->in.at[1] == wanted || select->in.at[2] == wanted))
        return select->in.at[1] == wanted ? select->in.at[0] : build_not(b, select->in.at[0]);
    return build_compare(b, LLVMIntEQ, s->target.value, wanted);
}

static void lift_followers(struct structurer *s, const block_list *followers, unsigned open_before)
{
    EACH(i, *followers) {
        struct block *block = followers->at[i];
        s->open_edges -= block->forward_edges;
        if (s->open_edges == open_before)
            lift_tree(s, block);
        else
            choose(s, is_target(s, block), (struct way){.to = block}, (struct way){0});
    }
}

static void abandon(struct structurer *s, struct block *from, LLVMBasicBlockRef to,
                    struct value *condition)
{
    distribute(s, to, edge_values(s, from->llvm, to), lifter_keep);
    build_op(&s->l.b, OP_ABANDON, VALUES(condition))->exit = to;
}

static void lift_branch(struct structurer *s, struct block *block, LLVMValueRef branch)
{
    LLVMBasicBlockRef yes = LLVMGetSuccessor(branch, 0);
    struct way first = {.from = block, .to = cfg_block(s->l.cfg, yes)};
    if (!LLVMIsConditional(branch)) {
        take(s, first);
        return;
    }
    LLVMBasicBlockRef no = LLVMGetSuccessor(branch, 1);
    struct way second = {.from = block, .to = cfg_block(s->l.cfg, no)};
    struct value *condition = lifter_leaves(&s->l, LLVMGetCondition(branch)).at[0];
    if (first.to && second.to) {
        choose(s, condition, first, second);
        return;
    }
    abandon(s, block, first.to ? no : yes, first.to ? build_not(&s->l.b, condition) : condition);
    take(s, first.to ? first : second);
}

static void lift_invoke(struct structurer *s, struct block *block, LLVMValueRef invoke)
{
    struct program *p = s->l.b.p;
    LLVMBasicBlockRef pad = LLVMGetUnwindDest(invoke), next = LLVMGetNormalDest(invoke);
    struct way normal = {.from = block, .to = cfg_block(s->l.cfg, next), .result = invoke};
    struct way thrown = {.from = block, .to = cfg_block(s->l.cfg, pad)};
    if (!thrown.to)
        distribute(s, pad, edge_values(s, block->llvm, pad), lifter_keep);
    struct op *call = lifter_call(&s->l, invoke);
    call->exit = pad;
    normal.result_leaves = call->out;
    if (!thrown.to) {
        take(s, normal);
        return;
    }
    call->catches = true;
    struct value *threw = ir_result(p, call, p->i1, false);
    PUSH(s->l.scratch, thrown.values, ir_result(p, call, p->ptr, false));
    PUSH(s->l.scratch, thrown.values, ir_result(p, call, p->i32, false));
    if (normal.to) {
        choose(s, threw, thrown, normal);
        return;
    }
    lifter_define(&s->l, invoke, normal.result_leaves);
    abandon(s, block, next, build_not(&s->l.b, threw));
    take(s, thrown);
}

/* What the function yields when `last`, a ret or a resume, ends it; NULL stands for neither. */
static value_list results(struct structurer *s, LLVMValueRef last)
{
    struct builder *b = &s->l.b;
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(b->region->function->source));
    bool resumes = last && LLVMIsAResumeInst(last);
    value_list all = {0}, part = {0};
    if (!llvm_is_void(type))
        part =
            lifter_leaves(&s->l, last && !resumes ? LLVMGetOperand(last, 0) : LLVMGetPoison(type));
    EACH(i, part)
        PUSH(b->p->arena, all, part.at[i]);
    if (!s->unwinds)
        return all;
    part = resumes ? lifter_leaves(&s->l, LLVMGetOperand(last, 0)) : (value_list){0};
    PUSH(b->p->arena, all, build_int(b, b->p->i1, resumes));
    PUSH(b->p->arena, all, resumes ? part.at[0] : build_poison(b, b->p->ptr));
    PUSH(b->p->arena, all, resumes ? part.at[1] : build_poison(b, b->p->i32));
    return all;
}

static void lift_block(struct structurer *s, struct block *block, value_list entering)
{
    unsigned open_before = s->open_edges;
    distribute(s, block->llvm, entering, lifter_define);
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block->llvm);
    EACH_INSTRUCTION(instruction, block->llvm)
        if (instruction != last && !LLVMIsAPHINode(instruction) &&
            !LLVMIsALandingPadInst(instruction))
            lifter_instruction(&s->l, instruction);
    s->l.b.source = last;
    if (LLVMIsABranchInst(last))
        lift_branch(s, block, last);
    else if (LLVMIsAInvokeInst(last))
        lift_invoke(s, block, last);
    else
        jump(s, block, s->l.cfg->exit, results(s, last));
    lift_followers(s, &layout_of(s, block)->followers, open_before);
}

/* The loop's result for a value of its last iteration. */
static struct value *export(struct builder *b, struct op *loop, struct value *value)
{
    struct region *body = loop->arm[0];
    struct op *select = value ? ir_defined_by(value, LLVMSelect) : NULL,
              *negation = ir_defined_by(body->yields.at[0], LLVMXor);
    if (select && select->in.at[0] == body->yields.at[0])
        value = select->in.at[2];
    else if (select && negation && select->in.at[0] == negation->in.at[0] &&
             negation->in.at[1] == build_int(b, b->p->i1, 1))
        value = select->in.at[1];
    if (!value || value->region != body)
        return value;
    for (unsigned i = 1; i < body->yields.count; i++)
        if (body->yields.at[i] == value)
            return loop->out.at[i];
    build_carry(b, loop, build_poison(b, value->type), false);
    LAST(body->yields) = value;
    return LAST(loop->out);
}

static void lift_loop(struct structurer *s, struct block *header)
{
    struct builder outside = s->l.b;
    const variable_list *phis = &layout_of(s, header)->variables;
    EACH(i, header->predecessors)
        if (header->predecessors.at[i]->order >= header->order)
            outside.source = LLVMGetBasicBlockTerminator(header->predecessors.at[i]->llvm);
    struct op *loop = build_loop(&outside, NULL);
    struct region *body = loop->arm[0];
    unsigned mark = s->log.count, open_before = s->open_edges;
    value_list params = {0};
    EACH(i, *phis) {
        PUSH(s->l.scratch, params, build_carry(&outside, loop, phis->at[i]->value, false));
        assign(s, phis->at[i], NULL);
    }
    s->l.b = build_at_end(&outside, body);
    lift_block(s, header, params);
    s->open_edges -= header->back_edges;
    body->yields.at[0] = is_target(s, header);
    EACH(i, *phis) {
        body->yields.at[i + 1] = phis->at[i]->value;
        phis->at[i]->consumed = true;
    }

    variable_list changed = {0};
    roll_back(s, mark, 0, &changed);
    s->l.b = outside;
    s->visits++;
    EACH(i, changed)
        if (changed.at[i]->visit != s->visits) {
            changed.at[i]->visit = s->visits;
            assign(s, changed.at[i], export(&outside, loop, changed.at[i]->in_arm[0]));
        }
    lift_followers(s, &layout_of(s, header)->loop_followers, open_before);
}

static void lift_tree(struct structurer *s, struct block *block)
{
    if (block->back_edges) {
        lift_loop(s, block);
        return;
    }
    const variable_list *variables = &layout_of(s, block)->variables;
    value_list entering = {0};
    EACH(i, *variables) {
        PUSH(s->l.b.p->arena, entering, variables->at[i]->value);
        variables->at[i]->consumed = true;
    }
    if (block->llvm) {
        lift_block(s, block, entering);
        return;
    }
    assert(!s->l.b.region->owner);
    s->l.b.region->yields = entering;
}

static bool can_lift(const struct cfg *cfg)
{
    EACH(i, cfg->blocks) {
        if (!cfg->blocks.at[i]->llvm)
            continue;
        LLVMOpcode last =
            LLVMGetInstructionOpcode(LLVMGetBasicBlockTerminator(cfg->blocks.at[i]->llvm));
        if (last != LLVMBr && last != LLVMInvoke && last != LLVMRet && last != LLVMResume)
            return false;
    }
    return !cfg->irreducible;
}

static struct function *lift_anew(struct program *p, struct arena *scratch, LLVMValueRef source)
{
    struct structurer s = {.l.scratch = scratch, .unwinds = prepare_unwinds(source)};
    struct cfg *cfg = s.l.cfg = cfg_build(scratch, source, s.unwinds);
    if (!can_lift(cfg))
        return NULL;
    struct function *function =
        ir_function(p, arena_printf(p->arena, "%s", llvm_name(source)), source);
    function->unwinds = s.unwinds;
    s.l.b = (struct builder){.p = p, .region = function->body};
    s.layouts = NEW_ARRAY(scratch, struct layout, cfg->blocks.count + 1);
    lifter_parameters(&s.l, source);
    if (cfg->blocks.count) {
        place_followers(&s);
        lift_tree(&s, cfg->blocks.at[0]);
    } else {
        build_op(&s.l.b, OP_ABANDON, VALUES(build_int(&s.l.b, p->i1, 1)))->exit =
            LLVMGetEntryBasicBlock(source);
        function->body->yields = results(&s, NULL);
    }
    function->primal_yields = function->body->yields.count;
    ir_remove_dead(p, function);
    induction_rewrite(p, function);
    ir_simplify(p, function);
    return function;
}

static struct function *lift_once(struct program *p, LLVMValueRef source, const void *key)
{
    struct function *function = map_get(&p->lifted, key);
    if (!function) {
        struct arena scratch = {0};
        function = lift_anew(p, &scratch, source);
        arena_release(&scratch);
        map_put(p->arena, &p->lifted, key, function);
    }
    return function;
}

struct function *lift_again(struct program *p, const struct function *first)
{
    struct function *function = lift_once(p, first->source, LAST(p->functions));
    function->constant = first->constant;
    return function;
}

struct function *lift(struct program *p, LLVMValueRef source)
{
    return lift_once(p, source, source);
}

struct function *lift_constant(struct program *p, LLVMValueRef source)
{
    struct function *function = lift_once(p, source, LLVMGetEntryBasicBlock(source));
    if (function)
        function->constant = true;
    return function;
}
