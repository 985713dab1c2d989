! A season of a crop: its yield, from the soil and the plant's constants. Old code with common
! blocks, equivalence and a work array carved by offsets meets operators and a list of leaves.
module canopy
  use iso_c_binding
  implicit none
  integer, parameter :: wp = c_double, inputs = 5, layers = 4

  type :: biomass
    real(wp) :: carbon = 0, nitrogen = 0
  end type

  type :: leaf
    type(biomass) :: mass
    integer :: born
    type(leaf), pointer :: older => null()
  end type

  interface operator(+)
    module procedure add
  end interface
contains
  elemental type(biomass) function add(a, b)
    type(biomass), intent(in) :: a, b
    add = biomass(a%carbon + b%carbon, a%nitrogen + b%nitrogen)
  end function

  pure real(wp) function stress(water, wilting)
    real(wp), intent(in) :: water(:)
    real(wp), intent(in), optional :: wilting
    real(wp) :: limit
    limit = 0.05_wp
    if (present(wilting)) limit = wilting
    stress = tanh(3 * sum(water - limit, mask=water > limit))
  end function

  real(wp) function harvest(x) bind(c)
    real(wp), intent(in) :: x(inputs)
    real(wp) :: conductivity, uptake, soil(2), work(3 * layers), light, growth
    integer :: calls, day
    common /ground/ conductivity, uptake, calls
    equivalence (soil(1), conductivity)
    type(leaf), pointer :: newest, l
    type(biomass) :: grain
    character(len=40) :: line
    real(wp) :: rain
    external drain

    soil = x(1:2)
    calls = 0
    work = 0.3_wp
    line = 'rain 0.035'
    read (line(5:), *) rain
    grain = biomass()
    nullify (newest)
    do day = 1, 14
      call drain(layers, work(1), work(layers + 1), merge(3 * rain, 0.0_wp, mod(day, 4) == 0))
      if (mod(day, 3) == 1) then
        allocate (l)
        l = leaf(biomass(0.2_wp, 0.01_wp * x(5)), day, newest)
        newest => l
      end if
      light = 1
      l => newest
      do while (associated(l))
        growth = x(3) * light * (1 - exp(-x(4) * l%mass%carbon)) * stress(work(1:layers:2))
        light = light * exp(-x(4) * l%mass%carbon)
        select case (day - l%born)
        case (:5)
          l%mass = l%mass + biomass(growth, growth * l%mass%nitrogen)
        case default
          grain = grain + biomass(growth * stress(work(:layers), 0.1_wp), l%mass%nitrogen / 9)
        end select
        l => l%older
      end do
    end do
    do while (associated(newest))
      l => newest%older
      deallocate (newest)
      newest => l
    end do
    harvest = sum(transfer(grain, [0.0_wp]) * [1, 20]) * 14 / calls
  end function
end module

subroutine drain(n, water, flux, rain)
  implicit double precision(a - h, o - z)
  dimension water(n), flux(0:n)
  common /ground/ cond, uptake, ncalls
  curve(w) = cond * w**2.5d0
  ncalls = ncalls + 1
  flux(0) = rain
  do 10 i = 1, n
    flux(i) = curve(water(i))
10 continue
  forall (i=1:n) water(i) = water(i) + flux(i - 1) - flux(i) - uptake * water(i) / i
end subroutine

program main
  use canopy, model => harvest
  implicit none
  real(wp) :: x(inputs) = [0.5_wp, 0.04_wp, 0.6_wp, 0.7_wp, 1.5_wp]
  include 'check_model.inc'
end program
