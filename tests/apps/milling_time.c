// How long a milling machine takes over a G-code program with parameters, under limits on its
// acceleration. Errors in the program unwind with longjmp.
#include "both_modes.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>

typedef union {
    struct {
        double x, y, z;
    };
    double axis[3];
} Point;

typedef struct {
    Point direction;
    double length, cruise, entry;
} Block;

typedef struct {
    const char *cursor;
    int line;
    jmp_buf on_error;
    char message[80];
    double parameters[10], feed;
    Point position;
    Block blocks[64];
    int count;
} Machine;

static const char program[] = "F[#1*2]\nG1 X#2 Y0.3\nG1 Y[#3+1] Z-0.2\n"
                              "G2 R#4 A[#5/2]\nF#1\nG1 X0.1 Y[-#3*(#2-3)]\nG1 Z1\n";

_Noreturn static void fail(Machine *m, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(m->message, sizeof m->message, format, arguments);
    va_end(arguments);
    longjmp(m->on_error, 1);
}

static double expression(Machine *m, int level);

static double operand(Machine *m)
{
    char *end, first = *m->cursor++;
    if (first == '#')
        return m->parameters[*m->cursor++ - '0'];
    if (first == '-')
        return -operand(m);
    if (first == '[' || first == '(') {
        double inner = expression(m, 0);
        if (!strchr("])", *m->cursor++))
            fail(m, "unclosed bracket after %g", inner);
        return inner;
    }
    if (!isdigit((unsigned char)first))
        fail(m, "unexpected '%c'", first);
    double number = strtod(m->cursor - 1, &end);
    m->cursor = end;
    return number;
}

static double expression(Machine *m, int level)
{
    double value = level ? operand(m) : expression(m, 1);
    while (*m->cursor && strchr(level ? "*/" : "+-", *m->cursor)) {
        char sign = *m->cursor++;
        double right = level ? operand(m) : expression(m, 1);
        value = sign == '+'   ? value + right
                : sign == '-' ? value - right
                : sign == '*' ? value * right
                              : value / right;
    }
    return value;
}

static void move_to(Machine *m, Point target)
{
    Block b = {.cruise = m->feed};
    for (int k = 0; k < 3; k++)
        b.length = hypot(b.length, b.direction.axis[k] = target.axis[k] - m->position.axis[k]);
    if (m->count == 63)
        fail(m, "too many moves");
    for (int k = 0; k < 3; k++)
        b.direction.axis[k] /= b.length;
    m->blocks[m->count++] = b;
    m->position = target;
}

static void interpret_line(Machine *m)
{
    double words['Z' + 1] = {['X'] = m->position.x, m->position.y, m->position.z, ['F'] = m->feed};
    for (; *m->cursor != '\n'; m->cursor += strspn(m->cursor, " ")) {
        int letter = toupper(*m->cursor++);
        words[letter] = operand(m);
    }
    m->cursor++;
    m->feed = words['F'];
    Point start = m->position;
    if (lround(words['G']) == 1)
        move_to(m, (Point){{words['X'], words['Y'], words['Z']}});
    for (int i = 1; lround(words['G']) == 2 && i <= 6; i++) {
        double angle = words['A'] * i / 6, radius = words['R'];
        move_to(m, (Point){{start.x + radius * (cos(angle) - 1), start.y + radius * sin(angle),
                            start.z}});
    }
}

static double plan(Block *blocks, int count, double acceleration)
{
    blocks[count].entry = 0;
    for (Block *b = blocks + count - 1; b > blocks; b--) {
        double alignment = 1;
        for (int k = 0; k < 3; k++)
            alignment += b[-1].direction.axis[k] * b->direction.axis[k];
        double corner = fmin(b[-1].cruise, b->cruise) * alignment / 2.1;
        b->entry = fmin(corner, sqrt(b[1].entry * b[1].entry + 2 * acceleration * b->length));
    }
    double time = 0;
    for (Block *b = blocks; b < blocks + count; b++) {
        b[1].entry = fmin(b[1].entry, sqrt(b->entry * b->entry + 2 * acceleration * b->length));
        double ends = (b->entry * b->entry + b[1].entry * b[1].entry) / 2;
        double peak = fmin(b->cruise, sqrt(ends + acceleration * b->length));
        time += (2 * peak - b->entry - b[1].entry) / acceleration;
        time += (b->length - (peak * peak - ends) / acceleration) / peak;
    }
    return time;
}

static double cycle_time(double *p)
{
    Machine *m = calloc(1, sizeof *m);
    m->cursor = program;
    memcpy(m->parameters + 1, p, 5 * sizeof *p);
    if (setjmp(m->on_error)) {
        fprintf(stderr, "line %d: %s\n", m->line, m->message);
        free(m);
        return -1;
    }
    for (m->line = 1; *m->cursor; m->line++)
        interpret_line(m);
    double time = plan(m->blocks, m->count, p[5]);
    free(m);
    return time;
}

int main(void)
{
    double x[] = {0.83, 2.1, 1.37, 0.9, 4.3, 1.6};
    CHECK_BOTH_MODES(cycle_time, x, 6);
    return 0;
}
