// The revenue of a tax system over a sample of households, from its rates and thresholds. Forms are
// documents of dynamic values, each a tagged union with copy, move and swap written by hand.
#include "check.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

void __enzyme_autodiff(void *, ...);

namespace
{

class Value
{
  public:
    using Array = std::vector<Value>;
    using Object = std::map<std::string, Value>;

    Value() = default;
    Value(double number) : type(Type::number)
    {
        data.number = number;
    }
    Value(int whole) : type(Type::whole)
    {
        data.whole = whole;
    }
    Value(const char *text) : type(Type::text)
    {
        data.text = new std::string(text);
    }
    Value(Array array) : type(Type::array)
    {
        data.array = new Array(std::move(array));
    }
    Value(const Value &other) : type(other.type), data(other.data)
    {
        if (type == Type::text)
            data.text = new std::string(*other.data.text);
        else if (type == Type::array)
            data.array = new Array(*other.data.array);
        else if (type == Type::object)
            data.object = new Object(*other.data.object);
    }
    Value(Value &&other) noexcept : type(std::exchange(other.type, Type::null)), data(other.data)
    {
    }
    Value &operator=(Value other) noexcept
    {
        std::swap(type, other.type);
        std::swap(data, other.data);
        return *this;
    }
    ~Value()
    {
        if (type == Type::text)
            delete data.text;
        else if (type == Type::array)
            delete data.array;
        else if (type == Type::object)
            delete data.object;
    }

    Value &operator[](const std::string &key)
    {
        if (type == Type::null) {
            type = Type::object;
            data.object = new Object;
        }
        return (*data.object)[key];
    }
    const Array &items() const
    {
        return *data.array;
    }
    bool is(const char *text) const
    {
        return type == Type::text && *data.text == text;
    }
    double amount() const
    {
        switch (type) {
        case Type::null:
            return 0;
        case Type::whole:
            return data.whole;
        case Type::number:
            return data.number;
        default:
            throw std::domain_error("not an amount");
        }
    }

  private:
    enum class Type : unsigned char { null, whole, number, text, array, object } type = Type::null;
    union {
        long whole;
        double number;
        std::string *text;
        Array *array;
        Object *object;
    } data = {};
};

Value household(const char *status, int children, Value::Array incomes)
{
    Value form;
    form["status"] = status;
    form["children"] = children;
    form["incomes"] = std::move(incomes);
    return form;
}

double assess(Value form, Value &law)
{
    for (const Value &income : form["incomes"].items()) {
        try {
            form["gross"] = form["gross"].amount() + income.amount();
        } catch (const std::domain_error &) {
            form["penalty"] = 0.02 * form["gross"].amount();
        }
    }
    int adults = form["status"].is("married") ? 2 : 1;
    double taxable = form["gross"].amount() / adults, tax = 0;
    for (const Value &band : law["bands"].items())
        tax += band.items()[1].amount() * std::max(0.0, taxable - band.items()[0].amount());
    double credit = form["children"].amount() * law["credit"].amount() * std::exp(-taxable / 80);
    return adults * tax - credit + form["penalty"].amount();
}

double revenue(double *x)
{
    Value law;
    law["bands"] = Value::Array{Value::Array{12, x[0]}, Value::Array{x[1], x[2]}};
    law["credit"] = x[3];
    double growth = x[4], total = 0;
    for (const Value &form : {household("single", 0, {31 * growth, 2}),
                              household("married", 2, {88 * growth, "see note", 41.5}),
                              household("single", 1, {9.5 * growth})})
        total += assess(form, law);
    return total;
}

} // namespace

int main()
{
    double x[] = {0.2, 50, 0.22, 1.8, 1.04}, dx[5] = {};
    __enzyme_autodiff((void *)revenue, enzyme_dup, x, dx);
    check_gradient(revenue, x, dx, 5);
}
