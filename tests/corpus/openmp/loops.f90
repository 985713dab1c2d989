! flang's lowering: captured variables in one record, a condition on the fork, atomics as loops.
! FLAGS: -fopenmp
module model
  use iso_c_binding
  implicit none
  integer, parameter :: n = 40
contains
  function energy(x) result(total) bind(c)
    real(c_double), intent(in) :: x(n)
    real(c_double) :: total, y(n), product, most, scale, t
    integer :: i, step
    total = 0
    product = 1
    most = 0
    scale = x(3)
    y = x
    do step = 1, 2
      !$omp parallel if(step > 1) firstprivate(scale) private(t)
      !$omp do schedule(dynamic, 3) reduction(max:most)
      do i = 2, n - 1
        t = x(i - 1) * x(i + 1) * scale
        y(i) = y(i) * t + x(i)
        most = max(most, y(i))
        !$omp atomic
        product = product * (1 + t / 10)
      end do
      !$omp do reduction(+:total)
      do i = 1, n
        total = total + y(i) * y(n + 1 - i) * most
      end do
      !$omp end parallel
    end do
    total = total * product
  end function
end module

program main
  use model
  use omp_lib
  implicit none
  interface
    subroutine autodiff(f, x, dx) bind(c, name="__enzyme_autodiff")
      import
      type(c_funptr), value :: f
      real(c_double) :: x(*), dx(*)
    end subroutine
  end interface
  real(c_double) :: x(n), dx(n), step(n), want(n)
  integer :: i, threads
  x = [(0.5 + sin(real(i, c_double)) / 3, i = 1, n)]
  call omp_set_num_threads(1)
  do i = 1, n
    step = 0
    step(i) = 1d-6
    want(i) = (energy(x + step) - energy(x - step)) / 2d-6
  end do
  do threads = 1, 4
    call omp_set_num_threads(threads)
    dx = 0
    call autodiff(c_funloc(energy), x, dx)
    if (.not. all(abs(dx - want) < 1d-6 * (1 + abs(want)))) error stop 1
  end do
end program
