! dgemm and dgesv through implicit interfaces: the gradient of sum(inverse(a) * (a a')) is that of
! sum(a), which is all ones.
! LINK: -lopenblas
! LEVELS: O0 O2
module subject
  use iso_c_binding
  implicit none
  integer(c_int), bind(C) :: enzyme_dup
contains
  function total(a) result(s)
    real(8), intent(in) :: a(3, 3)
    real(8) :: s
    real(8), allocatable :: factors(:, :), b(:, :)
    integer :: pivots(3), info
    allocate (b(3, 3))
    factors = a
    call dgemm('N', 'T', 3, 3, 3, 1d0, a, 3, a, 3, 0d0, b, 3)
    call dgesv(3, 3, factors, 3, pivots, b, 3, info)
    s = sum(b)
  end function
end module

program main
  use subject
  implicit none
  real(8) :: a(3, 3), da(3, 3)
  a = reshape([1d0, 4d0, 2d0, 5d0, 1d0, 1d0, 2d0, 0d0, 3d0], [3, 3])
  da = 0
  call f__enzyme_autodiff(total, enzyme_dup, a, da)
  if (any(.not. abs(da - 1) < 1d-12)) error stop 1
end program
