! The volume of a glacier after a run of years: fields with halos and overloaded assignment, a list
! of processes of an abstract type, and diagnostics by name.
module fields
  use iso_fortran_env, only: dp => real64
  implicit none
  integer, parameter :: cells = 12

  type :: field
    character(16) :: name = ''
    real(dp), allocatable :: values(:)
  contains
    procedure :: fill
    generic :: assignment(=) => fill
  end type

  type :: state
    type(field) :: bed, ice
    real(dp) :: year = 0
  end type

  type, abstract :: process
    class(process), pointer :: next => null()
  contains
    procedure(tendency), deferred :: rate
  end type

  abstract interface
    function tendency(self, now)
      import
      class(process), intent(in) :: self
      type(state), intent(in) :: now
      real(dp) :: tendency(cells)
    end function
  end interface

  type, extends(process) :: creep
    real(dp) :: softness, power
  contains
    procedure :: rate => creep_rate
  end type

  type, extends(process) :: weather
    real(dp) :: snowline, gradient, warming
  contains
    procedure :: rate => weather_rate
  end type
contains
  subroutine fill(self, inner)
    class(field), intent(inout) :: self
    real(dp), intent(in) :: inner(:)
    if (.not. allocated(self%values)) allocate (self%values(0:size(inner) + 1))
    self%values(:) = [inner(1), inner, inner(size(inner))]
  end subroutine

  function creep_rate(self, now) result(rate)
    class(creep), intent(in) :: self
    type(state), intent(in) :: now
    real(dp) :: rate(cells), flux(0:cells), slope(0:cells)
    associate (h => now%ice%values, b => now%bed%values)
      slope = h(1:) + b(1:) - h(:cells) - b(:cells)
      flux = -self%softness * merge(h(:cells), h(1:), slope < 0)**(self%power + 2) * slope**3
    end associate
    rate = flux(:cells - 1) - flux(1:)
  end function

  function weather_rate(self, now) result(rate)
    class(weather), intent(in) :: self
    type(state), intent(in) :: now
    real(dp) :: rate(cells)
    rate = now%bed%values(1:cells) + now%ice%values(1:cells) - self%snowline - self%warming * now%year
    rate = self%gradient * tanh(rate)
    where (rate < 0) rate = rate * erf(5 * now%ice%values(1:cells))
  end function
end module

module application
  use iso_c_binding
  use fields
  implicit none
  real(dp), parameter :: start(*) = [0.8_dp, 2.9_dp, 1.7_dp, 0.15_dp, 0.03_dp]
contains
  subroutine push(list, item)
    class(process), pointer, intent(inout) :: list
    class(process), intent(in) :: item
    class(process), pointer :: copy
    allocate (copy, source=item)
    copy%next => list
    list => copy
  end subroutine

  real(c_double) function objective(x) bind(c)
    real(c_double), intent(in) :: x(size(start))
    class(process), pointer :: processes, each
    type(state) :: now
    type(state), allocatable :: archive(:)
    real(dp) :: change(cells)
    integer :: i, step
    processes => null()
    call push(processes, creep(softness=x(1), power=x(2)))
    call push(processes, weather(snowline=x(3), gradient=x(4), warming=x(5)))
    now%bed = [(3 * exp(-0.15_dp * i), i = 1, cells)]
    now%ice = spread(0.3_dp, 1, cells)
    now%ice%name = 'thickness'
    allocate (archive(0))
    do step = 1, 20
      change = 0
      each => processes
      do while (associated(each))
        change = change + each%rate(now)
        each => each%next
      end do
      now%ice = max(now%ice%values(1:cells) + 0.5_dp * change, 1e-3_dp)
      now%year = now%year + 0.5_dp
      if (mod(step, 5) == 0) archive = [archive, now]
    end do
    print '(a, *(f7.3))', trim(now%ice%name), (maxval(archive(i)%ice%values), i = 1, size(archive))
    objective = sum([(sum(archive(i)%ice%values(1:cells)), i = 1, size(archive))]) / size(archive)
    do while (associated(processes))
      each => processes%next
      deallocate (processes)
      processes => each
    end do
  end function
end module

include 'both_modes_fortran.inc'
