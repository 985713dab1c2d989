! The main program of a test whose module `cases` has `case_count` and a bind(C) subroutine
! `model(which, n, x, y)`. Each case's value is held against the runtime library's own, and its
! gradient against central differences.
program main
  use iso_c_binding
  use cases
  implicit none
  interface
    subroutine autodiff(f, which, n, x, dx, y, dy) bind(C, name="__enzyme_autodiff")
      import
      type(c_funptr), value :: f
      integer(c_int), value :: which, n
      real(c_double) :: x(*), dx(*), y, dy
    end subroutine
  end interface
  integer(c_int), parameter :: n = 12
  real(c_double), parameter :: step = 1d-3
  real(c_double) :: x(n), dx(n), y, dy, slope
  integer(c_int) :: which, i

  x = [(1 + 0.6d0 * sin(1.7d0 * i), i = 1, n)]
  do which = 1, case_count
    dx = 0
    dy = 1
    call autodiff(c_funloc(model), which, n, x, dx, y, dy)
    call expect('value', 0, y, shifted(1, 0d0), 1d-14)
    if (all(dx == 0)) call expect('no gradient', 0, 0d0, 1d0, 0d0)
    do i = 1, n
      slope = (8 * (shifted(i, step) - shifted(i, -step)) &
               - (shifted(i, 2 * step) - shifted(i, -2 * step))) / (12 * step)
      call expect('gradient', i, dx(i), slope, tolerance)
    end do
  end do
contains
  real(c_double) function shifted(at, by)
    integer(c_int), intent(in) :: at
    real(c_double), intent(in) :: by
    real(c_double) :: moved(n)
    moved = x
    moved(at) = moved(at) + by
    call model(which, n, moved, shifted)
  end function

  subroutine expect(what, at, got, want, within)
    character(*), intent(in) :: what
    integer(c_int), intent(in) :: at
    real(c_double), intent(in) :: got, want, within
    if (abs(got - want) <= within * (1 + abs(want))) return
    print *, 'case', which, what, at, 'got', got, 'want', want
    error stop 1
  end subroutine
end program
