#include "loops/polynomial.h"

#include <string.h>

struct value *loop_index(const struct op *loop)
{
    const struct region *body = loop->arm[0];
    return body->twin_counter ? body->twin_counter : body->params.at[0];
}

static bool add_term(struct poly *sum, struct term term)
{
    unsigned i = 0;
    while (i < sum->count && memcmp(sum->terms[i].atoms, term.atoms, sizeof term.atoms) != 0)
        i++;
    if (i < sum->count) {
        term.factor = (int64_t)((uint64_t)term.factor + (uint64_t)sum->terms[i].factor);
        sum->terms[i] = sum->terms[--sum->count];
    }
    if (term.factor && sum->count == POLY_TERMS)
        return false;
    if (term.factor)
        sum->terms[sum->count++] = term;
    return true;
}

static const struct poly *single(struct algebra *g, struct term term)
{
    struct poly *x = NEW(g->arena, struct poly);
    add_term(x, term);
    return x;
}

const struct poly *poly_number(struct algebra *g, int64_t number)
{
    return single(g, (struct term){.factor = number});
}

static bool multiply_terms(struct term *product, const struct term *x, const struct term *y)
{
    *product = (struct term){.factor = (int64_t)((uint64_t)x->factor * (uint64_t)y->factor)};
    for (unsigned i = 0, j = 0;;) {
        struct value *left = i < POLY_DEGREE ? x->atoms[i] : NULL;
        struct value *right = j < POLY_DEGREE ? y->atoms[j] : NULL;
        if ((!left && !right) || i + j == POLY_DEGREE)
            return !left && !right;
        bool first = left && (!right || left->id > right->id);
        product->atoms[i + j] = first ? left : right;
        i += first;
        j += !first;
    }
}

/* sum + x * y */
static const struct poly *multiply_add(struct algebra *g, const struct poly *sum,
                                       const struct poly *x, const struct poly *y)
{
    if (!sum || !x || !y)
        return NULL;
    struct poly *result = NEW(g->arena, struct poly);
    struct term term;
    *result = *sum;
    for (unsigned i = 0; i < x->count; i++)
        for (unsigned j = 0; j < y->count; j++)
            if (!multiply_terms(&term, &x->terms[i], &y->terms[j]) || !add_term(result, term))
                return NULL;
    return result;
}

const struct poly *poly_add(struct algebra *g, const struct poly *x, int64_t factor,
                            const struct poly *y)
{
    return multiply_add(g, x, &(struct poly){1, {{.factor = factor}}}, y);
}

const struct poly *poly_multiply(struct algebra *g, const struct poly *x, const struct poly *y)
{
    return multiply_add(g, &(struct poly){0}, x, y);
}

const struct poly *poly_divide(struct algebra *g, const struct poly *x, int64_t divisor)
{
    struct poly *quotient = NEW(g->arena, struct poly);
    *quotient = *x;
    for (unsigned i = 0; i < x->count; i++) {
        if (x->terms[i].factor % divisor)
            return NULL;
        quotient->terms[i].factor /= divisor;
    }
    return quotient;
}

bool poly_is_number(const struct poly *x, int64_t *number)
{
    if (!x || x->count > 1 || (x->count && x->terms[0].atoms[0]))
        return false;
    *number = x->count ? x->terms[0].factor : 0;
    return true;
}

bool poly_differ_by(struct algebra *g, const struct poly *x, const struct poly *y, int64_t *gap)
{
    return poly_is_number(poly_add(g, x, -1, y), gap);
}

const struct poly *poly_slope(struct algebra *g, const struct poly *x, const struct value *atom)
{
    struct poly *slope = x ? NEW(g->arena, struct poly) : NULL;
    for (unsigned i = 0; x && i < x->count; i++) {
        struct term rest = {.factor = x->terms[i].factor};
        unsigned kept = 0;
        for (unsigned j = 0; j < POLY_DEGREE; j++)
            if (x->terms[i].atoms[j] != atom)
                rest.atoms[kept++] = x->terms[i].atoms[j];
        if (kept < POLY_DEGREE - 1)
            return NULL;
        if (kept < POLY_DEGREE)
            add_term(slope, rest);
    }
    return slope;
}

static const struct poly *atom_poly(struct algebra *g, struct value *atom)
{
    return single(g, (struct term){1, {atom}});
}

const struct poly *poly_substitute(struct algebra *g, const struct poly *x, struct value *atom,
                                   const struct poly *by)
{
    return multiply_add(g, x, poly_slope(g, x, atom), poly_add(g, by, -1, atom_poly(g, atom)));
}

struct value *poly_atom_inside(const struct poly *x, const struct region *region,
                               const struct value *except)
{
    struct value *deepest = NULL;
    for (unsigned i = 0; i < x->count; i++)
        for (unsigned j = 0; j < POLY_DEGREE && x->terms[i].atoms[j]; j++) {
            struct value *atom = x->terms[i].atoms[j];
            if (atom != except && atom->region && ir_inside(atom, region) &&
                (!deepest || atom->region->depth > deepest->region->depth))
                deepest = atom;
        }
    return deepest;
}

static bool is_wide(const struct algebra *g, const struct value *value)
{
    return value->type == g->p->i64 || llvm_is_pointer(value->type);
}

/* A narrow value stands for its extension with sign, so its operation must not wrap. */
static bool is_exact(const struct algebra *g, const struct op *op)
{
    if (op->code == LLVMOr)
        return op->verbatim && LLVMGetIsDisjoint(op->source);
    return is_wide(g, op->out.at[0]) || op->exact || (op->verbatim && LLVMGetNSW(op->source));
}

/* `whole` is set inside an expression whose result is known to fit, whatever its parts do. */
static const struct poly *expand(struct algebra *g, struct value *value, bool whole);

static const struct poly *of_address(struct algebra *g, const struct op *gep)
{
    const struct poly *sum = poly_of(g, gep->in.at[0]);
    int64_t offset = 0;
    for (unsigned i = 1; i < gep->in.count; i++)
        sum = poly_add(g, sum, (int64_t)ir_gep_scale(g->p, gep, i, &offset),
                       poly_of(g, gep->in.at[i]));
    return poly_add(g, sum, 1, poly_number(g, offset));
}

/* A value that is extended both ways is taken not to be negative where it gets zeros. */
static const struct poly *of_extension(struct algebra *g, const struct op *op)
{
    struct value *operand = op->in.at[0];
    if (op->code == LLVMSExt || (op->verbatim && LLVMGetNNeg(op->source)))
        return poly_of(g, operand);
    bool was_signed = map_get(&g->is_signed, operand);
    const struct poly *x = poly_of(g, operand);
    if (x->count != 1 || x->terms[0].atoms[0] != operand || LLVMGetIntTypeWidth(operand->type) < 32)
        return NULL;
    map_put(g->arena, &g->is_signed, operand, was_signed ? operand : NULL);
    return x;
}

static const struct poly *of_operation(struct algebra *g, const struct op *op, bool whole)
{
    struct value **in = op->in.at;
    int64_t shift;
    bool arithmetic = op->code == LLVMAdd || op->code == LLVMSub || op->code == LLVMMul ||
                      op->code == LLVMShl || op->code == LLVMOr || op->code == LLVMTrunc;
    whole = (whole && !op->verbatim) || op->exact;
    if (arithmetic && !whole && !is_exact(g, op))
        return NULL;
    switch (op->code) {
    case LLVMGetElementPtr:
        return of_address(g, op);
    case LLVMSExt:
    case LLVMZExt:
        return of_extension(g, op);
    case LLVMTrunc:
        return in[0]->type == g->p->i64 ? poly_of(g, in[0]) : NULL;
    case LLVMPtrToInt:
        return op->out.at[0]->type == g->p->i64 ? poly_of(g, in[0]) : NULL;
    case LLVMOr:
    case LLVMAdd:
    case LLVMSub:
        return poly_add(g, expand(g, in[0], whole), op->code == LLVMSub ? -1 : 1,
                        expand(g, in[1], whole));
    case LLVMMul:
        return poly_multiply(g, expand(g, in[0], whole), expand(g, in[1], whole));
    case LLVMUDiv:
        return op->exact && ir_integer(in[1], &shift) && shift > 0
                   ? poly_divide(g, poly_of(g, in[0]), shift)
                   : NULL;
    case LLVMShl:
        return ir_integer(in[1], &shift) && shift >= 0 && shift < 32
                   ? poly_add(g, &(struct poly){0}, INT64_C(1) << shift, poly_of(g, in[0]))
                   : NULL;
    default:
        return NULL;
    }
}

static const struct poly *expand(struct algebra *g, struct value *value, bool whole)
{
    const struct poly *x = whole && value->def && !value->def->verbatim && !is_wide(g, value)
                               ? of_operation(g, value->def, true)
                               : NULL;
    return x ? x : poly_of(g, value);
}

const struct poly *poly_of(struct algebra *g, struct value *value)
{
    const struct poly *x = map_get(&g->known, value);
    int64_t number;
    if (!x && ir_integer(value, &number))
        x = poly_number(g, number);
    if (!x && value->def && llvm_scalar_type(value->type) == value->type &&
        value != value->region->twin_counter)
        x = of_operation(g, value->def, false);
    if (!x)
        x = atom_poly(g, value);
    if (x->count == 1 && x->terms[0].atoms[0] == value)
        map_put(g->arena, &g->is_signed, value, value);
    map_put(g->arena, &g->known, value, (void *)x);
    return x;
}

static const struct poly *modular(struct algebra *g, struct value *value)
{
    const struct op *op = value->def;
    if (op && op->code == LLVMTrunc && op->in.at[0]->type == g->p->i64)
        return poly_of(g, op->in.at[0]);
    if (op && op->code == LLVMMul)
        return poly_multiply(g, modular(g, op->in.at[0]), modular(g, op->in.at[1]));
    if (op && (op->code == LLVMAdd || op->code == LLVMSub))
        return poly_add(g, modular(g, op->in.at[0]), op->code == LLVMSub ? -1 : 1,
                        modular(g, op->in.at[1]));
    return poly_of(g, value);
}

const struct poly *poly_unwrapped(struct algebra *g, const struct value *atom)
{
    int64_t mask;
    if (ir_defined_by(atom, LLVMAnd) && atom->type == g->p->i64 &&
        ir_integer(atom->def->in.at[1], &mask) && mask == UINT32_MAX)
        return modular(g, atom->def->in.at[0]);
    struct value *narrow =
        ir_defined_by(atom, LLVMZExt) ? atom->def->in.at[0] : (struct value *)atom;
    const struct poly *x = narrow->type == g->p->i32 ? modular(g, narrow) : NULL;
    return x && (x->count != 1 || x->terms[0].atoms[0] != narrow) ? x : NULL;
}

struct value *poly_build(struct algebra *g, struct builder *b, const struct poly *x)
{
    struct value *sum = build_size(b, 0);
    for (unsigned i = 0; i < x->count; i++) {
        struct value *product = build_int(b, g->p->i64, x->terms[i].factor);
        for (unsigned j = 0; j < POLY_DEGREE && x->terms[i].atoms[j]; j++) {
            struct value *atom = x->terms[i].atoms[j];
            atom = llvm_is_pointer(atom->type)
                       ? build_reinterpret(b, atom, g->p->i64)
                       : build_resize(b, atom, g->p->i64, map_get(&g->is_signed, atom));
            product = build_binary(b, LLVMMul, atom, product);
        }
        sum = build_binary(b, LLVMAdd, sum, product);
    }
    return sum;
}
