! The intrinsics that move elements about.
module cases
  use iso_c_binding
  implicit none
  integer, parameter :: case_count = 12
  real(c_double), parameter :: tolerance = 1d-7
contains
  include 'weigh.inc'

  subroutine model(which, n, x, y) bind(C)
    integer(c_int), value :: which, n
    real(c_double), intent(in) :: x(n)
    real(c_double), intent(out) :: y
    real(c_double) :: a(3, n / 3)
    real(c_double), allocatable :: v(:), m(:, :), c(:, :, :)
    integer :: i
    a = reshape(x, shape(a))
    select case (which)
    case (1); m = transpose(a); v = [m]
    case (2); m = reshape(x(2:), [4, n / 3], pad=x(1:2), order=[2, 1]); v = [m]
    case (3); c = spread(a, 2, n / 4); v = [c, spread(x(1), 1, 3)]
    case (4); v = [pack(a, a > 1), pack(x(::2), .true.), pack(x(1:4), x(1:4) < 1, x(5:))]
    case (5); m = unpack(x(n:1:-1), a > 1, a**2); v = [m, unpack(x, x < 1, x(3))]
    case (6); v = [cshift(x, n / 4), cshift(x(::2), -7)]
    case (7); v = [cshift(a, 1, dim=2), cshift(a, [(i - 2, i = 1, n / 3)])]
    case (8); v = [eoshift(x, 2), eoshift(x, -n / 4, x(5))]
    case (9); v = [eoshift(a, -1, dim=2), eoshift(a, [1, 0, -2], x(1:3), 2), eoshift(a, 1, x(7))]
    case (10); v = [(x(1:i) * i, x(i), i = 1, n, 3)]
    case (11); v = [transfer(a, x), transfer(x(2:3), 1d0), transfer(x, x, 3)]
    case (12)
      v = x
      v(2:) = v(:n - 1)
      v(n:1:-1) = v * x
      where (v > 1) v = v(n:1:-1)**2
      forall (i = 1:n) v(i) = v(n + 1 - i) + x(i)
      v([3, 1, 2]) = v(1:3)
    end select
    y = weigh(v)
  end subroutine
end module

include 'check_cases.inc'
