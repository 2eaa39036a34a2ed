! flang's IR, with complex numbers and structures by value. Debian has its run-time library only for the host, so the
! program does without, and C prints for it.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: echo 'int printf(const char *, ...); void show(double x) { printf("%%.3f\n", x); } void run(void); int main() { run(); }' > main.c
! RUN: for level in -O0 -O3; do flang --target=aarch64-linux-gnu $level -fPIC -c -emit-llvm %s -o program.bc && \
! RUN:   pleat $level --verify-each -relocation-model=pic -filetype=obj program.bc -o program.o && \
! RUN:   clang --target=aarch64-linux-gnu -fuse-ld=lld -static main.c program.o -lm -o program && \
! RUN:   qemu-aarch64 program | FileCheck %s || exit 1; done
! CHECK:      5.000
! CHECK-NEXT: -7.000
! CHECK-NEXT: 14.000
! CHECK-NEXT: 338350.000
module numbers
  use iso_c_binding
  implicit none
  type, bind(c) :: point
    real(c_float) :: x, y, z
  end type
  interface
    subroutine show(x) bind(c)
      import :: c_double
      real(c_double), value :: x
    end subroutine
  end interface
contains
  complex(8) function square(z)
    complex(8), value :: z
    square = z * z
  end function

  real(c_double) function norm(p) bind(c)
    type(point), value :: p
    norm = p%x**2 + p%y**2 + p%z**2
  end function

  real(8) function squares(values)
    real(8), intent(in) :: values(:)
    integer :: i
    squares = 0
    do i = 1, size(values)
      squares = squares + values(i)**2
    end do
  end function

  subroutine run() bind(c)
    complex(8), volatile :: z
    real(8) :: values(100)
    integer :: i
    z = (3, 4)
    do i = 1, size(values)
      values(i) = i
    end do
    call show(abs(z))
    call show(real(square(z)))
    call show(norm(point(1, 2, 3)))
    call show(squares(values))
  end subroutine
end module
