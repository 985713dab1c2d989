! Scalar and complex intrinsics that flang leaves to its runtime or to libm.
module cases
  use iso_c_binding
  implicit none
  integer, parameter :: case_count = 9
  real(c_double), parameter :: tolerance = 1d-7
contains
  include 'weigh.inc'

  subroutine model(which, n, x, y) bind(C)
    integer(c_int), value :: which, n
    real(c_double), intent(in) :: x(n)
    real(c_double), intent(out) :: y
    complex(c_double) :: z(n / 2)
    real(c_double) :: noise(2, 3)
    integer :: seeds
    character(40) :: text
    z = cmplx(x(1:n:2), x(2:n:2), c_double)
    select case (which)
    case (1); y = mod(7 * x(1), x(2)) * modulo(-7 * x(3), x(4)) + modulo(5 * x(5), -x(6))
    case (2); y = x(1)**n + x(2)**(-int(n, 8)) + x(3)**x(4) + abs(z(1)**(n / 4) + z(2)**(-int(n / 4, 8)))
    case (3); y = fraction(5 * x(1)) * scale(x(2), n / 4) + set_exponent(x(3), 3) * exponent(9 * x(4))
    case (4); y = nearest(x(1), 1d0) * x(2) + rrspacing(x(3)) * spacing(x(4))
    case (5); y = erfc_scaled(x(1)) + erfc_scaled(-x(2)) + erfc_scaled(40 * x(3)) + gamma(x(4))
    case (6); y = abs(sum(z) + product(z) + dot_product(z, z(n / 2:1:-1)))
    case (7); y = weigh(abs(sum(reshape(z, [2, 3]), dim=1) / product(reshape(z, [2, 3]), dim=1)))
    case (8)
      call random_seed(size=seeds)
      call random_seed(put=spread(7, 1, seeds))
      noise = reshape(x(1:6), shape(noise))
      call random_number(noise(:, ::2))
      y = weigh([noise] * x(7:))
    case (9)
      write (text, '(f8.3, 2f6.2)') x(1), x(2:3)
      y = x(1) * len_trim(adjustl(text)) + aimag(exp(z(1)) * sqrt(z(2)) / log(z(3)) + z(4)**z(5))
    end select
  end subroutine
end module

include 'check_cases.inc'
