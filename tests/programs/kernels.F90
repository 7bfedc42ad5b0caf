! kernels N REPEATS: as kernels.c.
module loops
  implicit none
contains
  subroutine saxpy(n, a, x, y)
    integer :: n, i
    real :: a, x(n), y(n)
    do i = 1, n ! saxpy
      y(i) = a * x(i) + y(i)
    end do
  end subroutine

  subroutine triad(n, s, a, b, c)
    integer :: n, i
    double precision :: s, a(n), b(n), c(n)
    do i = 1, n ! triad
      a(i) = b(i) + s * c(i)
    end do
  end subroutine

  subroutine jacobi(n, weight, new, old)
    integer :: n, i, j
    double precision :: weight, new(0:n + 1, 0:n + 1), old(0:n + 1, 0:n + 1)
    do j = 1, n ! jacobi rows
      do i = 1, n ! jacobi
        new(i, j) = weight * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine

  subroutine multiply(n, c, a, b)
    integer :: n, i, j, k
    double precision :: c(n, n), a(n, n), b(n, n)
    do j = 1, n
      do k = 1, n
        do i = 1, n ! multiply
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  double precision function run(n, repeats)
    integer :: n, repeats, i
    real, allocatable :: x(:), y(:)
    double precision, allocatable :: a(:), b(:), c(:)
    allocate(x(n), y(n), source=1.0)
    allocate(a((n + 2)**2), b((n + 2)**2), c((n + 2)**2), source=1d0)
    do i = 1, repeats
      call saxpy(n, 2.0, x, y)
      call triad(n, 3d0, a, b, c)
      call jacobi(n, 0.25d0, a, b)
      call multiply(n, a, b, c)
    end do
    run = a(n + 3)
  end function
end module

program kernels
  use loops
  implicit none
  character(20) :: word
  integer :: n, repeats
  double precision :: total = 0
#ifdef WITH_MPI
  integer :: failure
  call mpi_init(failure)
#endif
  call get_command_argument(1, word)
  read (word, *) n
  call get_command_argument(2, word)
  read (word, *) repeats
  !$omp parallel reduction(+:total)
  total = total + run(n, repeats)
  !$omp end parallel
#ifdef WITH_MPI
  call mpi_finalize(failure)
#endif
  print *, total
end program
