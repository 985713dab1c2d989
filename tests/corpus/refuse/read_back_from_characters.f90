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

include 'read_back.inc'
