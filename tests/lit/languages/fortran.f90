! A Fortran program prints the same as with flang's own code generator.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: flang -O2 %s -o reference && ./reference > expected && FileCheck %s < expected
! RUN: for level in -O0 -O3; do flang $level -fPIC -c -emit-llvm %s -o program.bc && \
! RUN:   pleat $level --verify-each -relocation-model=pic -filetype=obj program.bc -o program.o && \
! RUN:   flang program.o -o program && ./program | diff - expected || exit 1; done
! CHECK: primes 168
! CHECK: solution 1.0000 2.0000 3.0000
module shapes
  implicit none
  type, abstract :: shape
  contains
    procedure(measure), deferred :: area
  end type
  abstract interface
    real(8) function measure(self)
      import :: shape
      class(shape), intent(in) :: self
    end function
  end interface
  type, extends(shape) :: circle
    real(8) :: radius
  contains
    procedure :: area => circle_area
  end type
contains
  real(8) function circle_area(self)
    class(circle), intent(in) :: self
    circle_area = acos(-1d0) * self%radius**2
  end function

  ! Gaussian elimination, with an automatic array.
  function solve(matrix, right) result(x)
    real(8), intent(in) :: matrix(:, :), right(:)
    real(8) :: x(size(right)), work(size(right), size(right) + 1)
    integer :: row, other, n
    n = size(right)
    work(:, :n) = matrix
    work(:, n + 1) = right
    do row = 1, n
      work(row, :) = work(row, :) / work(row, row)
      do concurrent (other = 1:n, other /= row)
        work(other, :) = work(other, :) - work(other, row) * work(row, :)
      end do
    end do
    x = work(:, n + 1)
  end function

  real(8) function integral(f, steps)
    real(8), external :: f
    integer, intent(in) :: steps
    integer :: step
    integral = sum([(f((step - 0.5d0) / steps), step = 1, steps)]) / steps
  end function
end module

program main
  use shapes
  implicit none
  logical :: is_prime(2:1000)
  real(8) :: matrix(3, 3), power
  class(shape), allocatable :: figure
  character(:), allocatable :: text
  complex(8) :: z
  complex(4) :: small
  real(10) :: extended
  integer(16) :: factorial
  integer :: i, tally
  common /totals/ tally

  is_prime = .true.
  do i = 2, 31
    if (is_prime(i)) is_prime(i * i::i) = .false.
  end do
  tally = count(is_prime)
  print '(a, i4)', 'primes', tally

  matrix = reshape([4d0, 1d0, 2d0, 1d0, 5d0, 1d0, 2d0, 1d0, 6d0], [3, 3])
  print '(a, 3f7.4)', 'solution', solve(matrix, matmul(matrix, [1d0, 2d0, 3d0]))
  print *, maxloc(matrix), sum(matrix, mask=matrix > 1), nint(norm2(matrix)), modulo(-tally, 11), ishftc(tally, 3)

  figure = circle(tally / 100d0)
  power = 3
  print '(2f12.6)', figure%area(), integral(raised, tally)

  z = cmplx(tally, -3, 8)
  small = z
  extended = tally
  factorial = product([(int(i, 16), i = 1, tally / 6)])
  print '(6f14.5)', sqrt(z) / (z + 1), small**3 / 1e6, extended / 7, sign(aint(power / 2), aimag(z))
  print *, factorial, factorial / 1000003

  text = repeat('ab', 3) // 'c'
  select case (text(6:))
  case ('bc')
    print *, text, index(text, 'bc'), len_trim(text // '  ')
  case default
    error stop
  end select
contains
  ! Passing this needs a trampoline.
  real(8) function raised(x)
    real(8) :: x
    raised = x**power
  end function
end program
