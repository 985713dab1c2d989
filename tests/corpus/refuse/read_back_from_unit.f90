! An array is written to a unit, and its first number read again.
! REFUSE: active data is written out and comes back
real(8) function restored(x) bind(C)
  real(8), intent(in) :: x(2)
  real(8) :: loaded
  write (10, *) x
  rewind (10)
  read (10, *) loaded
  restored = loaded * x(2)
end function

include 'read_back.inc'
