! The array intrinsics on default reals.
module cases
  use iso_c_binding
  implicit none
  integer, parameter :: case_count = 3
  real(c_double), parameter :: tolerance = 2d-2
contains
  include 'weigh.inc'

  subroutine model(which, n, x, y) bind(C)
    integer(c_int), value :: which, n
    real(c_double), intent(in) :: x(n)
    real(c_double), intent(out) :: y
    real :: a(3, n / 3)
    complex :: z(2, n / 4)
    a = reshape(real(x), shape(a))
    z = reshape(cmplx(x(1:n:2), x(2:n:2)), shape(z))
    select case (which)
    case (1); y = sum(a) + product(a) + maxval(a) * minval(a) + norm2(a) + dot_product(a(1, :), a(2, :))
    case (2); y = weigh(dble([matmul(a, transpose(a)), sum(a, dim=2), modulo(a(1, 1), 0.3)])) / 10
    case (3); y = abs(sum(z) + product(z) + dot_product(z(1, :), z(2, :)) + sum(matmul(z, a))) / 20
    end select
  end subroutine
end module

include 'check_cases.inc'
