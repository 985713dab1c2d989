// Every way of saying that something has no derivative, and the hints.
// WITH: unseen.c
#include "check.h"

double __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);
double __enzyme_call_inactive(void *, ...);
double __enzyme_ignore_derivatives(double);
void __enzyme_double(void *, size_t);
long __enzyme_iter(long, long);

#define BOTH(f, want)                                                                              \
    check_close(#f ", reverse", __enzyme_autodiff((void *)f, 2.0), want, 1e-12);                   \
    check_close(#f ", forward", __enzyme_fwddiff((void *)f, 2.0, 1.0), want, 1e-12)

__attribute__((noinline, annotate("enzyme_inactive"))) double twice(double x)
{
    return 2 * x;
}
static double annotated(double x)
{
    return x * twice(x);
}

typedef struct {
    double a, b, c;
} Large;
__attribute__((noinline)) Large spread(double x)
{
    return (Large){x, x, x};
}
void *__enzyme_inactivefn_spread = spread;
static double through_memory(double x)
{
    return x * spread(x).b;
}

double factor;
__attribute__((noinline)) void bump(double *value)
{
    factor = *value += 1;
}
void *__enzyme_inactivefn_bump = bump;
static volatile int count = 2;
static double overwritten(double x)
{
    double value = 1, sum = 0;
    for (int i = 0; i < count; i++) {
        sum += x * value;
        bump(&value);
        sum += x * factor;
    }
    return sum;
}

// What an inactive function writes is a constant, whether or not its body is in sight.
#define INACTIVE __attribute__((noinline, annotate("enzyme_inactive")))
struct pair {
    double *front, *back;
};
static double level;
INACTIVE static void measure(double *to, const double *from, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = 2 * from[i];
    level = *from;
}
INACTIVE static void freeze_and_swap(struct pair *pair, int n)
{
    memcpy(pair->front + 1, pair->back, n * sizeof *pair->back);
    *pair = (struct pair){pair->back, pair->front};
}
INACTIVE static double probe(double *at, double (*f)(const double *))
{
    double saved = *at;
    *at += 1;
    double value = f(at);
    *at = saved;
    return value;
}
static double first(const double *p)
{
    return *p;
}
static double (*volatile reader)(const double *) = first;
static double written(double x)
{
    double a[] = {x, x, x}, b[] = {x, x, x};
    struct pair pair = {a, b};
    level = x * x;
    measure(a, b, count - 1);
    freeze_and_swap(&pair, count - 1);
    double constants = a[0] + a[1] + level + probe(b, reader);
    return constants * x + 100 * pair.back[2] + 1000 * pair.front[0];
}

void halve_second(double *);
void *__enzyme_inactivefn_halve = halve_second;
static double written_unseen(double x)
{
    double *a = malloc((count + 1) * sizeof *a), sum = 0;
    for (int i = 0; i <= count; i++)
        a[i] = x;
    halve_second(a);
    for (int i = 0; i <= count; i++)
        sum += a[i] * a[i];
    free(a);
    return sum;
}

static double thrice(double x)
{
    return 3 * x;
}
static double one_call(double x)
{
    return thrice(x) * __enzyme_call_inactive((void *)thrice, x);
}
static double ignored(double x)
{
    return x * __enzyme_ignore_derivatives(x * x);
}

double statistics[2];
void *__enzyme_inactive_global_statistics = statistics;
static double through_global(double x)
{
    statistics[count - 1] = x;
    return x * statistics[1];
}

__attribute__((noinline, annotate("enzyme_function_like=exp"))) float rough_exp(float x)
{
    return 1 + x;
}
static double like(double x)
{
    return rough_exp(x - 2) * rough_exp(x - 1);
}

double weight = 3, weight_shadow;
void *__enzyme_shadow_global_weight[] = {&weight, &weight_shadow};
static double weighted(double x)
{
    return weight * x;
}

static void move(void *to, const void *from, size_t bytes)
{
    __enzyme_double(to, bytes);
    memcpy(to, from, bytes);
}

static double power(double x)
{
    double product = 1;
    for (long i = 0; i < __enzyme_iter(2, 1); i++)
        product *= x;
    return product;
}

// A pool whose blocks are dirty and are used again, and whose release takes the block last.
static double pool[64];
static int used, live;
__attribute__((noinline)) void *take(int *top, size_t bytes)
{
    live++;
    *top += bytes / sizeof *pool;
    return memset(pool + *top - bytes / sizeof *pool, 0x40, bytes);
}
__attribute__((noinline)) void give(int *top, void *block)
{
    *top = --live ? *top : 0;
    *(volatile char *)block = 0;
}
void *__enzyme_allocation_like_pool[] = {take, (void *)1, "0,-1", give};
static double pooled(double x)
{
    double *a = take(&used, count * sizeof x), sum = 0;
    for (int i = 0; i < count; i++)
        a[i] = x + i;
    for (int i = 0; i < count; i++)
        sum += a[i] * a[count - 1 - i];
    give(&used, a);
    give(&used, take(&used, count * sizeof x));
    return sum;
}

int main(void)
{
    BOTH(annotated, 4);
    BOTH(through_memory, 2);
    BOTH(overwritten, 1 + 2 + 2 + 3);
    BOTH(written, 4 + 2 + 2 + 3 + 100 + 1000);
    BOTH(written_unseen, 8);
    BOTH(one_call, 18);
    BOTH(ignored, 4);
    BOTH(through_global, 2);
    BOTH(power, 12);
    check_close("the primal's bound", power(2), 4, 0);
    BOTH(pooled, 10);
    check_close("blocks in use", live, 0, 0);
    check_close("like", __enzyme_autodiff((void *)like, 2.0), 2 + exp(1), 1e-6);
    __enzyme_autodiff((void *)weighted, 2.0);
    check_close("a global's shadow", weight_shadow, 2, 0);
    double from[2] = {1, 2},
           to[2], *volatile d_from = (double[]){1, 1}, *volatile d_to = (double[]){3, 4};
    double *volatile hidden_from = from, *volatile hidden_to = to;
    __enzyme_autodiff((void *)move, hidden_to, d_to, hidden_from, d_from, count * sizeof *to);
    check_close("a typed copy", d_from[1], 5, 0);
    return 0;
}
