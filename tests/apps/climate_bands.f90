! An energy-balance climate model on latitude bands: the misfit of its temperatures, from its
! physical constants. Allocatable components, array expressions and an implicit diffusion solve.
module climate
  use iso_c_binding
  implicit none
  integer, parameter :: wp = c_double, inputs = 5, bands = 9

  type :: planet
    integer :: steps_taken = 0
    real(wp) :: diffusivity, emission(2), ice_albedo
    real(wp), allocatable :: sine(:), sunlight(:), temperature(:)
  contains
    procedure :: advance
  end type
contains
  function new_planet(p, n) result(world)
    real(wp), intent(in) :: p(:)
    integer, intent(in) :: n
    type(planet) :: world
    integer :: i
    world%diffusivity = p(1)
    world%emission = p(2:3) * [100, 1]
    world%ice_albedo = p(4)
    world%sine = [(-1 + (2 * i - 1.0_wp) / n, i = 1, n)]
    world%sunlight = 340 * p(5) * (1 - 0.24_wp * (3 * world%sine**2 - 1))
    world%temperature = 28 - 45 * world%sine**2 + 3 * world%sine
  end function

  elemental function albedo(temperature, ice) result(a)
    real(wp), intent(in) :: temperature, ice
    real(wp) :: a
    a = 0.3_wp + (ice - 0.3_wp) * (1 - tanh((temperature + 8) / 6)) / 2
  end function

  subroutine solve_tridiagonal(lower, diagonal, upper, x)
    real(wp), intent(in) :: lower(:), diagonal(:), upper(:)
    real(wp), intent(inout) :: x(:)
    real(wp) :: pivot(size(x))
    integer :: i
    pivot(1) = diagonal(1)
    do i = 2, size(x)
      pivot(i) = diagonal(i) - lower(i) * upper(i - 1) / pivot(i - 1)
      x(i) = x(i) - lower(i) * x(i - 1) / pivot(i - 1)
    end do
    x(size(x)) = x(size(x)) / pivot(size(x))
    do i = size(x) - 1, 1, -1
      x(i) = (x(i) - upper(i) * x(i + 1)) / pivot(i)
    end do
  end subroutine

  subroutine advance(self, dt)
    class(planet), intent(inout) :: self
    real(wp), intent(in) :: dt
    real(wp), allocatable :: north(:), south(:), heating(:)
    integer :: n
    n = size(self%sine)
    north = dt * self%diffusivity * (1 - (self%sine + 1.0_wp / n)**2) * n**2 / 4
    south = eoshift(north, -1)
    heating = self%sunlight * (1 - albedo(self%temperature, self%ice_albedo)) &
              - self%emission(1) - self%emission(2) * self%temperature
    where (abs(self%sine) > 0.8_wp) heating = 0.7_wp * heating
    self%temperature = self%temperature + dt * heating
    call solve_tridiagonal(-south, 1 + north + south, -north, self%temperature)
    self%steps_taken = self%steps_taken + 1
  end subroutine

  subroutine misfit(p, y) bind(C)
    real(wp), intent(in) :: p(inputs)
    real(wp), intent(out) :: y
    type(planet) :: world, start
    world = new_planet(p, bands)
    start = world
    do while (world%steps_taken < 12)
      call world%advance(0.03_wp)
    end do
    y = norm2(world%temperature - start%temperature) + 0.1_wp * maxval(world%temperature) &
        + 0.01_wp * sum(world%temperature, mask=world%sine > 0.1_wp)
  end subroutine
end module

program main
  use iso_c_binding
  use climate
  implicit none
  interface
    subroutine autodiff(f, x, dx, y, dy) bind(C, name="__enzyme_autodiff")
      import
      type(c_funptr), value :: f
      real(c_double) :: x(*), dx(*), y, dy
    end subroutine
  end interface
  real(c_double), parameter :: step = 1d-5
  real(c_double) :: x(inputs), dx(inputs), moved(inputs), y, dy, ahead, behind, want
  integer :: i

  x = [0.55_wp, 2.05_wp, 2.1_wp, 0.6_wp, 1.0_wp]
  dx = 0
  dy = 1
  call autodiff(c_funloc(misfit), x, dx, y, dy)
  do i = 1, inputs
    moved = x
    moved(i) = x(i) + step
    call misfit(moved, ahead)
    moved(i) = x(i) - step
    call misfit(moved, behind)
    want = (ahead - behind) / (2 * step)
    if (.not. abs(dx(i) - want) <= 1d-6 * (1 + abs(want))) then
      print *, 'gradient', i, 'got', dx(i), 'want', want
      error stop 1
    end if
  end do
end program
