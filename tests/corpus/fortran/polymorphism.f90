! Polymorphic allocatables: typed and sourced allocation, assignment and bound procedures.
module cases
  use iso_c_binding
  implicit none
  integer, parameter :: case_count = 3
  real(c_double), parameter :: tolerance = 1d-7
  type :: curve
    real(c_double) :: height = 2
  contains
    procedure :: at => flat
  end type
  type, extends(curve) :: series
    real(c_double), allocatable :: terms(:)
  contains
    procedure :: at => summed
  end type
contains
  include 'weigh.inc'

  real(c_double) function flat(self, t)
    class(curve), intent(in) :: self
    real(c_double), intent(in) :: t
    flat = self%height * t
  end function

  real(c_double) function summed(self, t)
    class(series), intent(in) :: self
    real(c_double), intent(in) :: t
    summed = self%height * weigh(self%terms * t)
  end function

  subroutine model(which, n, x, y) bind(C)
    integer(c_int), value :: which, n
    real(c_double), intent(in) :: x(n)
    real(c_double), intent(out) :: y
    class(curve), allocatable :: c, d
    select case (which)
    case (1)
      allocate(series :: c)
      select type (c)
      type is (series); c%terms = x(2:)
      end select
      y = c%at(x(1))
      deallocate(c)
      allocate(c)
      y = y * c%at(x(2))
    case (2)
      allocate(c, source=series(x(1), x(3:)))
      call move_alloc(c, d)
      y = d%at(x(2))
    case (3)
      c = curve(x(1))
      y = c%at(x(2))
      d = series(x(3), x(4:))
      c = d
      y = y + c%at(x(2))
    end select
  end subroutine
end module

include 'check_cases.inc'
