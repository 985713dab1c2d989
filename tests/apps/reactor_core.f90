! The multiplication factor and peaking of a slab reactor: two groups of neutrons, diffusion, and
! power iteration. The case is read from a namelist and summarised in another.
module nuclear_data
  use iso_fortran_env, only: dp => real64, output_unit
  implicit none
  integer, parameter :: groups = 2

  type :: material
    character(:), allocatable :: name
    real(dp), dimension(groups) :: diffusion = 0, removal = 0, fission = 0
    real(dp) :: slowing = 0
  contains
    procedure, private :: blend, weighted
    generic :: operator(+) => blend
    generic :: operator(*) => weighted
  end type

  type :: tridiagonal
    real(dp), allocatable :: lower(:), main(:), upper(:)
  contains
    procedure :: solve
    final :: release
  end type
contains
  elemental type(material) function blend(a, b)
    class(material), intent(in) :: a, b
    blend = material(a%name // '+' // b%name, a%diffusion + b%diffusion, a%removal + b%removal, &
                     a%fission + b%fission, a%slowing + b%slowing)
  end function

  elemental type(material) function weighted(a, w)
    class(material), intent(in) :: a
    real(dp), intent(in) :: w
    weighted = material(a%name, w * a%diffusion, w * a%removal, w * a%fission, w * a%slowing)
  end function

  pure function solve(self, right) result(x)
    class(tridiagonal), intent(in) :: self
    real(dp), intent(in) :: right(:)
    real(dp), allocatable :: x(:), pivots(:)
    integer :: i, n
    n = size(right)
    x = right
    allocate (pivots, source=self%main)
    do i = 2, n
      associate (factor => self%lower(i) / pivots(i - 1))
        pivots(i) = pivots(i) - factor * self%upper(i - 1)
        x(i) = x(i) - factor * x(i - 1)
      end associate
    end do
    x(n) = x(n) / pivots(n)
    do i = n - 1, 1, -1
      x(i) = (x(i) - self%upper(i) * x(i + 1)) / pivots(i)
    end do
  end function

  subroutine release(self)
    type(tridiagonal), intent(inout) :: self
    if (allocated(self%main)) deallocate (self%lower, self%main, self%upper)
  end subroutine
end module

module application
  use iso_c_binding
  use nuclear_data
  implicit none
  real(dp), parameter :: start(*) = [1.1_dp, 0.62_dp, 0.3_dp, 4.2_dp, 0.9_dp]
contains
  subroutine assemble(cells, g, width, matrix)
    type(material), intent(in) :: cells(:)
    integer, intent(in) :: g
    real(dp), intent(in) :: width
    type(tridiagonal), intent(out) :: matrix
    real(dp) :: d(size(cells))
    d = cells%diffusion(g) / width**2
    matrix%lower = -2 * d * eoshift(d, -1, d(1)) / (d + eoshift(d, -1, d(1)))
    matrix%upper = eoshift(matrix%lower, 1, -d(size(d)))
    matrix%main = cells%removal(g) - matrix%lower - matrix%upper
  end subroutine

  real(c_double) function objective(x) bind(c)
    real(c_double), intent(in) :: x(size(start))
    character(80) :: deck
    integer :: slabs, sweeps, rods(2), g, sweep, status
    real(dp) :: target_k, k, peaking
    real(dp), allocatable :: flux(:, :), births(:)
    type(material) :: fuel, water
    type(material), allocatable :: cells(:)
    type(tridiagonal) :: operators(groups)
    namelist /core/ slabs, sweeps, rods, target_k
    namelist /summary/ k, peaking

    deck = '&core slabs=12, sweeps=15, rods=4,8, target_k=1.02 /'
    read (deck, nml=core, iostat=status)
    if (status /= 0) error stop 'cannot read the deck'
    fuel = material('fuel', [1.4_dp, 0.4_dp], [0.02_dp, 0.12_dp * x(1)], [0.009_dp, 0.22_dp * x(1)], 0.008_dp)
    water = material('water', [1.2_dp, 0.2_dp], [0.04_dp, 0.02_dp], 0, 0.039_dp * x(5))
    allocate (cells(slabs), source=water)
    cells(2:slabs - 1) = fuel * x(2) + water * (1 - x(2))
    cells(rods)%removal(2) = cells(rods)%removal(2) * (1 + x(3))
    do g = 1, groups
      call assemble(cells, g, x(4), operators(g))
    end do

    allocate (flux(slabs, groups))
    births = merge(1.0_dp, 0.0_dp, cells%fission(2) > 0)
    do sweep = 1, sweeps
      births = births / sum(births)
      flux(:, 1) = operators(1)%solve(births)
      flux(:, 2) = operators(2)%solve(cells%slowing * flux(:, 1))
      births = [(dot_product(cells(g)%fission, flux(g, :)), g = 1, slabs)]
    end do
    k = sum(births)
    peaking = maxval(births) * count(births > 0) / k
    write (output_unit, '(a, " peaks in slab ", i0)') cells(2)%name, maxloc(births, 1)
    write (output_unit, nml=summary)
    objective = 10 * (k - target_k)**2 + peaking
  end function
end module

include 'both_modes_fortran.inc'
