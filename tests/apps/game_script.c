// The damage that a spell deals, as a designer's script gives it. The script is Lisp, with tagged
// values, closures and a pool of cells.
#include "both_modes.h"

#include <ctype.h>

typedef struct cell cell;
struct cell {
    enum { NUMBER, SYMBOL, PAIR, PRIMITIVE, CLOSURE } tag;
    union {
        double number;
        char symbol[8];
        struct {
            cell *head, *tail;
        };
        double (*primitive)(double, double);
    };
};

static const char script[] = "((fn (chain) (chain chain power 4))"
                             " (fn (self hit left)"
                             "  (if (< left 1) 0"
                             "   (+ (* (pow (/ hit (+ hit armour)) 1.5) (max hit floor))"
                             "      (self self (* hit (pow decay range)) (+ left -1))))))";

static cell *pool;
static size_t used;
static const char *cursor;

static cell *make(cell value)
{
    if (used == 2048) {
        fputs("out of cells\n", stderr);
        exit(2);
    }
    return memcpy(&pool[used++], &value, sizeof value);
}

static cell *cons(cell *head, cell *tail)
{
    return make((cell){PAIR, .head = head, .tail = tail});
}

static cell *parse(void);

static cell *parse_list(void)
{
    cursor += strspn(cursor, " ");
    if (*cursor == ')') {
        cursor++;
        return NULL;
    }
    cell *head = parse();
    return cons(head, parse_list());
}

static cell *parse(void)
{
    if (*cursor == '(') {
        cursor++;
        return parse_list();
    }
    cell atom = {SYMBOL, .symbol = ""};
    size_t length = strcspn(cursor, " ()");
    strncpy(atom.symbol, cursor, length);
    cursor += length;
    if (isdigit((unsigned char)atom.symbol[atom.symbol[0] == '-']))
        atom = (cell){NUMBER, .number = atof(atom.symbol)};
    return make(atom);
}

static int is(const cell *c, const char *name)
{
    return c->tag == SYMBOL && strcmp(c->symbol, name) == 0;
}

static cell *eval(cell *form, cell *scope)
{
    if (form->tag == SYMBOL) {
        while (!is(scope->head->head, form->symbol))
            scope = scope->tail;
        return scope->head->tail;
    }
    if (form->tag != PAIR)
        return form;
    cell *rest = form->tail;
    if (is(form->head, "fn"))
        return make((cell){CLOSURE, .head = rest, .tail = scope});
    if (is(form->head, "if"))
        return eval(eval(rest->head, scope)->number != 0 ? rest->tail->head
                                                         : rest->tail->tail->head,
                    scope);
    cell *callee = eval(form->head, scope), *inner = callee->tail;
    if (callee->tag == PRIMITIVE) {
        double left = eval(rest->head, scope)->number,
               right = eval(rest->tail->head, scope)->number;
        return make((cell){NUMBER, .number = callee->primitive(left, right)});
    }
    for (cell *name = callee->head->head; name; name = name->tail, rest = rest->tail)
        inner = cons(cons(name->head, eval(rest->head, scope)), inner);
    return eval(callee->head->tail->head, inner);
}

#define OPERATOR(name, sign)                                                                       \
    static double name(double a, double b)                                                         \
    {                                                                                              \
        return a sign b;                                                                           \
    }
OPERATOR(plus, +)
OPERATOR(times, *)
OPERATOR(over, /)
OPERATOR(below, <)

static cell *bind(cell *scope, const char *name, cell value)
{
    cursor = name;
    return cons(cons(parse(), make(value)), scope);
}

static double damage(double *p)
{
    static const char *const inputs[] = {"power", "armour", "floor", "decay", "range"};
    static const struct {
        const char *name;
        double (*function)(double, double);
    } primitives[] = {{"+", plus},  {"*", times}, {"/", over},
                      {"<", below}, {"pow", pow}, {"max", fmax}};
    cell *scope = NULL;
    pool = malloc(2048 * sizeof *pool);
    used = 0;
    for (int i = 0; i < 6; i++)
        scope =
            bind(scope, primitives[i].name, (cell){PRIMITIVE, .primitive = primitives[i].function});
    for (int i = 0; i < 5; i++)
        scope = bind(scope, inputs[i], (cell){NUMBER, .number = p[i]});
    cursor = script;
    double result = eval(parse(), scope)->number;
    free(pool);
    return result;
}

int main(void)
{
    double x[] = {12, 3.5, 5, 0.7, 1.3};
    CHECK_BOTH_MODES(damage, x, 5);
    return 0;
}
