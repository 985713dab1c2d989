// Jacobians and Hessians for the C++ half of adcc.h. The primal of each is an adapter that takes
// the callable and the constant arguments by address.
#ifndef ADCC_MATRICES_HPP
#define ADCC_MATRICES_HPP

#include "templates.hpp"

#include <cstddef>

namespace adcc
{
namespace detail
{

void __enzyme_adcc_jacobian(const void *, ...);
void __enzyme_adcc_hessian(const void *, ...);
void __enzyme_adcc_hvp(const void *, ...);

template <class F, class T, class... A> struct OverArrays {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "the arrays of a Jacobian or Hessian are of float or double");
    using Callee = std::remove_pointer_t<F>;

    ADCC_INLINE_ static void map(void *f, const T *x, T *y, Pointer<A>... constants)
    {
        (*(Callee *)f)(x, y, *(std::remove_reference_t<A> *)constants...);
    }

    ADCC_INLINE_ static T reduce(void *f, const T *x, Pointer<A>... constants)
    {
        return (*(Callee *)f)(x, *(std::remove_reference_t<A> *)constants...);
    }
};

} // namespace detail

// Runs f(x, y, constants...), and writes the m by n matrix of the derivatives of y, row by row.
template <class F, class T, class... A>
ADCC_INLINE_ void jacobian(T *matrix, F f, const T *x, std::size_t n, T *y, std::size_t m,
                           A &&...constants)
{
    detail::__enzyme_adcc_jacobian((const void *)detail::OverArrays<F, T, A...>::map, sizeof(T),
                                   matrix, detail::callee<F>(f), adcc_input_, x, n, adcc_output_, y,
                                   m, (const void *)std::addressof(constants)...);
}

// Writes the n by n matrix of the second derivatives of f(x, constants...).
template <class F, class T, class... A>
ADCC_INLINE_ void hessian(T *matrix, F f, const T *x, std::size_t n, A &&...constants)
{
    detail::__enzyme_adcc_hessian((const void *)detail::OverArrays<F, T, A...>::reduce, sizeof(T),
                                  matrix, detail::callee<F>(f), adcc_input_, x, n,
                                  (const void *)std::addressof(constants)...);
}

// Writes the product of that matrix with v, without forming it.
template <class F, class T, class... A>
ADCC_INLINE_ void hvp(T *product, const T *v, F f, const T *x, std::size_t n, A &&...constants)
{
    detail::__enzyme_adcc_hvp((const void *)detail::OverArrays<F, T, A...>::reduce, sizeof(T),
                              product, v, detail::callee<F>(f), adcc_input_, x, n,
                              (const void *)std::addressof(constants)...);
}

} // namespace adcc

#endif
