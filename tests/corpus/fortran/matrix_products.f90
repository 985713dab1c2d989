! matmul in each shape, with transposed, strided, complex and mixed operands.
module cases
  use iso_c_binding
  implicit none
  integer, parameter :: case_count = 7
  real(c_double), parameter :: tolerance = 1d-7
contains
  include 'weigh.inc'

  subroutine model(which, n, x, y) bind(C)
    integer(c_int), value :: which, n
    real(c_double), intent(in) :: x(n)
    real(c_double), intent(out) :: y
    real(c_double) :: a(3, n / 3), b(n / 3, 3)
    complex(c_double) :: z(2, n / 4)
    integer :: k(n / 3, 2)
    a = reshape(x, shape(a))
    b = reshape(x**2, shape(b))
    z = reshape(cmplx(x(1:n:2), x(2:n:2), c_double), shape(z))
    k = 2
    k(2, :) = -1
    select case (which)
    case (1); y = weigh([matmul(a, b)])
    case (2); y = weigh(matmul(a, x(1:n / 3))) + weigh(matmul(x(1:3), a))
    case (3); y = weigh([matmul(transpose(a), a)]) + weigh(matmul(transpose(a), x(4:6)))
    case (4); y = weigh([matmul(a(::2, n / 3:1:-1), b(:, 2:))])
    case (5); y = weigh([abs(matmul(z, transpose(conjg(z)))), aimag(matmul(transpose(z), z))])
    case (6); y = weigh([abs(matmul(z, a)), aimag(matmul(b, transpose(z)))])
    case (7); y = weigh([matmul(a, k)])
    end select
  end subroutine
end module

include 'check_cases.inc'
