// Vector mode over containers, packed floats, long doubles, results in memory and split mode, and
// as the inner and the outer request of a nest. One inner request shares its variable with the
// outer.
// LEVELS: O0 O2
#include "check.h"

#include <vector>

template <class Result, class... A> Result __enzyme_fwddiff(void *, A...);
template <class Result, class... A> Result __enzyme_autodiff(void *, A...);
template <class Result, class... A> Result __enzyme_augmentfwd(void *, A...);
template <class Result, class... A> Result __enzyme_reverse(void *, A...);

template <class T> struct Three {
    T lane[3];
};
struct Recorded {
    void *tape;
    double value;
};
struct Point {
    float x, y;
};

static volatile int count = 4;

static std::vector<double> powers(const std::vector<double> &x, int n)
{
    std::vector<std::vector<double>> rows(1, x);
    for (int k = 1; k < n; k++) {
        rows.push_back(rows.back());
        for (size_t i = 0; i < x.size(); i++)
            rows.back()[i] *= x[i];
    }
    return rows.back();
}

static double power(double x, int n)
{
    return powers({x, 2}, n)[0];
}

static void turn(Point *p)
{
    *p = {p->x * p->y, p->x + p->y};
}

static void cube(long double *x)
{
    *x = *x * *x * *x;
}

static double weighted_slopes(double x, int n)
{
    auto got = __enzyme_fwddiff<Three<double>>((void *)power, enzyme_width, 3, x, 1.0, x, 0.0, n);
    return got.lane[0] + got.lane[1] + got.lane[2];
}

static double summed_adjoints(double x, int n)
{
    auto got = __enzyme_autodiff<Three<double>>((void *)power, enzyme_width, 3, x, n);
    return got.lane[0] + x * got.lane[2];
}

static double sum(double x, double y)
{
    return x + y;
}

static double unconfused(double x)
{
    return x * __enzyme_fwddiff<double>((void *)sum, enzyme_const, x, enzyme_dup, 1.0, 1.0);
}

static void check_containers()
{
    std::vector<double> x{2, 3}, u{1, 0}, v{0, 1}, w{1, -1};
    auto got = __enzyme_fwddiff<Three<std::vector<double>>>((void *)powers, enzyme_width, 3, &x, &u,
                                                            &v, &w, count);
    const double want[3][2] = {{32, 0}, {0, 108}, {32, -108}};
    for (int lane = 0; lane < 3; lane++)
        for (int i = 0; i < 2; i++)
            check_close("a returned vector", got.lane[lane][i], want[lane][i], 0);

    void *tape = __enzyme_augmentfwd<Recorded>((void *)power, enzyme_width, 3, 2.0, count).tape;
    auto adjoints = __enzyme_reverse<Three<double>>((void *)power, enzyme_width, 3, 2.0, count, 0.0,
                                                    1.0, 2.0, tape);
    for (int lane = 0; lane < 3; lane++)
        check_close("split", adjoints.lane[lane], 32 * lane, 0);
}

static void check_types()
{
    Point p{2, 5}, first{1, 0}, second{0, 1};
    __enzyme_autodiff<void>((void *)turn, enzyme_width, 2, &p, &first, &second);
    check_close("packed floats", first.x + 10 * first.y, 25, 0);
    check_close("packed floats", second.x + 10 * second.y, 11, 0);
    long double x = 2, one = 1, half = 0.5;
    __enzyme_fwddiff<void>((void *)cube, enzyme_width, 2, &x, &one, &half);
    check_close("long double", (double)(one + 10 * half), 72, 0);
}

int main()
{
    check_containers();
    check_types();
    // Both are (1 + x) 4 x^3.
    for (auto f : {0, 1}) {
        auto tangents = f ? __enzyme_fwddiff<Three<double>>((void *)weighted_slopes, enzyme_width,
                                                            3, 2.0, 0.0, 1.0, 2.0, count)
                          : __enzyme_fwddiff<Three<double>>((void *)summed_adjoints, enzyme_width,
                                                            3, 2.0, 0.0, 1.0, 2.0, count);
        for (int lane = 0; lane < 3; lane++)
            check_close("lanes over lanes", tangents.lane[lane], 176 * lane, 1e-12);
    }
    check_close("reverse over lanes",
                __enzyme_autodiff<double>((void *)weighted_slopes, 2.0, count), 176, 1e-12);
    check_close("reverse over lanes",
                __enzyme_autodiff<double>((void *)summed_adjoints, 2.0, count), 176, 1e-12);
    check_close("perturbations", __enzyme_fwddiff<double>((void *)unconfused, 1.0, 1.0), 1, 0);
    return 0;
}
