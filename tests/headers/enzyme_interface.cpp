// RUN: for level in -O0 -O2; do \
// RUN:   %cxx $level -std=c++17 -Wall -Wextra -Werror -c -emit-llvm %s -o %t.bc && \
// RUN:   %adcc %t.bc -o %t.o && %cxx %t.o -o %t && %t || exit 1; done
#include "check.h"

#include <enzyme/enzyme>
#include <vector>

using namespace enzyme;

static double volume(double radius, double height)
{
    return radius * radius * height;
}

static double first_times(const std::vector<double> &x, float *factor)
{
    return x[0] * *factor;
}

static void triple(double &x)
{
    x *= 3;
}

static void reverse_mode()
{
    auto [adjoints, value] = autodiff<ReverseWithPrimal>(volume, Active{2.0}, Active{5.0});
    check_close("value", value, 20, 0);
    check_close("adjoints", 100 * get<0>(adjoints) + get<1>(adjoints), 2004, 0);
    tuple<tuple<nodiff, double>> second = autodiff<Reverse>(volume, Const{2.0}, Active{5.0});
    check_close("after a constant", get<1>(get<0>(second)), 4, 0);
    auto unseeded = autodiff<Reverse, Const<double>>(volume, Active{2.0}, Const{5.0});
    check_close("a constant result", get<0>(get<0>(unseeded)), 0, 0);

    std::vector<double> x{3}, dx{0};
    float factor = 7, dfactor = 0;
    autodiff<Reverse>(first_times, DuplicatedNoNeed<const std::vector<double> &>{x, dx},
                      Duplicated{&factor, &dfactor});
    check_close("shadows", 10 * dx[0] + dfactor, 73, 0);

    auto direct = __enzyme_autodiff<tuple<double, double>>((void *)volume, 2.0, 5.0);
    check_close("a tuple from a marker call", get<0>(direct), 20, 0);
}

static void forward_mode()
{
    Duplicated radius{2.0, 1.0};
    Const height{5.0};
    check_close("tangent", get<0>(autodiff<Forward>(volume, radius, height)), 20, 0);
    tuple<double, double> both =
        autodiff<Forward, Duplicated<double>>(volume, Const{2.0}, Duplicated{5.0, 1.0});
    check_close("value, then tangent", 100 * get<0>(both) + get<1>(both), 2004, 0);
    check_close("value alone",
                get<0>(autodiff<Forward, Const<double>>(volume, Duplicated{3.0, 1.0}, height)), 45,
                0);
    check_close("no derivative", primal_call(volume, radius, height), 20, 0);

    double x = 2, dx = 5;
    autodiff<Forward>(triple, Duplicated<double &>{x, dx});
    check_close("in place", 100 * x + dx, 615, 0);
}

int main()
{
    reverse_mode();
    forward_mode();
}
