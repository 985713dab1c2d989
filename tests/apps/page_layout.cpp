// A typesetter: the badness of a paragraph broken into lines, from the widths of letters and glue.
// Items use a small vector with inline storage, and the search links its breaks by pointer.
#include "check.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <deque>
#include <memory>
#include <new>
#include <numeric>
#include <string>
#include <vector>

void __enzyme_autodiff(void *, ...);

namespace
{

template <class T, size_t N> class SmallVector
{
    alignas(T) unsigned char local[N * sizeof(T)];
    T *items = reinterpret_cast<T *>(local);
    unsigned count = 0, capacity = N;

    void release()
    {
        if (items != reinterpret_cast<T *>(local))
            ::operator delete(items);
    }

  public:
    SmallVector() = default;
    SmallVector(const SmallVector &other)
    {
        for (const T &item : other)
            push_back(item);
    }
    SmallVector &operator=(const SmallVector &) = delete;
    ~SmallVector()
    {
        release();
    }

    void push_back(T item)
    {
        if (count == capacity) {
            T *larger = static_cast<T *>(::operator new((capacity *= 2) * sizeof(T)));
            std::uninitialized_copy_n(items, count, larger);
            release();
            items = larger;
        }
        new (items + count++) T(item);
    }
    const T *begin() const
    {
        return items;
    }
    const T *end() const
    {
        return items + count;
    }
};

struct Glyph {
    char letter;
    double advance;
};

struct Word {
    SmallVector<Glyph, 3> glyphs;
    double width() const
    {
        return std::accumulate(glyphs.begin(), glyphs.end(), 0.0,
                               [](double sum, const Glyph &g) { return sum + g.advance; });
    }
};

struct Style {
    double narrow, wide, space, stretch, measure;
};

struct Break {
    size_t word;
    double demerits, ratio;
    const Break *previous;
};

std::deque<Word> shape(const std::string &text, const Style &style)
{
    std::array<double, 128> advances;
    advances.fill(style.wide);
    for (char c : std::string("fijlrt"))
        advances[c] = style.narrow;
    std::deque<Word> words(1);
    for (unsigned char c : text)
        if (std::isspace(c))
            words.emplace_back();
        else
            words.back().glyphs.push_back(
                {char(c), advances[std::tolower(c)] * (std::isupper(c) ? 1.3 : 1)});
    return words;
}

double badness(const Style &style, const std::string &text)
{
    auto words = shape(text, style);
    std::vector<double> sums(1);
    for (const Word &word : words)
        sums.push_back(sums.back() + word.width() + style.space);

    std::deque<Break> breaks;
    std::vector<const Break *> active;
    active.push_back(&breaks.emplace_back());
    for (size_t end = 1; end <= words.size(); end++) {
        Break best{end, 1e30, 0, nullptr};
        for (const Break *from : active) {
            double slack = style.measure - (sums[end] - sums[from->word] - style.space);
            double ratio = slack / (style.stretch * (end - from->word));
            double demerits = from->demerits + std::pow(1 + std::abs(ratio * ratio * ratio), 2);
            if (demerits < best.demerits)
                best = {end, demerits, ratio, from};
        }
        active.push_back(&breaks.emplace_back(best));
    }
    double uneven = 0;
    for (const Break *b = active.back(); b->previous; b = b->previous)
        uneven += std::pow(b->ratio - b->previous->ratio, 2);
    return std::log(active.back()->demerits) + uneven;
}

const std::string paragraph =
    "The mill stood at a bend of the river where Anna first learnt to set type by hand";

double primal(double *x)
{
    return badness({x[0], x[1], x[2], x[3], x[4]}, paragraph);
}

} // namespace

int main()
{
    double x[] = {0.31, 0.53, 0.29, 0.22, 9.1}, dx[5];
    Style style{x[0], x[1], x[2], x[3], x[4]}, d_style{};
    __enzyme_autodiff((void *)badness, enzyme_dup, &style, &d_style, enzyme_const, &paragraph);
    memcpy(dx, &d_style, sizeof dx);
    check_gradient_within(primal, x, dx, 5, 1e-6, 1e-6);
}
