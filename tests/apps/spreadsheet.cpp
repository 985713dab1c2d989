// A spreadsheet: formulas are parsed from streams into trees of variants and evaluated on demand,
// with a cache, and an exception for a cell that has no value.
#include "check.h"

#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

namespace
{

constexpr int INPUTS = 4;

struct Formula;

struct Call {
    std::string function;
    std::vector<std::unique_ptr<Formula>> arguments;
};

struct Formula {
    std::variant<double, std::string, Call> node;
};

struct CellError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

std::unique_ptr<Formula> parse(std::istream &in)
{
    std::string token;
    if (!(in >> token) || token == ")")
        return nullptr;
    auto formula = std::make_unique<Formula>();
    if (token.back() == '(') {
        Call call{token.substr(0, token.size() - 1), {}};
        while (auto argument = parse(in))
            call.arguments.push_back(std::move(argument));
        formula->node = std::move(call);
    } else if (std::isdigit(static_cast<unsigned char>(token[0]))) {
        formula->node = std::stod(token);
    } else {
        formula->node = token;
    }
    return formula;
}

class Sheet
{
  public:
    using Function = std::function<double(const std::vector<double> &)>;

    void define(const std::string &name, Function function)
    {
        functions_[name] = std::move(function);
    }

    void set(const std::string &cell, double value)
    {
        values_[cell] = value;
    }

    void set(const std::string &cell, const std::string &text)
    {
        std::istringstream in(text);
        formulas_[cell] = parse(in);
    }

    double operator()(double literal)
    {
        return literal;
    }

    double operator()(const std::string &cell)
    {
        if (auto known = values_.find(cell); known != values_.end())
            return known->second;
        auto formula = formulas_.find(cell);
        if (formula == formulas_.end())
            throw CellError("#REF " + cell);
        return values_[cell] = std::visit(*this, formula->second->node);
    }

    double operator()(const Call &call)
    {
        if (call.function == "iferror") {
            try {
                return std::visit(*this, call.arguments[0]->node);
            } catch (const CellError &) {
                return std::visit(*this, call.arguments[1]->node);
            }
        }
        std::vector<double> values;
        for (const auto &argument : call.arguments)
            values.push_back(std::visit(*this, argument->node));
        return functions_.at(call.function)(values);
    }

  private:
    std::map<std::string, std::unique_ptr<Formula>> formulas_;
    std::map<std::string, double> values_;
    std::map<std::string, Function> functions_;
};

double valuation(const double *assumptions)
{
    Sheet sheet;
    sheet.define("times", [](const auto &v) { return v[0] * v[1]; });
    sheet.define("minus", [](const auto &v) { return v[0] - v[1]; });
    sheet.define("npv", [rate = assumptions[3]](const auto &flows) {
        double sum = 0;
        for (size_t year = 0; year < flows.size(); year++)
            sum += flows[year] / std::pow(1 + rate, year + 1);
        return sum;
    });
    for (int i = 0; i < 3; i++)
        sheet.set("A" + std::to_string(i + 1), assumptions[i]);
    sheet.set("B1", "minus( A1 A3 )");
    sheet.set("B2", "minus( times( A1 A2 ) times( A3 1.03 ) )");
    sheet.set("B3", "iferror( times( B2 Z9 ) times( B2 A2 ) )");
    sheet.set("C1", "npv( B1 B2 B3 times( B3 4.5 ) )");
    return sheet(std::string("C1"));
}

double primal(double *x)
{
    return valuation(x);
}

} // namespace

int main()
{
    double x[INPUTS] = {12, 1.15, 7.5, 0.08}, dx[INPUTS] = {};
    __enzyme_autodiff((void *)valuation, enzyme_dup, x, dx);
    check_gradient(primal, x, dx, INPUTS);
    return 0;
}
