! The liabilities of a pension fund, from the mortality law and the economy. Benefits are a
! polymorphic list, members are picked by masks and names, and the rate is a procedure pointer.
module fund
  use iso_c_binding
  implicit none
  integer, parameter :: wp = c_double, inputs = 5, horizon = 12

  type :: member
    character(len=:), allocatable :: status
    integer :: age
    real(wp) :: salary
  end type

  type, abstract :: benefit
    class(benefit), allocatable :: next
  contains
    procedure(payment), deferred :: pay
  end type

  type, extends(benefit) :: annuity
    real(wp) :: accrual, indexation
  contains
    procedure :: pay => pay_annuity
  end type

  type, extends(benefit) :: death_grant
    real(wp) :: multiple
  contains
    procedure :: pay => pay_grant
  end type

  abstract interface
    function payment(self, who, alive) result(flow)
      import
      class(benefit), intent(in) :: self
      type(member), intent(in) :: who
      real(wp), intent(in) :: alive(0:)
      real(wp) :: flow(horizon)
    end function
  end interface
contains
  function pay_annuity(self, who, alive) result(flow)
    class(annuity), intent(in) :: self
    type(member), intent(in) :: who
    real(wp), intent(in) :: alive(0:)
    real(wp) :: flow(horizon)
    integer :: t
    flow = [(self%accrual * who%salary * (1 + self%indexation)**t, t = 1, horizon)] * alive(1:)
    if (who%status /= 'retired') then
      where ([(who%age + t, t = 1, horizon)] < 65) flow = 0
    end if
  end function

  function pay_grant(self, who, alive) result(flow)
    class(death_grant), intent(in) :: self
    type(member), intent(in) :: who
    real(wp), intent(in) :: alive(0:)
    real(wp) :: flow(horizon)
    flow = self%multiple * who%salary * (alive(:horizon - 1) - alive(1:))
    if (index(who%status, 'deferred') > 0) flow = flow / 2
  end function

  subroutine prepend(list, item)
    class(benefit), allocatable, intent(inout) :: list
    class(benefit), intent(in) :: item
    class(benefit), allocatable :: head
    allocate (head, source=item)
    call move_alloc(list, head%next)
    call move_alloc(head, list)
  end subroutine

  recursive function flows(list, who, alive) result(total)
    class(benefit), intent(in) :: list
    type(member), intent(in) :: who
    real(wp), intent(in) :: alive(0:)
    real(wp) :: total(horizon)
    total = list%pay(who, alive)
    if (allocated(list%next)) total = total + flows(list%next, who, alive)
  end function

  pure real(wp) function compound(rate, years)
    real(wp), intent(in) :: rate
    integer, intent(in) :: years
    compound = (1 + rate)**(-years)
  end function

  real(wp) function liability(x) bind(c)
    real(wp), intent(in) :: x(inputs)
    type(member), allocatable :: members(:)
    class(benefit), allocatable :: benefits
    procedure(compound), pointer :: discount
    real(wp) :: alive(0:horizon), values(3)
    integer :: i, t
    discount => compound
    members = [member('active', 58, x(5)), member('retired', 71, 2.5_wp)]
    members = [members, member('deferred since 2019', 61, 0.8_wp * x(5))]
    call prepend(benefits, annuity(accrual=0.4_wp, indexation=x(4)))
    call prepend(benefits, death_grant(multiple=2 + x(4)))
    do i = 1, size(members)
      associate (who => members(i))
        do concurrent(t=0:horizon)
          alive(t) = exp(-exp((who%age - 100 * x(1)) * x(2)) * (exp(t * x(2)) - 1))
        end do
        values(i) = dot_product(flows(benefits, who, alive), [(discount(x(3), t), t = 1, horizon)])
      end associate
    end do
    liability = sum(values) + 0.1_wp * norm2(pack(values, members%age < 65))
  end function
end module

program main
  use fund, model => liability
  implicit none
  real(wp) :: x(inputs) = [0.87_wp, 0.1_wp, 0.035_wp, 0.02_wp, 3.2_wp]
  include 'check_model.inc'
end program
