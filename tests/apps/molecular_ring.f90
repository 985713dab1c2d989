! A self-consistent field calculation for a ring of atoms: its electronic energy, from the bond
! lengths and the repulsion. Module workspaces, matrix intrinsics and a routine in the old style.
module ring
  use iso_c_binding
  implicit none
  integer, parameter :: wp = c_double, sites = 6, inputs = sites + 1, pairs = 3
  real(wp), allocatable :: core(:, :), density(:, :)
contains
  subroutine build_core(bonds)
    real(wp), intent(in) :: bonds(:)
    integer :: i, j
    allocate (core(sites, sites), source=0.0_wp)
    do i = 1, sites
      j = modulo(i, sites) + 1
      core(i, j) = -exp(1.4_wp - bonds(i))
      core(j, i) = core(i, j)
      core(i, i) = merge(0.3_wp, -0.1_wp * i, i == 1)
    end do
  end subroutine

  subroutine rotate(n, x, incx, y, incy, c, s)
    integer n, incx, incy, k
    double precision x(*), y(*), c, s, old
    do k = 0, n - 1
      old = x(1 + k * incx)
      x(1 + k * incx) = c * old - s * y(1 + k * incy)
      y(1 + k * incy) = s * old + c * y(1 + k * incy)
    end do
  end subroutine

  subroutine diagonalise(a, levels, vectors)
    real(wp), intent(inout) :: a(sites, sites)
    real(wp), intent(out) :: levels(sites), vectors(sites, sites)
    real(wp) :: angle
    integer :: sweep, p, q
    vectors = 0
    forall (p=1:sites) vectors(p, p) = 1
    do sweep = 1, 7
      do p = 1, sites - 1
        do q = p + 1, sites
          angle = atan(2 * a(p, q) / (a(q, q) - a(p, p))) / 2
          call rotate(sites, a(1, p), 1, a(1, q), 1, cos(angle), sin(angle))
          call rotate(sites, a(p, 1), sites, a(q, 1), sites, cos(angle), sin(angle))
          call rotate(sites, vectors(:, p), 1, vectors(:, q), 1, cos(angle), sin(angle))
        end do
      end do
    end do
    levels = [(a(p, p), p=1, sites)]
  end subroutine

  function occupied(levels, vectors) result(orbitals)
    real(wp), intent(in) :: levels(:), vectors(:, :)
    real(wp), allocatable :: orbitals(:, :)
    logical :: empty(size(levels))
    integer :: k, lowest
    allocate (orbitals(size(levels), pairs))
    empty = .true.
    do k = 1, pairs
      lowest = minloc(levels, dim=1, mask=empty)
      orbitals(:, k) = vectors(:, lowest)
      empty(lowest) = .false.
    end do
  end function

  subroutine energy(x, y) bind(C)
    real(wp), intent(in) :: x(inputs)
    real(wp), intent(out) :: y
    real(wp) :: fock(sites, sites), vectors(sites, sites), levels(sites), charge(sites)
    real(wp), allocatable :: orbitals(:, :)
    integer :: iteration, i
    call build_core(x(:sites))
    charge = 0.5_wp
    do iteration = 1, 4
      fock = core
      do concurrent(i=1:sites)
        fock(i, i) = fock(i, i) + x(inputs) * charge(i)
      end do
      call diagonalise(fock, levels, vectors)
      orbitals = occupied(levels, vectors)
      density = matmul(orbitals, transpose(orbitals))
      charge = (charge + sum(orbitals**2, dim=2)) / 2
    end do
    y = 2 * sum(density * core) + x(inputs) * dot_product(charge, charge)
    deallocate (core, density)
  end subroutine
end module

program main
  use iso_c_binding
  use ring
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

  x = [1.35_wp, 1.46_wp, 1.38_wp, 1.43_wp, 1.33_wp, 1.49_wp, 0.8_wp]
  dx = 0
  dy = 1
  call autodiff(c_funloc(energy), x, dx, y, dy)
  do i = 1, inputs
    moved = x
    moved(i) = x(i) + step
    call energy(moved, ahead)
    moved(i) = x(i) - step
    call energy(moved, behind)
    want = (ahead - behind) / (2 * step)
    if (.not. abs(dx(i) - want) <= 1d-6 * (1 + abs(want))) then
      print *, 'gradient', i, 'got', dx(i), 'want', want
      error stop 1
    end if
  end do
end program
