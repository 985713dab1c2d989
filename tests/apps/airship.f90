! The endurance of a stratospheric airship, in the style of old engineering codes: common blocks,
! one work array, tables in data statements, external functions and reverse communication.
block data tables
  implicit double precision(a - h, o - z)
  double precision lapse
  common /atmos/ base(4), lapse(4), nlayer
  data base/0d0, 11d0, 20d0, 32d0/, lapse/-6.5d0, 0d0, 1d0, 2.8d0/, nlayer/4/
end block data

subroutine air(h, temp, rho)
  implicit double precision(a - h, o - z)
  double precision lapse
  common /atmos/ base(4), lapse(4), nlayer
  parameter(gmr=34.163d0)
  temp = 288.15d0
  p = 1
  do 20 i = 1, nlayer - 1
    dh = dmin1(h, base(i + 1)) - base(i)
    if (dh) 30, 30, 10
10  if (lapse(i) == 0) then
      p = p * dexp(-gmr * dh / temp)
    else
      p = p * (temp / (temp + lapse(i) * dh))**(gmr / lapse(i))
    end if
    temp = temp + lapse(i) * dh
20 continue
30 rho = 1.225d0 * p * 288.15d0 / temp
end subroutine

double precision function radius(s)
  implicit double precision(a - h, o - z)
  common /hull/ hl, hd, blunt
  radius = hd * s**blunt * (1 - s)**0.6d0
  return
  entry disc(s)
  disc = 4 * datan(1d0) * (hd * s**blunt * (1 - s)**0.6d0)**2
end function

subroutine midpt(f, n, w, total)
  implicit double precision(a - h, o - z)
  external f
  dimension w(*)
  do 10 i = 1, n
    w(i) = f((i - 0.5d0) / n)
10 continue
  total = sum(w(:n)) / n
end subroutine

! The secant method. The caller evaluates the function whenever iflag is 1.
subroutine root(x, fx, iflag)
  implicit double precision(a - h, o - z)
  save xold, fold, kount
  go to(10, 20), iflag + 1
10 kount = 0
  iflag = 1
  return
20 kount = kount + 1
  step = 0.5d0
  if (dabs(fx) < 1d-13 .or. kount > 50) go to 90
  if (kount > 1) step = -fx * (x - xold) / (fx - fold)
  xold = x
  fold = fx
  x = x + dsign(dmin1(dabs(step), 3d0), step)
  return
90 iflag = 0
end subroutine

subroutine cycle(n, area, load, store, hours, *)
  implicit double precision(a - h, o - z)
  double precision load
  dimension store(0:n)
  sun(t) = ddim(dsin(t), 0.05d0)
  store(0) = 900
  do 10 i = 1, n
    store(i) = store(i - 1) + (0.04d0 * area * sun(6.2832d0 * i / n) - load) * 24 / n
    if (store(i) < 0) return 1
10 continue
  hours = store(n) / load
end subroutine

module application
  use iso_c_binding
  real(c_double), parameter :: start(*) = [1.4d0, 0.41d0, 0.45d0, 0.9d0, 1.6d0]
contains
  real(c_double) function objective(x) bind(c)
    implicit double precision(a - h, o - z)
    real(c_double), intent(in) :: x(size(start))
    double precision, external :: radius, disc
    external tables
    common /hull/ hl, hd, blunt
    common /space/ work(200)
    character*12 label
    hl = 100 * x(1)
    hd = 100 * x(2)
    blunt = x(3)
    call midpt(disc, 16, work, section)
    call midpt(radius, 16, work(17), girth)
    volume = section * hl
    skin = 6.2832d0 * girth * hl
    weight = 0.25d0 * skin + 3000 * x(4)
    height = 15
    iflag = 0
10  call root(height, excess, iflag)
    call air(height, temp, rho)
    excess = dlog(0.86d0 * rho * volume / weight)
    if (iflag /= 0) go to 10
    drag = 0.5d0 * rho * (10 * x(5))**2 * 0.03d0 * volume**(2d0 / 3)
    call cycle(24, 0.3d0 * skin, drag * x(5) / 70 + 5, work(33), hours, *80)
    write (label, '(f6.2, a)') height, ' km'
    write (*, 100) label, hours, (work(32 + i), i = 1, 25, 8)
100 format(1x, a12, f8.1, ' h', 4(1pe11.3))
    objective = hours / 10 + height
    return
80  write (*, *) 'the battery is flat'
    objective = 0
  end function
end module

include 'both_modes_fortran.inc'
