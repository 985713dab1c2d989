! Each final procedure changes `trace`, so the value tells their number and their order.
module cases
  use iso_c_binding
  implicit none
  integer(c_int), parameter :: case_count = 4
  real(c_double), parameter :: tolerance = 1d-7
  real(c_double) :: trace

  type :: part
    real(c_double) :: mass = 0.5d0
  contains
    final :: drop_part, drop_parts
  end type

  type, extends(part) :: machine
    type(part) :: wheels(2)
    class(part), allocatable :: spare
  contains
    final :: drop_machine
  end type
contains
  subroutine drop_part(p)
    type(part), intent(inout) :: p
    trace = 0.7d0 * trace + sin(p%mass)
  end subroutine

  subroutine drop_parts(p)
    type(part), intent(inout) :: p(:)
    trace = 0.6d0 * trace + product(p%mass)
  end subroutine

  impure elemental subroutine drop_machine(m)
    type(machine), intent(inout) :: m
    trace = 0.9d0 * trace + m%mass * m%wheels(2)%mass
  end subroutine

  subroutine build(m, x)
    type(machine), intent(out) :: m
    real(c_double), intent(in) :: x(:)
    m%mass = x(1)
    m%wheels%mass = x(2:3)
    allocate(m%spare)
    m%spare%mass = x(4)
  end subroutine

  subroutine model(which, n, x, y) bind(C)
    integer(c_int), value :: which, n
    real(c_double), intent(in) :: x(n)
    real(c_double), intent(out) :: y
    trace = 1
    select case (which)
    case (1)
      block
        type(machine) :: m
        call build(m, x)
      end block
    case (2)
      block
        type(machine), allocatable :: fleet(:)
        allocate(fleet(2))
        call build(fleet(1), x)
        call build(fleet(2), x(5:))
        deallocate(fleet)
      end block
    case (3)
      block
        type(part) :: p, q
        p%mass = x(1)
        q%mass = x(2)
        p = q
        print *, p
      end block
    case (4)
      block
        class(part), allocatable :: p, q
        allocate(p, q)
        p%mass = x(1)
        q%mass = x(2)
        call move_alloc(p, q)
      end block
    end select
    y = trace
  end subroutine
end module

include 'check_cases.inc'
