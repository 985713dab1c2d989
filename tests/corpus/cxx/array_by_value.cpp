// std::array values and overloaded operators, with the marker declared as a variadic template.
#include "check.h"

#include <array>

constexpr int N = 9;

template <typename Result, typename... Arguments> Result __enzyme_autodiff(void *, Arguments...);

using Point = std::array<double, 3>;

static Point operator-(Point a, const Point &b)
{
    for (size_t i = 0; i < a.size(); i++)
        a[i] -= b[i];
    return a;
}

__attribute__((noinline)) static Point cross(Point a, Point b)
{
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

static double area(const double *x, int n)
{
    std::array<Point, 3> corner{};
    for (int i = 0; i < n; i++)
        corner[i / 3][i % 3] = x[i];
    auto [a, b, c] = cross(corner[1] - corner[0], corner[2] - corner[0]);
    return 0.5 * sqrt(a * a + b * b + c * c);
}

static volatile int count = N;
static double primal(double *x)
{
    return area(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -2, 2, 22);
    __enzyme_autodiff<void>((void *)area, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
