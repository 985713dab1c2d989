! Allocation with a source or mould, pointers, and the copies made to pass sections.
module cases
  use iso_c_binding
  implicit none
  integer, parameter :: case_count = 8
  real(c_double), parameter :: tolerance = 1d-7
  type :: link
    real(c_double) :: value = 1
    type(link), pointer :: next => null()
  end type
contains
  include 'weigh.inc'

  subroutine square(n, values)
    integer, intent(in) :: n
    real(c_double), intent(inout) :: values(n)
    values = values**2
  end subroutine

  subroutine twice(values)
    real(c_double), contiguous, intent(inout) :: values(:)
    values = 2 * values
  end subroutine

  subroutine model(which, n, x, y) bind(C)
    integer(c_int), value :: which, n
    real(c_double), intent(in) :: x(n)
    real(c_double), intent(out) :: y
    real(c_double), allocatable, target :: v(:), m(:, :)
    real(c_double), pointer :: p(:), q(:, :), s
    type(link), pointer :: head, node
    integer :: i, status
    v = x
    select case (which)
    case (1)
      allocate(m(0:2, n / 3), source=x(2), stat=status)
      m(1, :) = x(1:n / 3)
      y = weigh([m]) + status
      allocate(m(2, 2), stat=status)
      y = y + status
      deallocate(m, stat=status)
    case (2)
      allocate(m, source=reshape(x, [3, n / 3]))
      allocate(q, mold=m)
      q = m**2
      y = weigh([q])
      deallocate(q)
    case (3)
      allocate(p(n), s)
      p = x(n:1:-1)
      s = p(2)
      y = weigh(p) * s
      deallocate(p, s)
    case (4)
      q(1:3, 0:n / 3 - 1) => v
      p(-1:) => q(2, :)
      p(0) = p(1) * p(-1)
      y = weigh(v) + merge(1, 0, associated(p, v))
    case (5)
      call square(n / 2, v(::2))
      y = weigh(v)
    case (6)
      nullify(head)
      do i = 1, n
        allocate(node)
        node%value = node%value + x(i)
        node%next => head
        head => node
      end do
      y = 0
      do while (associated(head))
        y = sin(y) + head%value
        node => head%next
        deallocate(head)
        head => node
      end do
    case (7)
      v = v(2:5)
      v = [v, v**2]
      y = weigh(v) * lbound(v, 1)
    case (8)
      allocate(p, source=x(2:))
      p = p(size(p):1:-1)
      call twice(p(::3))
      y = weigh(p)
      deallocate(p)
    end select
  end subroutine
end module

include 'check_cases.inc'
