! Lets a chain of springs sag between two posts, by descending the gradient of its energy.
module chain
  use iso_c_binding
  implicit none
  integer, parameter :: links = 20
  real(c_double), parameter :: span = 1, length = 1.2d0, stiffness = 2000

  ! Each array is followed by its derivative, which is the default for an argument by reference.
  interface
    subroutine gradient(f, joints, djoints, total, dtotal) bind(C, name="__enzyme_autodiff")
      import
      type(c_funptr), value :: f
      real(c_double) :: joints(2, links - 1), djoints(2, links - 1), total, dtotal
    end subroutine
  end interface
contains
  subroutine energy(joints, total) bind(C)
    real(c_double), intent(in) :: joints(2, links - 1)
    real(c_double), intent(out) :: total
    real(c_double) :: points(2, 0:links), stretch(links)
    points(:, 0) = [0d0, 0d0]
    points(:, 1:links - 1) = joints
    points(:, links) = [span, 0d0]
    stretch = sqrt(sum((points(:, 1:) - points(:, :links - 1))**2, dim=1)) - length / links
    total = stiffness / 2 * sum(stretch**2) + sum(joints(2, :)) / links
  end subroutine
end module

program sag
  use chain
  implicit none
  real(c_double) :: joints(2, links - 1), slope(2, links - 1), velocity(2, links - 1), total, seed
  integer :: i
  do i = 1, links - 1
    joints(:, i) = [span * i / links, -0.35d0 * sin(acos(-1d0) * i / links)]
  end do
  velocity = 0
  do i = 0, 8000
    slope = 0
    seed = 1
    call gradient(c_funloc(energy), joints, slope, total, seed)
    if (mod(i, 2000) == 0) print '(a, i4, a, f8.4)', 'step ', i, ': energy ', total
    velocity = 0.98d0 * velocity - 2d-4 * slope
    joints = joints + velocity
  end do
  print '(a, f5.3)', 'the chain sags by ', -minval(joints(2, :))
end program
