! The main program of an application whose module `application` has the point `start` and a bind(C)
! function `objective(x)`. The gradient is held against central differences, and a tangent against it.
program main
  use iso_c_binding
  use application, only: objective, start
  implicit none
  interface
    subroutine autodiff(f, x, dx) bind(c, name='__enzyme_autodiff')
      import
      type(c_funptr), value :: f
      real(c_double) :: x(*), dx(*)
    end subroutine
    real(c_double) function fwddiff(f, x, dx) bind(c, name='__enzyme_fwddiff')
      import
      type(c_funptr), value :: f
      real(c_double) :: x(*), dx(*)
    end function
  end interface
  real(c_double), parameter :: step = 1d-6
  real(c_double), dimension(size(start)) :: x, dx, move
  integer :: i
  x = start
  dx = 0
  call autodiff(c_funloc(objective), x, dx)
  if (all(dx == 0)) error stop 'no gradient'
  do i = 1, size(x)
    move = 0
    move(i) = step
    call expect(dx(i), (objective(x + move) - objective(x - move)) / (2 * step))
  end do
  move = [(sin(1.7d0 * i), i = 1, size(x))]
  call expect(fwddiff(c_funloc(objective), x, move), dot_product(dx, move))
contains
  subroutine expect(got, want)
    real(c_double), intent(in) :: got, want
    if (abs(got - want) <= 1d-6 * (1 + abs(want))) return
    print *, 'got', got, 'want', want
    error stop 1
  end subroutine
end program
