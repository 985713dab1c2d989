// The C++ half of adcc.h; it needs C++17.
//
// The primal of every request is an adapter that takes only pointers, so the ABI never splits an
// argument. A pack cannot alternate markers and values, so each argument has two parameters, one
// among the constants and one among the active ones, and the one that does not apply is null.
#ifndef ADCC_TEMPLATES_HPP
#define ADCC_TEMPLATES_HPP

#include <memory>
#include <new>
#include <type_traits>
#include <utility>

// Even unoptimised code must show adcc which function a request names, and messages should point
// at the program's own lines.
#define ADCC_INLINE_ __attribute__((always_inline, nodebug)) inline

namespace adcc
{

// What adcc::active gives. `Value` is the pointer or reference that the function receives.
template <class Value, bool takes_adjoints> struct Active {
    const void *value, *derivative;
};

// An object that carries derivatives, and one of the same type and shape that holds them.
template <class T, class D, std::enable_if_t<!std::is_pointer_v<std::decay_t<T>>, int> = 0>
ADCC_INLINE_ auto active(T &&value, D &&derivative)
{
    static_assert(std::is_same_v<std::decay_t<T>, std::decay_t<D>>,
                  "a derivative must have the type of its value");
    return Active<T &, std::is_same_v<D, std::decay_t<D> &>>{std::addressof(value),
                                                             std::addressof(derivative)};
}

// The same for memory that is passed by pointer.
template <class T, class D> ADCC_INLINE_ auto active(T *value, D *derivative)
{
    static_assert(std::is_same_v<const T, const D>, "a derivative must have the type of its value");
    return Active<T *, !std::is_const_v<D>>{value, derivative};
}

namespace detail
{

template <class Result> Result __enzyme_autodiff(const void *, ...);
template <class Result> Result __enzyme_fwddiff(const void *, ...);

// How an argument of type `A` travels through the adapter.
template <class A, class = std::decay_t<A>> struct Route {
    using Object = std::remove_reference_t<A>;
    static constexpr bool takes_adjoints = true;

    ADCC_INLINE_ static const void *constant(Object &a)
    {
        return (const void *)std::addressof(a);
    }
    ADCC_INLINE_ static const void *value(Object &)
    {
        return nullptr;
    }
    ADCC_INLINE_ static const void *derivative(Object &)
    {
        return nullptr;
    }
    ADCC_INLINE_ static A &&receive(void *constant, void *)
    {
        return static_cast<A &&>(*(Object *)constant);
    }
};

template <class A, class Value, bool adjoints> struct Route<A, Active<Value, adjoints>> {
    using Object = const Active<Value, adjoints>;
    static constexpr bool takes_adjoints = adjoints;

    ADCC_INLINE_ static const void *constant(Object &)
    {
        return nullptr;
    }
    ADCC_INLINE_ static const void *value(Object &a)
    {
        return a.value;
    }
    ADCC_INLINE_ static const void *derivative(Object &a)
    {
        return a.derivative;
    }
    ADCC_INLINE_ static Value receive(void *, void *value)
    {
        if constexpr (std::is_pointer_v<Value>)
            return static_cast<Value>(value);
        else
            return *static_cast<std::remove_reference_t<Value> *>(value);
    }
};

template <class> using Pointer = void *;

template <class F, class... A> struct Adapter {
    using Callee = std::remove_pointer_t<F>;
    using Result = std::decay_t<
        std::invoke_result_t<Callee &, decltype(Route<A>::receive(nullptr, nullptr))...>>;

    ADCC_INLINE_ static Result call(void *f, Pointer<A>... constants, Pointer<A>... values)
    {
        return (*(Callee *)f)(Route<A>::receive(constants, values)...);
    }

    ADCC_INLINE_ static void construct(void *f, Pointer<A>... constants, void *result,
                                       Pointer<A>... values)
    {
        if constexpr (std::is_void_v<Result>)
            call(f, constants..., values...);
        else
            ::new (result) Result(call(f, constants..., values...));
    }
};

// A function goes as itself, any other callable by its address.
template <class F> using Held = std::conditional_t<std::is_pointer_v<F>, F, F &>;

template <class F> ADCC_INLINE_ const void *callee(Held<F> f)
{
    if constexpr (std::is_pointer_v<F>)
        return (const void *)f;
    else
        return std::addressof(f);
}

template <bool seeded, class F, class... A> ADCC_INLINE_ auto reverse(Held<F> f, A &&...a)
{
    using Result = typename Adapter<F, A...>::Result;
    static_assert(std::is_void_v<Result> || std::is_arithmetic_v<Result>,
                  "a gradient is of a number; pass other results through an active argument, and "
                  "seed its derivative");
    static_assert(sizeof...(A) > 0, "a gradient needs an argument");
    static_assert((Route<A>::takes_adjoints && ...), "adjoints need a variable to be added into");
    constexpr int *result_marker = seeded ? &adcc_typed_ : &adcc_const_return_;
    return __enzyme_autodiff<Result>((const void *)Adapter<F, A...>::call, adcc_primal_return_,
                                     result_marker, adcc_const_, callee<F>(f),
                                     Route<A>::constant(a)..., adcc_dup_, Route<A>::value(a)...,
                                     adcc_interleave_, Route<A>::derivative(a)...);
}

template <class F, class... A>
ADCC_INLINE_ void forward(void *value, void *tangent, Held<F> f, A &&...a)
{
    __enzyme_fwddiff<void>((const void *)Adapter<F, A...>::construct, adcc_const_, callee<F>(f),
                           Route<A>::constant(a)..., adcc_dup_, value, Route<A>::value(a)...,
                           adcc_interleave_, tangent, Route<A>::derivative(a)...);
}

// Zeroed room for an object that the derivative constructs.
template <class T> union Room {
    T object;
    Room()
    {
        __builtin_memset((void *)this, 0, sizeof(T));
    }
    ~Room()
    {
    }

    T take()
    {
        T taken(std::move(object));
        object.~T();
        return taken;
    }
};

template <class F, class... A> ADCC_INLINE_ auto forward_pair(Held<F> f, A &&...a)
{
    using Result = typename Adapter<F, A...>::Result;
    Room<Result> value, tangent;
    detail::forward<F>(&value, &tangent, f, std::forward<A>(a)...);
    return std::pair<Result, Result>(value.take(), tangent.take());
}

} // namespace detail

// Calls f, adds the adjoints of the active arguments into their derivatives, and returns f's value.
// A floating-point value is seeded with 1. Other arguments, and whatever f captures, are constant.
template <class F, class... A> ADCC_INLINE_ auto gradient(F f, A &&...a)
{
    return detail::reverse<true, F>(f, std::forward<A>(a)...);
}

// Calls f, and returns a pair of its value and that value's tangent.
template <class F, class... A> ADCC_INLINE_ auto value_and_tangent(F f, A &&...a)
{
    return detail::forward_pair<F>(f, std::forward<A>(a)...);
}

// Calls f, and returns the tangent of its value if it has one.
template <class F, class... A> ADCC_INLINE_ auto tangent(F f, A &&...a)
{
    if constexpr (std::is_void_v<typename detail::Adapter<F, A...>::Result>)
        detail::forward<F>(nullptr, nullptr, f, std::forward<A>(a)...);
    else
        return detail::forward_pair<F>(f, std::forward<A>(a)...).second;
}

} // namespace adcc

#endif
