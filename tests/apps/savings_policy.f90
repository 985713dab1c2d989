! Household savings in an economy with income risk: endogenous grids for the policy, a sparse chain
! for the distribution, and a recursive quadrature for the inequality.
module numerics
  use iso_fortran_env, only: wp => real64
  implicit none

  type :: interpolant
    real(wp), allocatable :: knots(:), values(:)
  contains
    procedure :: locate, evaluate
  end type

  type :: transition
    integer :: from, to
    real(wp) :: chance
  end type

  abstract interface
    real(wp) function integrand(t)
      import
      real(wp), intent(in) :: t
    end function
  end interface
contains
  pure subroutine locate(self, t, low, weight)
    class(interpolant), intent(in) :: self
    real(wp), intent(in) :: t
    integer, intent(out) :: low
    real(wp), intent(out) :: weight
    low = max(1, min(size(self%knots) - 1, count(self%knots <= t)))
    weight = (t - self%knots(low)) / (self%knots(low + 1) - self%knots(low))
  end subroutine

  elemental real(wp) function evaluate(self, t)
    class(interpolant), intent(in) :: self
    real(wp), intent(in) :: t
    integer :: low
    real(wp) :: weight
    call self%locate(t, low, weight)
    evaluate = dot_product([1 - weight, weight], self%values(low:low + 1))
  end function

  recursive function simpson(f, a, b, depth) result(area)
    procedure(integrand) :: f
    real(wp), intent(in) :: a, b
    integer, intent(in) :: depth
    real(wp) :: area
    if (depth == 0) then
      area = (b - a) / 6 * (f(a) + 4 * f((a + b) / 2) + f(b))
    else
      area = simpson(f, a, (a + b) / 2, depth - 1) + simpson(f, (a + b) / 2, b, depth - 1)
    end if
  end function
end module

module application
  use iso_c_binding
  use numerics
  implicit none
  real(wp), parameter :: start(*) = [0.94_wp, 1.8_wp, 0.031_wp, 0.45_wp, 0.82_wp]
  integer, parameter :: points = 8, jobs = 2
contains
  real(c_double) function objective(x) bind(c)
    real(c_double), intent(in) :: x(size(start))
    type(interpolant) :: policy(jobs), lorenz, grid
    type(transition), allocatable :: chain(:)
    real(wp) :: income(jobs), moves(jobs, jobs), saved(points, jobs), spent(points, jobs), weight
    real(wp), allocatable :: mass(:), next(:), wealth(:)
    integer :: i, j, k, low, round
    associate (patience => x(1), caution => x(2), interest => 1 + x(3))
      income = [x(4), 2 - x(4)]
      moves = reshape([x(5), 1 - x(5), 1 - x(5), x(5)], shape(moves), order=[2, 1])
      grid%knots = [(0.12_wp * i**2, i = 0, points - 1)]
      saved = 0
      do round = 1, 12
        spent = interest * spread(grid%knots, 2, jobs) + spread(income, 1, points) - saved
        spent = (patience * interest * matmul(spent**(-caution), transpose(moves)))**(-1 / caution)
        do j = 1, jobs
          policy(j) = interpolant((spent(:, j) + grid%knots - income(j)) / interest, grid%knots)
          saved(:, j) = max(0.0_wp, policy(j)%evaluate(grid%knots))
        end do
      end do
    end associate

    chain = [transition ::]
    do j = 1, jobs
      do i = 1, points
        call grid%locate(min(saved(i, j), grid%knots(points)), low, weight)
        chain = [chain, (transition(place(i, j), place(low, k), (1 - weight) * moves(j, k)), &
                         transition(place(i, j), place(low + 1, k), weight * moves(j, k)), k = 1, jobs)]
      end do
    end do
    chain = pack(chain, chain%chance > 1e-12_wp)
    allocate (mass(points * jobs), source=1.0_wp / (points * jobs))
    do round = 1, 10
      allocate (next, mold=mass)
      next = 0
      do k = 1, size(chain)
        next(chain(k)%to) = next(chain(k)%to) + chain(k)%chance * mass(chain(k)%from)
      end do
      call move_alloc(next, mass)
    end do

    mass = sum(reshape(mass, [points, jobs]), 2)
    wealth = mass * grid%knots
    lorenz = interpolant([(sum(mass(:i)), i = 0, points)], [(sum(wealth(:i)), i = 0, points)] / sum(wealth))
    objective = 2 * simpson(shortfall, 0.0_wp, 0.99_wp, 2)
  contains
    pure integer function place(point, job)
      integer, intent(in) :: point, job
      place = point + points * (job - 1)
    end function

    real(wp) function shortfall(share)
      real(wp), intent(in) :: share
      shortfall = share - lorenz%evaluate(share)
    end function
  end function
end module

include 'both_modes_fortran.inc'
