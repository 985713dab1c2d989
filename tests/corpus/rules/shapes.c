// Custom rules in the shapes that the C ABI gives them. Each rule is scaled, so that a derivative
// of the body would not pass.
#include "check.h"

#define RULED __attribute__((noinline))

double __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);

// Floats are packed into vectors, and a constant argument comes before an active one.
typedef struct {
    float x, y;
} Two;
typedef struct {
    float x, y, z;
} Three;
RULED float triple(float x, float y, float z)
{
    return x * y * z;
}
static float triple_augment(float x, float y, float z)
{
    return triple(x, y, z);
}
static Three triple_reverse(float x, float y, float z, float seed)
{
    return (Three){2 * seed * y * z, 2 * seed * x * z, 2 * seed * x * y};
}
static Two triple_forward(float x, float dx, float y, float dy, float z, float dz)
{
    return (Two){triple(x, y, z), 3 * (dx * y * z + x * dy * z + x * y * dz)};
}
void *__enzyme_register_gradient_triple[] = {triple, triple_augment, triple_reverse};
__attribute__((used)) static void *__enzyme_register_derivative_triple[] = {triple, triple_forward};
static double packed(double x)
{
    return triple(5, x, x * x);
}

// The tape is a struct, which comes back through memory and goes in by value.
typedef struct {
    double a, b, c;
} Tape;
typedef struct {
    Tape tape;
    double value;
} Taped;
RULED double cube(double x)
{
    return x * x * x;
}
static Taped cube_augment(double x)
{
    return (Taped){{x, x, 30}, cube(x)};
}
static double cube_reverse(double x, double seed, Tape t)
{
    return seed * t.a * t.b * t.c;
}
void *__enzyme_register_gradient_cube[] = {cube, cube_augment, cube_reverse};
static double cubed(double x)
{
    return cube(x);
}

// The result is a pointer, to memory that only the rules touch.
typedef struct {
    void *tape;
    double *block, *shadow;
} Boxed;
RULED double *box(double x)
{
    double *p = malloc(sizeof x);
    *p = x;
    return p;
}
static Boxed box_augment(double x)
{
    double *d = calloc(1, sizeof x);
    return (Boxed){d, box(x), d};
}
static double box_reverse(double x, double *d)
{
    double sum = *d;
    free(d);
    return 7 * sum;
}
void *__enzyme_register_gradient_box[] = {box, box_augment, box_reverse};
static double boxed(double x)
{
    return *box(x) * x;
}

// The reverse rule reads stack slots that a loop uses again, and a constant table.
RULED void scale(const double *in, const double *by, double *out)
{
    *out = *in * *in * *by;
}
static void scale_augment(const double *in, double *din, const double *by, double *dby, double *out,
                          double *dout)
{
    scale(in, by, out);
}
static void scale_reverse(const double *in, double *din, const double *by, double *dby, double *out,
                          double *dout)
{
    *din += 20 * *in * *by * *dout;
    *dby += *in * *in * *dout;
    *dout = 0;
}
void *__enzyme_register_gradient_scale[] = {scale, scale_augment, scale_reverse};
static const double table[] = {1, 2, 3};
static volatile int count = 3;
static double through_slots(double x, int i)
{
    double out;
    scale(&x, &table[i], &out);
    return out;
}
static double looped(double x)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += through_slots(x + i, i);
    return sum;
}
static void scale_forward(const double *in, const double *din, const double *by, const double *dby,
                          double *out, double *dout)
{
    *dout = 30 * *in * *by * *din + *in * *in * *dby;
    scale(in, by, out);
}
void *__enzyme_register_derivative_scale[] = {scale, scale_forward};
static double with_factors(double x, const double *factors)
{
    double out;
    scale(&x, factors + 1, &out);
    return out;
}
static double recursive(double x, int n)
{
    return n ? fma(recursive(x, n - 1), count - 2, through_slots(x + n, 0)) : 0;
}

// Split forward mode has a rule of its own.
typedef struct {
    void *tape;
    double value;
} Split;
typedef struct {
    double value, tangent;
} Dual;
Split __enzyme_augmentfwd(void *, ...);
double __enzyme_fwdsplit(void *, ...);
RULED double square(double x)
{
    return x * x;
}
static Split square_augment(double x)
{
    return (Split){box(4 * x), square(x)};
}
static Dual square_split(double x, double dx, double *tape)
{
    double slope = *tape;
    free(tape);
    return (Dual){square(x), slope * dx};
}
void *__enzyme_register_splitderivative_square[] = {square, square_augment, square_split};
static double squared(double x)
{
    return 3 * square(x);
}

static double slope_of_packed(double x)
{
    return __enzyme_autodiff(packed, x);
}

int main(void)
{
    check_close("packed, reverse", __enzyme_autodiff(packed, 2.0), 2 * 60, 1e-6);
    check_close("packed, forward", __enzyme_fwddiff(packed, 2.0, 1.0), 3 * 60, 1e-6);
    check_close("packed, second", __enzyme_fwddiff(slope_of_packed, 2.0, 1.0), 2 * 60, 1e-6);
    check_close("tape by value", __enzyme_autodiff(cubed, 2.0), 120, 0);
    check_close("the function itself", __enzyme_autodiff(cube, 2.0), 120, 0);
    check_close("no rule for this mode", __enzyme_fwddiff(cubed, 2.0, 1.0), 12, 0);
    check_close("pointer result", __enzyme_autodiff(boxed, 2.0), 7 * 2 + 2, 0);
    check_close("slots in a loop", __enzyme_autodiff(looped, 2.0), 20 * (2 + 6 + 12), 0);
    check_close("slots of calls", __enzyme_autodiff(recursive, 2.0, count), 20 * (3 + 4 + 5), 0);
    double factors[] = {1, count};
    check_close("constant argument, reverse",
                __enzyme_autodiff(with_factors, 2.0, enzyme_const, factors), 120, 0);
    check_close("constant argument, forward",
                __enzyme_fwddiff(with_factors, 2.0, 1.0, enzyme_const, factors), 180, 0);
    check_close("split",
                __enzyme_fwdsplit(squared, 2.0, 0.5, __enzyme_augmentfwd(squared, 2.0).tape), 12,
                0);
    return 0;
}
