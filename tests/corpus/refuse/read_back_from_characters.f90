! A number passes through an internal file.
! REFUSE: active data is written out and comes back
real(8) function restored(x) bind(C)
  real(8), intent(in) :: x(2)
  real(8) :: loaded
  character(40) :: text
  write (text, *) x(1)
  read (text, *) loaded
  restored = loaded * x(2)
end function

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
