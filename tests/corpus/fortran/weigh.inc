  ! A sum that tells the elements' places apart.
  pure real(c_double) function weigh(values)
    real(c_double), intent(in) :: values(:)
    integer :: i
    weigh = 0
    do i = 1, size(values)
      weigh = weigh + sin(values(i) + i)
    end do
  end function
