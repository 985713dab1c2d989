  ! The rest of a main program: holds the gradient of `model` at `x` against central differences.
  interface
    subroutine autodiff(f, x, dx) bind(c, name='__enzyme_autodiff')
      import
      type(c_funptr), value :: f
      real(wp) :: x(*), dx(*)
    end subroutine
  end interface
  real(wp), parameter :: step = 1e-6_wp
  real(wp) :: dx(inputs) = 0, move(inputs), want
  integer :: i
  call autodiff(c_funloc(model), x, dx)
  do i = 1, inputs
    move = 0
    move(i) = step
    want = (model(x + move) - model(x - move)) / (2 * step)
    if (.not. abs(dx(i) - want) <= 1e-6_wp * (1 + abs(want))) error stop 'wrong gradient'
  end do
