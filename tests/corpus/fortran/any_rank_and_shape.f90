! FORALL over values of changing shape, arguments of assumed rank, and named records.
module cases
  use iso_c_binding
  implicit none
  integer, parameter :: case_count = 4
  real(c_double), parameter :: tolerance = 1d-7
  type :: record
    character(:), allocatable :: name
    character(8) :: tag = 'none'
    real(c_double), pointer :: view(:) => null()
  end type
contains
  include 'weigh.inc'

  real(c_double) function by_rank(values)
    real(c_double), intent(in) :: values(..)
    select rank (values)
    rank (1); by_rank = weigh(values)
    rank (2); by_rank = weigh(values(ubound(values, 1), :))
    end select
  end function

  real(c_double) function passed_on(values)
    real(c_double), intent(in) :: values(..)
    passed_on = by_rank(values) * sum(ubound(values))
  end function

  subroutine model(which, n, x, y) bind(C)
    integer(c_int), value :: which, n
    real(c_double), intent(in) :: x(n)
    real(c_double), intent(out) :: y
    real(c_double), target :: a(3, n / 3)
    type(record) :: records(3), copy
    class(*), allocatable :: anything
    integer :: i
    a = reshape(x, shape(a))
    select case (which)
    case (1)
      forall (i=1:3) a(1:i, i) = a(1:i, 4 - i)**2
      y = weigh([a])
    case (2)
      y = passed_on(a(::2, :)) + passed_on(x)
    case (3)
      do i = 1, 3
        records(i)%view => a(i, :)
        records(i)%name = trim(records(i)%tag)//repeat('!', i)
      end do
      forall (i=1:3) records(i)%view => records(4 - i)%view
      copy = records(1)
      y = weigh(copy%view) * len(copy%name)
    case (4)
      anything = x(1) * x(2)
      select type (anything)
      type is (real(c_double)); y = sin(anything)
      end select
    end select
  end subroutine
end module

include 'check_cases.inc'
