! Asks for the gradient of `restored`.
program main
  use iso_c_binding
  interface
    real(8) function restored(x) bind(C)
      real(8), intent(in) :: x(2)
    end function
    subroutine autodiff(f, x, dx) bind(C, name="__enzyme_autodiff")
      import
      type(c_funptr), value :: f
      real(8) :: x(*), dx(*)
    end subroutine
  end interface
  real(8) :: x(2) = [2, 3], dx(2) = 0
  call autodiff(c_funloc(restored), x, dx)
end program
