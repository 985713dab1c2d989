! The purity of a distillation column's product. Mixtures choose their model of activity by a
! procedure pointer, each tray is at its bubble point, and the trays are swept until they agree.
module mixtures
  implicit none
  integer, parameter :: dp = kind(0d0)

  type :: compound
    character(len=10) :: name
    real(dp) :: antoine(3)
  end type

  type(compound), parameter :: library(3) = [compound('methanol', [11.97_dp, 3626.6_dp, -34.3_dp]), &
                                             compound('ethanol', [12.29_dp, 3804.0_dp, -41.7_dp]), &
                                             compound('water', [11.68_dp, 3816.4_dp, -46.1_dp])]

  type :: mixture
    type(compound), allocatable :: parts(:)
    real(dp), allocatable :: affinity(:, :)
    procedure(wilson), pointer :: activity => null()
  end type

  interface operator(.normalised.)
    module procedure normalised
  end interface
contains
  pure function normalised(amounts)
    real(dp), intent(in) :: amounts(:)
    real(dp) :: normalised(size(amounts))
    normalised = amounts / sum(amounts)
  end function

  function wilson(self, liquid) result(factors)
    class(mixture), intent(in) :: self
    real(dp), intent(in) :: liquid(:)
    real(dp), allocatable :: factors(:)
    factors = matmul(self%affinity, liquid)
    factors = exp(1 - matmul(liquid / factors, self%affinity)) / factors
  end function

  function ideal(self, liquid) result(factors)
    class(mixture), intent(in) :: self
    real(dp), intent(in) :: liquid(:)
    real(dp), allocatable :: factors(:)
    allocate (factors(size(self%parts)), source=1 + 0 * liquid)
  end function

  subroutine bubble(mix, liquid, pressure, temperature, ratios)
    type(mixture), intent(in) :: mix
    real(dp), intent(in) :: liquid(:), pressure
    real(dp), intent(inout) :: temperature
    real(dp), intent(out) :: ratios(:)
    integer :: i
    associate (a => mix%parts%antoine(1), b => mix%parts%antoine(2), c => mix%parts%antoine(3))
      do i = 1, 4
        ratios = mix%activity(liquid) * exp(a - b / (temperature + c)) / pressure
        temperature = temperature - log(sum(ratios * liquid)) / sum(.normalised.(ratios * liquid) * b / (temperature + c)**2)
      end do
    end associate
  end subroutine
end module

module application
  use iso_c_binding
  use mixtures
  implicit none
  real(dp), parameter :: start(*) = [2.4_dp, 0.3_dp, 1.05_dp, 0.45_dp, 0.2_dp]
  integer, parameter :: trays = 5, feed_tray = 3
contains
  real(c_double) function objective(x) bind(c)
    real(c_double), intent(in) :: x(size(start))
    type(mixture) :: mix
    real(dp) :: liquid(3, 0:trays), ratios(3, trays), temperature(trays), down(0:trays), feed(3), inflow(3), up
    integer :: sweep, tray, unit, i
    mix%parts = library
    mix%affinity = reshape([(merge(1.0_dp, x(4) + 0.03_dp * i, mod(i, 4) == 1), i = 1, 9)], [3, 3])
    mix%activity => ideal
    feed = .normalised. [x(5), 0.15_dp, 0.6_dp]
    liquid = spread(feed, 2, trays + 1)
    temperature = 350
    up = (x(1) + 1) * x(2)
    down = x(1) * x(2)
    down(feed_tray:) = down(feed_tray:) + 1
    down(trays) = 1 - x(2)
    do sweep = 1, 6
      if (sweep == 3) mix%activity => wilson
      do tray = 1, trays
        call bubble(mix, liquid(:, tray), x(3), temperature(tray), ratios(:, tray))
      end do
      liquid(:, 0) = .normalised.(ratios(:, 1) * liquid(:, 1))
      do tray = trays, 1, -1
        inflow = down(tray - 1) * liquid(:, tray - 1)
        if (tray == feed_tray) inflow = inflow + feed
        if (tray < trays) inflow = inflow + up * ratios(:, tray + 1) * liquid(:, tray + 1)
        liquid(:, tray) = .normalised.(inflow / (down(tray) + up * ratios(:, tray)))
      end do
    end do
    open (newunit=unit, status='scratch', form='unformatted')
    write (unit) temperature, liquid
    close (unit)
    print '(*(a, f6.3, :, "; "))', (trim(mix%parts(i)%name), liquid(i, 0), i = 1, 3)
    objective = liquid(1, 0) - 0.01_dp * up * temperature(trays) / 350
  end function
end module

include 'both_modes_fortran.inc'
