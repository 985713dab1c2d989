// A Forth-like interpreter with tagged values runs a script that amortises a loan.
#include "check.h"

#include <ctype.h>

void __enzyme_autodiff(void *, ...);

enum { INPUTS = 4, DEPTH = 16, VARIABLES = 26 };

typedef struct {
    enum { NIL, INTEGER, REAL } type;

    union {
        long integer;
        double real;
    } as;
} value;

typedef struct {
    value stack[DEPTH], *top, variables[VARIABLES];
    const char *next, *loop;
} machine;

typedef struct {
    const char *name;
    void (*run)(machine *);
} word;

static void push(machine *m, value v)
{
    if (m->top == m->stack + DEPTH) {
        fputs("stack overflow\n", stderr);
        exit(2);
    }
    *m->top++ = v;
}

static value pop(machine *m)
{
    return m->top > m->stack ? *--m->top : (value){NIL, {0}};
}

static value real(double x)
{
    return (value){REAL, {.real = x}};
}

static double number(value v)
{
    return v.type == REAL ? v.as.real : (double)v.as.integer;
}

static void add(machine *m)
{
    value b = pop(m), a = pop(m);
    if (a.type == INTEGER && b.type == INTEGER)
        push(m, (value){INTEGER, {a.as.integer + b.as.integer}});
    else
        push(m, real(number(a) + number(b)));
}

static void multiply(machine *m)
{
    double b = number(pop(m));
    push(m, real(number(pop(m)) * b));
}

static void negate(machine *m)
{
    value *v = m->top - 1;
    if (v->type == REAL)
        v->as.real = -v->as.real;
    else
        v->as.integer = -v->as.integer;
}

static void exponential(machine *m)
{
    push(m, real(exp(number(pop(m)))));
}

static void duplicate(machine *m)
{
    push(m, m->top[-1]);
}

static void exchange(machine *m)
{
    value upper = m->top[-1];
    m->top[-1] = m->top[-2];
    m->top[-2] = upper;
}

static void begin(machine *m)
{
    m->loop = m->next;
}

static void again(machine *m)
{
    if (number(pop(m)) > 0)
        m->next = m->loop;
}

static const word dictionary[] = {{"*", multiply},  {"+", add},         {"again", again},
                                  {"begin", begin}, {"dup", duplicate}, {"exp", exponential},
                                  {"neg", negate},  {"swap", exchange}};

static int by_name(const void *key, const void *entry)
{
    return strcmp(key, ((const word *)entry)->name);
}

static void interpret(machine *m)
{
    char token[16];
    int length;
    while (sscanf(m->next, "%15s%n", token, &length) == 1) {
        m->next += length;
        const word *w = bsearch(token, dictionary, sizeof dictionary / sizeof *dictionary,
                                sizeof *dictionary, by_name);
        if (w)
            w->run(m);
        else if (token[0] == '=')
            m->variables[token[1] - 'a'] = pop(m);
        else if (isalpha((unsigned char)token[0]))
            push(m, m->variables[token[0] - 'a']);
        else if (strchr(token, '.'))
            push(m, real(strtod(token, NULL)));
        else
            push(m, (value){INTEGER, {atol(token)}});
    }
}

static double run(const char *script, const double *inputs, int count)
{
    machine *m = calloc(1, sizeof *m);
    m->top = m->stack;
    m->next = script;
    for (int i = 0; i < count; i++)
        m->variables[i] = real(inputs[i]);
    interpret(m);
    double result = number(pop(m));
    free(m);
    return result;
}

// a is the balance, b the rate, c the payment and d the payment's growth.
static const char script[] = "9 =n 0 =t begin "
                             "a b 0.25 * exp * c neg + =a "
                             "c dup d * swap + =c "
                             "t a b * + =t "
                             "n -1 + dup =n again "
                             "a a * t +";

static double primal(double *x)
{
    return run(script, x, INPUTS);
}

int main(void)
{
    double x[INPUTS] = {10, 0.06, 0.9, 0.02}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)run, enzyme_const, script, enzyme_dup, x, dx, enzyme_const, INPUTS);
    check_gradient(primal, x, dx, INPUTS);
    return 0;
}
