// The compactness of a land parcel: the convex hull of surveyed points, clipped by boundary lines,
// with a spanning tree of fences between the corners. Sorting, sets and tuples carry the values.
#include "check.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

namespace
{

constexpr int POINTS = 9, INPUTS = 2 * POINTS;

template <typename T> struct Point {
    T x, y;

    Point operator-(Point other) const
    {
        return {x - other.x, y - other.y};
    }

    bool operator<(Point other) const
    {
        return std::tie(x, y) < std::tie(other.x, other.y);
    }
};

using Corner = Point<double>;
using Polygon = std::vector<Corner>;

template <typename T> T cross(Point<T> a, Point<T> b)
{
    return a.x * b.y - a.y * b.x;
}

double distance(Corner a, Corner b)
{
    return std::hypot(a.x - b.x, a.y - b.y);
}

Polygon convex_hull(Polygon points)
{
    std::stable_sort(points.begin(), points.end());
    Polygon hull;
    for (int pass = 0; pass < 2; pass++) {
        const size_t floor = hull.size();
        for (Corner p : points) {
            while (hull.size() >= floor + 2 &&
                   cross(hull.back() - hull.end()[-2], p - hull.back()) <= 0)
                hull.pop_back();
            hull.push_back(p);
        }
        hull.pop_back();
        std::reverse(points.begin(), points.end());
    }
    return hull;
}

struct Boundary {
    Corner from, to;

    double side(Corner p) const
    {
        return cross(to - from, p - from);
    }

    std::optional<Corner> crossing(Corner a, Corner b) const
    {
        double u = side(a), v = side(b);
        if (std::signbit(u) == std::signbit(v))
            return std::nullopt;
        return Corner{(u * b.x - v * a.x) / (u - v), (u * b.y - v * a.y) / (u - v)};
    }
};

Polygon clip(const Polygon &polygon, const Boundary &boundary)
{
    Polygon kept;
    for (size_t i = 0; i < polygon.size(); i++) {
        if (boundary.side(polygon[i]) > 0)
            kept.push_back(polygon[i]);
        if (auto cut = boundary.crossing(polygon[i], polygon[(i + 1) % polygon.size()]))
            kept.push_back(*cut);
    }
    return kept;
}

double fence_length(const Polygon &corners)
{
    std::set<std::tuple<double, int, int>> spans;
    for (size_t i = 0; i < corners.size(); i++)
        for (size_t j = 0; j < i; j++)
            spans.emplace(distance(corners[i], corners[j]), i, j);
    std::vector<int> group(corners.size());
    std::iota(group.begin(), group.end(), 0);
    double total = 0;
    for (auto [length, i, j] : spans) {
        int kept = group[i], merged = group[j];
        if (kept == merged)
            continue;
        std::replace(group.begin(), group.end(), merged, kept);
        total += length;
    }
    return total;
}

double compactness(const double *survey, int count)
{
    Polygon points(count);
    memcpy(points.data(), survey, count * sizeof(Corner));
    Polygon parcel = convex_hull(std::move(points));
    for (const Boundary &road : {Boundary{{-1, -0.5}, {1, -0.3}}, Boundary{{0.6, -1}, {0.3, 1}}})
        parcel = clip(parcel, road);
    Polygon next = parcel;
    std::rotate(next.begin(), next.begin() + 1, next.end());
    double area = std::inner_product(parcel.begin(), parcel.end(), next.begin(), 0.0, std::plus<>(),
                                     cross<double>) /
                  2;
    double perimeter = std::inner_product(parcel.begin(), parcel.end(), next.begin(), 0.0,
                                          std::plus<>(), distance);
    return 4 * M_PI * area / (perimeter * perimeter) - 0.1 * fence_length(parcel);
}

double primal(double *x)
{
    return compactness(x, POINTS);
}

} // namespace

int main()
{
    double x[INPUTS], dx[INPUTS] = {};
    check_fill(x, INPUTS, -1, 1, 16);
    __enzyme_autodiff((void *)compactness, enzyme_dup, x, dx, enzyme_const, POINTS);
    check_gradient(primal, x, dx, INPUTS);
    return 0;
}
