! The mass of a white dwarf with a warm envelope. An integrator module keeps its tableau as
! parameters, takes the equations as an internal procedure, and stops at the surface.
module integrator
  use, intrinsic :: iso_fortran_env, only: wp => real64, error_unit
  use, intrinsic :: ieee_arithmetic, only: ieee_is_finite
  implicit none
  private
  public :: wp, path, shoot

  real(wp), parameter :: tableau(3, 3) = reshape([real(wp) :: 0, 0.5, -1, 0, 0, 2, 0, 0, 0], [3, 3])
  real(wp), parameter :: weights(3) = [1, 4, 1] / 6.0_wp

  type :: path
    integer :: length = 0
    real(wp), allocatable :: radii(:), states(:, :)
  contains
    procedure :: append
  end type

  abstract interface
    subroutine equations(r, y, slope)
      import :: wp
      real(wp), intent(in) :: r, y(:)
      real(wp), intent(out) :: slope(:)
    end subroutine
  end interface
contains
  subroutine append(self, r, y)
    class(path), intent(inout) :: self
    real(wp), intent(in) :: r, y(:)
    if (.not. allocated(self%radii)) allocate (self%radii(2), self%states(size(y), 2), source=0.0_wp)
    if (self%length == size(self%radii)) then
      self%radii = [self%radii, self%radii]
      self%states = reshape(self%states, [size(y), size(self%radii)], pad=[0.0_wp])
    end if
    self%length = self%length + 1
    self%radii(self%length) = r
    self%states(:, self%length) = y
  end subroutine

  type(path) function shoot(f, centre, step, surface) result(trace)
    procedure(equations) :: f
    real(wp), intent(in) :: centre(:), step, surface
    real(wp) :: r, y(size(centre)), slopes(size(centre), 3), share
    integer :: stage
    r = 1e-3_wp
    y = centre
    do while (y(1) > surface .and. trace%length < 500)
      call trace%append(r, y)
      slopes = 0
      do stage = 1, 3
        call f(r + step * sum(tableau(stage, :)), y + step * matmul(slopes, tableau(stage, :)), slopes(:, stage))
      end do
      y = y + step * matmul(slopes, weights)
      r = r + step
      if (.not. all(ieee_is_finite(y))) then
        write (error_unit, *) 'the solution blew up:', r, y
        error stop
      end if
    end do
    share = (surface - y(1)) / (trace%states(1, trace%length) - y(1))
    call trace%append(r - share * step, y + share * (trace%states(:, trace%length) - y))
  end function
end module

module application
  use iso_c_binding
  use integrator
  implicit none
  real(wp), parameter :: start(*) = [2.1_wp, 0.95_wp, 0.06_wp, 0.3_wp, 1.4_wp]
contains
  real(c_double) function objective(x) bind(c)
    real(c_double), intent(in) :: x(size(start))
    type(path) :: still, spinning
    real(wp) :: spin
    integer :: evaluations
    evaluations = 0
    spin = 0
    still = shoot(structure, [x(1), 0.0_wp, 0.0_wp], 0.11_wp, 0.3_wp)
    spin = x(3)
    spinning = shoot(structure, [x(1), 0.0_wp, 0.0_wp], 0.11_wp, 0.3_wp)
    associate (n => spinning%length)
      print '(i0, " evaluations; radius ", g0.4)', evaluations, spinning%radii(n)
      objective = spinning%states(2, n) / still%states(2, still%length) + spinning%states(3, n) / spinning%radii(n)**2
    end associate
  contains
    subroutine structure(r, y, slope)
      real(wp), intent(in) :: r, y(:)
      real(wp), intent(out) :: slope(:)
      real(wp) :: density
      evaluations = evaluations + 1
      density = x(2) * abs(y(1))**3
      slope(1) = -(y(2) / r**2 - spin * r) / (y(1) / hypot(1.0_wp, y(1)) + x(4) * density**(x(5) - 1))
      slope(2) = r**2 * density
      slope(3) = 2 * r**4 * density / 3
    end subroutine
  end function
end module

include 'both_modes_fortran.inc'
