! Reductions of whole arrays, of sections, under masks and along a dimension.
module cases
  use iso_c_binding
  implicit none
  integer, parameter :: case_count = 14
  real(c_double), parameter :: tolerance = 1d-7
contains
  include 'weigh.inc'

  subroutine model(which, n, x, y) bind(C)
    integer(c_int), value :: which, n
    real(c_double), intent(in) :: x(n)
    real(c_double), intent(out) :: y
    real(c_double) :: a(3, n / 3), b(2, 3, n / 6)
    integer :: at(2), along
    a = reshape(x, shape(a))
    b = reshape(x, shape(b))
    along = 1 + mod(n, 11)
    select case (which)
    case (1); y = sum(a**2) + sum(a(2:, ::2)) * sum(x, mask=x > 1)
    case (2); y = product(a) + product(x(n:1:-3), mask=x(n:1:-3) < 1.3d0)
    case (3); y = maxval(a) * minval(a) + maxval(x, mask=x < 1) + minval(x, mask=n > 0)
    case (4); y = weigh(sum(a, dim=1)) + weigh(sum(a, dim=along, mask=a > 1))
    case (5); y = weigh(product(a, dim=along)) + sum(product(b, dim=2)**2)
    case (6); y = weigh(maxval(a, dim=1)) + weigh(minval(a, dim=along))
    case (7); y = norm2(x) + norm2(a(:, 2:)) + weigh(norm2(a, dim=along))
    case (8); y = dot_product(x(1:n:2), x(n:1:-2)) + dot_product(a(1, :), a(2, :))
    case (9)
      at = maxloc(a)
      y = a(at(1), at(2))**2
      at = minloc(a, mask=a > 1, back=.true.)
      y = y * a(at(1), at(2))
    case (10); y = x(maxloc(x, dim=1)) * x(minloc(x, dim=1)) + weigh(x(maxloc(a, dim=along)))
    case (11); y = count(x > 1) * x(1) + merge(x(2), x(3), any(x > 1.5d0) .and. all(a > 0))
    case (12); y = weigh(count(a > 1, dim=1) * a(1, :)) + weigh(merge(a(:, 1), a(:, 2), any(a > 1.5d0, dim=2)))
    case (13); y = x(findloc(x, maxval(x), dim=1))**2 + sum(x(findloc(a, a(2, 3))))
    case (14); y = x(1) + sum(x(n:1)) + product(x(n:1)) + norm2(x(n:1)) + norm2(0 * x)
    end select
  end subroutine
end module

include 'check_cases.inc'
