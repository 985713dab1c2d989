// A small text classifier in single precision: hashed vocabulary, attention pooling and a stack of
// layers behind an interface, over a tensor class with value semantics.
#include "check.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

namespace
{

constexpr int WIDTH = 3, WORDS = 6, CLASSES = 2;
constexpr int INPUTS = WIDTH * (WORDS + 1 + WIDTH + CLASSES);

class Tensor
{
  public:
    Tensor(int rows, int columns) : rows(rows), columns(columns), data(rows * columns)
    {
    }

    // Takes its elements from `source`, and moves that past them.
    Tensor(int rows, int columns, const double *&source)
        : rows(rows), columns(columns), data(source, source + rows * columns)
    {
        source += data.size();
    }

    float &at(int r, int c)
    {
        return data[r * columns + c];
    }

    Tensor transposed() const
    {
        Tensor result(columns, rows);
        for (int i = 0; i < rows * columns; i++)
            result.at(i % columns, i / columns) = data[i];
        return result;
    }

    friend Tensor operator*(const Tensor &a, const Tensor &b)
    {
        Tensor result(a.rows, b.columns), flipped = b.transposed();
        for (int r = 0; r < a.rows; r++)
            for (int c = 0; c < b.columns; c++) {
                auto row = a.data.begin() + r * a.columns;
                result.at(r, c) = std::inner_product(row, row + a.columns, &flipped.at(c, 0), 0.0f);
            }
        return result;
    }

    int rows, columns;
    std::vector<float> data;
};

Tensor softmax(Tensor t)
{
    float top = *std::max_element(t.data.begin(), t.data.end()), sum = 0;
    for (float &v : t.data)
        sum += v = std::exp(v - top);
    for (float &v : t.data)
        v /= sum;
    return t;
}

struct Layer {
    virtual ~Layer() = default;
    virtual Tensor forward(Tensor in) const = 0;
};

struct Dense : Layer {
    Tensor weights;

    explicit Dense(Tensor weights) : weights(std::move(weights))
    {
    }

    Tensor forward(Tensor in) const override
    {
        return in * weights;
    }
};

struct AttentionPool : Dense {
    using Dense::Dense;

    Tensor forward(Tensor in) const override
    {
        return softmax(Dense::forward(in)).transposed() * in;
    }
};

struct Gelu : Layer {
    Tensor forward(Tensor in) const override
    {
        std::transform(in.data.begin(), in.data.end(), in.data.begin(),
                       [](float v) { return 0.5f * v * (1 + std::erf(v * 0.70710678f)); });
        return in;
    }
};

Tensor embed(std::string_view text, Tensor &table, std::unordered_map<std::string, int> &vocabulary)
{
    Tensor result(0, WIDTH);
    while (!text.empty()) {
        size_t length = std::min(text.find(' '), text.size());
        int id =
            vocabulary.try_emplace(std::string(text.substr(0, length)), vocabulary.size() % WORDS)
                .first->second;
        result.data.insert(result.data.end(), &table.at(id, 0), &table.at(id, 0) + WIDTH);
        result.rows++;
        text.remove_prefix(std::min(length + 1, text.size()));
    }
    return result;
}

double cross_entropy(const double *parameters)
{
    static const std::pair<const char *, int> reviews[] = {
        {"a fine film", 1}, {"not a fine plot", 0}, {"dull film", 0}, {"not dull", 1}};
    Tensor table(WORDS, WIDTH, parameters);
    std::vector<std::unique_ptr<Layer>> layers;
    layers.push_back(std::make_unique<AttentionPool>(Tensor(WIDTH, 1, parameters)));
    layers.push_back(std::make_unique<Dense>(Tensor(WIDTH, WIDTH, parameters)));
    layers.push_back(std::make_unique<Gelu>());
    layers.push_back(std::make_unique<Dense>(Tensor(WIDTH, CLASSES, parameters)));
    std::unordered_map<std::string, int> vocabulary;
    double loss = 0;
    for (auto [text, label] : reviews) {
        Tensor t = embed(text, table, vocabulary);
        for (const auto &layer : layers)
            t = layer->forward(std::move(t));
        loss -= std::log(softmax(t).at(0, label));
    }
    return loss;
}

double primal(double *x)
{
    return cross_entropy(x);
}

} // namespace

int main()
{
    double x[INPUTS], dx[INPUTS] = {};
    check_fill(x, INPUTS, -1.5, 1.5, 14);
    __enzyme_autodiff((void *)cross_entropy, enzyme_dup, x, dx);
    check_gradient_within(primal, x, dx, INPUTS, 2e-2, 2e-4);
    return 0;
}
