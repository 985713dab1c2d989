! Derived types with allocatable components: default values, deep copies and release.
module cases
  use iso_c_binding
  implicit none
  integer, parameter :: case_count = 6
  real(c_double), parameter :: tolerance = 1d-7
  type :: layer
    integer :: width = 3
    real(c_double) :: bias = 0.5d0
    real(c_double), allocatable :: weights(:)
  end type
  type :: network
    type(layer) :: first, pair(2)
    type(layer), allocatable :: rest(:)
    real(c_double), allocatable :: gain
  end type
  type :: point
    real(c_double) :: x, y
    integer :: tag
  end type
contains
  include 'weigh.inc'

  real(c_double) function output(l)
    type(layer), intent(in) :: l
    output = weigh(l%weights + l%bias) * l%width
  end function

  type(layer) function scaled(l, by)
    type(layer), intent(in) :: l
    real(c_double), intent(in) :: by
    scaled%weights = l%weights * by
  end function

  subroutine fill(l, values)
    type(layer), intent(out) :: l
    real(c_double), intent(in) :: values(:)
    l%weights = values
    l%bias = l%bias + values(1)
  end subroutine

  subroutine model(which, n, x, y) bind(C)
    integer(c_int), value :: which, n
    real(c_double), intent(in) :: x(n)
    real(c_double), intent(out) :: y
    type(layer) :: a, b
    type(layer), allocatable :: stack(:)
    type(network) :: net, copy
    type(point), allocatable :: points(:)
    integer :: i
    a%weights = x
    select case (which)
    case (1)
      b = a
      a%weights = 0
      b = b
      y = output(b)
    case (2)
      b = layer(2, x(1), x(3:7)**2)
      a = scaled(b, x(2))
      y = output(a) + output(b)
    case (3)
      allocate(stack(3))
      stack = a
      stack(2)%weights = x(1:4)
      stack = [stack, scaled(a, x(3))]
      stack(1:2) = stack(2:3)
      y = weigh([(output(stack(i)), i = 1, size(stack))])
    case (4)
      net%first = a
      net%pair(2) = scaled(a, x(1))
      allocate(net%rest(2), source=scaled(a, x(2)))
      net%gain = x(4)
      copy = net
      deallocate(net%rest)
      y = copy%gain * (output(copy%first) + output(copy%pair(2)) + output(copy%rest(2)))
    case (5)
      points = [(point(x(i), x(i + 1), i), i = 1, n - 1)]
      points = points(n - 1:1:-2)
      y = weigh(points%x * points%tag) + sum(points%y)
    case (6)
      call fill(b, x)
      call fill(b, b%bias * x(2:5))
      y = output(b)
    end select
  end subroutine
end module

include 'check_cases.inc'
