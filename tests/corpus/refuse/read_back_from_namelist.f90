! REFUSE: InputNamelist
function through_text(x) bind(C)
  real(8), value :: x
  real(8) :: through_text, stored
  character(80) :: text
  call save(x)
  call restore()
  through_text = stored * x
contains
  subroutine save(stored)
    real(8) :: stored
    namelist /state/ stored
    write (text, nml=state)
  end subroutine

  subroutine restore()
    namelist /state/ stored
    read (text, nml=state)
  end subroutine
end function

function slope(x)
  use iso_c_binding
  interface
    real(8) function through_text(x) bind(C)
      real(8), value :: x
    end function
    real(8) function autodiff(f, x) bind(C, name="__enzyme_autodiff")
      import
      type(c_funptr), value :: f
      real(8), value :: x
    end function
  end interface
  real(8) :: slope, x
  slope = autodiff(c_funloc(through_text), x)
end function
