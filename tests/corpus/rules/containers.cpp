// A rule on containers that are freed before the reverse sweep, and one that may throw.
// LEVELS: O0 O2
#include "check.h"

#include <vector>

using Vector = std::vector<double>;
template <typename... T> double __enzyme_autodiff(void *, T...);

__attribute__((noinline)) double squares(const Vector &v)
{
    double sum = 0;
    for (double x : v)
        sum += x * x;
    if (sum > 100)
        throw 1;
    return sum;
}

static double augment(const Vector &v, Vector &)
{
    return squares(v);
}

static void reverse(const Vector &v, Vector &d, double seed)
{
    for (size_t i = 0; i < d.size(); i++)
        d[i] += 20 * v[i] * seed;
}

void *__enzyme_register_gradient_squares[] = {(void *)squares, (void *)augment, (void *)reverse};

static volatile int count = 3;

static double once(double x)
{
    Vector v(count, x);
    double result = squares(v);
    Vector other(count, 5);
    return result * other[count - 1];
}

static double caught(double x)
{
    try {
        return once(x);
    } catch (int) {
        return 3 * x;
    }
}

int main()
{
    check_close("freed", __enzyme_autodiff((void *)once, 2.0), 600, 0);
    check_close("not thrown", __enzyme_autodiff((void *)caught, 2.0), 600, 0);
    check_close("thrown", __enzyme_autodiff((void *)caught, 20.0), 3, 0);
}
