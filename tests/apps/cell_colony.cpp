// A growing colony of cells: its spread, from the rates of growth and uptake. Cells own their
// organelles, know their parents by weak pointers, and feed on a field behind expression templates.
#include "check.h"

#include <algorithm>
#include <iterator>
#include <list>
#include <memory>
#include <numeric>
#include <set>
#include <vector>

void __enzyme_autodiff(void *, ...);

namespace
{

template <class E> struct Expression {
    double operator[](size_t i) const
    {
        return static_cast<const E &>(*this).at(i);
    }
};

template <class F> struct Lazy : Expression<Lazy<F>> {
    F at;
    explicit Lazy(F at) : at(at)
    {
    }
};

template <class A, class B> auto operator+(const Expression<A> &a, const Expression<B> &b)
{
    return Lazy([&](size_t i) { return a[i] + b[i]; });
}

template <class A> auto operator*(double factor, const Expression<A> &a)
{
    return Lazy([&a, factor](size_t i) { return factor * a[i]; });
}

class Field : public Expression<Field>
{
    size_t size;
    std::unique_ptr<double[]> values;

  public:
    Field(size_t size, double level) : size(size), values(new double[size])
    {
        std::fill_n(values.get(), size, level);
    }
    double at(size_t i) const
    {
        return values[i];
    }
    double &near(double position)
    {
        return values[std::clamp<long>(std::lrint(position + size / 2), 0, size - 1)];
    }
    auto curvature() const
    {
        return Lazy([this](size_t i) {
            return at((i + 1) % size) - 2 * at(i) + at((i + size - 1) % size);
        });
    }
    template <class E> Field &operator=(const Expression<E> &e)
    {
        auto fresh = std::make_unique<double[]>(size);
        for (size_t i = 0; i < size; i++)
            fresh[i] = e[i];
        values.swap(fresh);
        return *this;
    }
};

struct Cell : std::enable_shared_from_this<Cell> {
    double position = 0, volume = 1;
    std::vector<double> mitochondria;
    std::weak_ptr<Cell> parent;

    std::shared_ptr<Cell> divide(double share)
    {
        auto child = std::make_shared<Cell>(*this);
        child->parent = weak_from_this();
        child->volume *= share;
        volume -= child->volume;
        child->position += std::cbrt(volume);
        position -= std::cbrt(child->volume);
        std::reverse(child->mitochondria.begin(), child->mitochondria.end());
        child->mitochondria.insert(child->mitochondria.begin(), share);
        child->mitochondria.pop_back();
        return child;
    }
};

double spread(double *x)
{
    const double growth = x[0], saturation = x[1], diffusion = x[2], share = x[3];
    Field food(9, x[4]);
    std::list<std::shared_ptr<Cell>> colony{std::make_shared<Cell>()};
    colony.front()->mitochondria = {0.5, 0.3 * growth, 0.4};
    for (int hour = 0; hour < 9; hour++) {
        decltype(colony) born;
        for (auto &cell : colony) {
            double &here = food.near(cell->position);
            double power = std::reduce(cell->mitochondria.begin(), cell->mitochondria.end());
            double eaten = growth * power * here / (saturation + here);
            here -= eaten / 2;
            cell->volume += eaten;
            if (auto parent = cell->parent.lock())
                cell->position += 0.05 * (parent->position - cell->position);
            if (cell->volume > 1.7)
                born.push_back(cell->divide(share));
        }
        colony.splice(colony.end(), born);
        colony.sort([](auto &a, auto &b) { return a->position < b->position; });
        if (colony.size() > 5)
            colony.erase(std::next(colony.begin(), 2));
        food = food + diffusion * food.curvature();
    }
    std::multiset<double, std::greater<>> volumes;
    for (auto &cell : colony)
        volumes.insert(cell->volume);
    return colony.back()->position - colony.front()->position + *std::next(volumes.begin());
}

} // namespace

int main()
{
    double x[] = {0.45, 0.6, 0.2, 0.42, 2.3}, dx[5] = {};
    __enzyme_autodiff((void *)spread, enzyme_dup, x, dx);
    check_gradient_within(spread, x, dx, 5, 1e-6, 1e-6);
}
