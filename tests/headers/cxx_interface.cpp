// RUN: for level in -O0 -O2; do \
// RUN:   %cxx $level -std=c++17 -Wall -Wextra -pedantic -Werror -c -emit-llvm %s -o %t.bc && \
// RUN:   %adcc %t.bc -o %t.o && %cxx %t.o -o %t && %t || exit 1; done
#include "check.h"

#include <adcc.h>
#include <vector>

struct Point {
    double x, y;
};

static double weighted(double s, const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += s * x[i] * x[i];
    return sum;
}

static double area(Point corner, int &calls)
{
    calls++;
    return corner.x * corner.y;
}

static std::vector<double> powers(double x, std::size_t count)
{
    std::vector<double> result(count, 1);
    for (std::size_t i = 1; i < count; i++)
        result[i] = result[i - 1] * x;
    return result;
}

int main()
{
    double x[] = {3, 4}, dx[] = {100, 0}, ds = 100;
    check_close("value", adcc::gradient(weighted, adcc::active(2.0, ds), adcc::active(x, dx), 2),
                50, 0);
    check_close("a scalar's adjoint is added", ds, 125, 0);
    check_close("so is an array's", dx[0], 112, 0);
    check_close("tangent", adcc::tangent(&weighted, adcc::active(2.0, 1.0), x, 2), 25, 0);

    Point slope{};
    int calls = 0;
    adcc::gradient(area, adcc::active(Point{2, 3}, slope), calls);
    check_close("a struct by value", 10 * slope.x + slope.y, 32, 0);
    check_close("a constant reference", calls, 1, 0);

    std::vector<float> v{1, 2}, dv(2), weights{5, 7};
    auto dot = [&weights](const auto &u) { return weights[0] * u[0] * u[0] + weights[1] * u[1]; };
    check_close("a generic lambda", adcc::gradient(dot, adcc::active(v, dv)), 19, 0);
    check_close("its gradient", 100 * dv[0] + dv[1], 1007, 0);
    check_close("its capture is intact", weights[0], 5, 0);

    auto [value, tangent] = adcc::value_and_tangent(powers, adcc::active(2.0, 1.0), 4);
    check_close("a returned vector", value.at(3), 8, 0);
    check_close("its tangent", tangent.at(3), 12, 0);

    double y = 3, dy = 1;
    adcc::tangent([](double &u) { u *= u; }, adcc::active(y, dy));
    check_close("in place", y + 100 * dy, 609, 0);
}
