// Variadic functions with mixed, wide and struct arguments, copied lists, and lists passed on.
#include "cases.h"

#include <stdarg.h>

struct pair {
    double a, b;
};

struct wide {
    double values[3];
    int count;
};

static double interpret_list(const char *format, va_list arguments)
{
    double sum = 1;
    for (; *format; format++) {
        if (*format == 'd') {
            sum += va_arg(arguments, double);
        } else if (*format == 'i') {
            sum *= va_arg(arguments, int);
        } else if (*format == 'L') {
            sum += (double)va_arg(arguments, long double);
        } else if (*format == 'p') {
            sum *= *va_arg(arguments, double *);
        } else if (*format == '2') {
            struct pair pair = va_arg(arguments, struct pair);
            sum += pair.a / pair.b;
        } else {
            struct wide wide = va_arg(arguments, struct wide);
            sum += weigh(wide.values, wide.count);
        }
        sum = sin(sum);
    }
    return sum;
}

static double interpret(const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    double product = interpret_list(format, arguments) * (2 + interpret_list(format, again));
    va_end(again);
    va_end(arguments);
    return product;
}

static double countdown(int n, ...)
{
    va_list arguments;
    va_start(arguments, n);
    double value = va_arg(arguments, double);
    va_end(arguments);
    return n ? value * countdown(n - 1, cos(value)) : value;
}

static int describe(const char *format, ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return length;
}

CASE(mixed)
{
    return interpret("didLpd", x[0], 2, x[1], (long double)x[2], &x[3], (float)0.5) + interpret("");
}

CASE(structs)
{
    return interpret("i2w2", 3, (struct pair){x[0], x[1]}, (struct wide){{x[2], x[3], x[4]}, 3},
                     (struct pair){x[5], 2});
}

CASE(recursive)
{
    return countdown(count / 4, x[0]);
}

CASE(printed)
{
    return x[0] * describe("%d %.2f %s", count, x[1], "apples");
}
