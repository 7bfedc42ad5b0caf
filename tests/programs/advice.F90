! Loops whose right advice is known, as in advice.c.
module fields
  implicit none
  integer :: n = 1000, levels = 3
  real(8), allocatable :: a(:), b(:), c(:), work(:), grid(:, :), next(:, :)
  integer, allocatable :: cell(:)
  real(8) :: answer = 0
contains
  subroutine update()
    integer :: i
    do i = 1, n ! update: vectorize; none_observed
      c(i) = a(i) * b(i) + 0.5d0 * a(i)
    end do
  end subroutine

  subroutine energy()
    integer :: i
    real(8) :: total
    total = 0
    do i = 1, n ! energy: vectorize; reduction
      total = total + a(i) * b(i)
    end do
    answer = total
  end subroutine

  subroutine clip()
    integer :: i
    real(8) :: flux
    do i = 1, n ! clip: vectorize; none_observed
      flux = a(i) - b(i)
      c(i) = max(flux, 0d0) * a(i) + min(flux, 0d0) * b(i)
    end do
  end subroutine

  subroutine eliminate()
    integer :: i
    do i = 2, n ! eliminate: leave; carried
      c(i) = (a(i) - b(i) * c(i - 1)) * 0.5d0
    end do
  end subroutine

  subroutine deposit()
    integer :: i
    do i = 1, n ! deposit: leave; carried
      c(cell(i)) = c(cell(i)) + a(i)
    end do
  end subroutine

  subroutine shallow()
    integer :: i, k
    do i = 2, n - 4
      do k = 1, levels ! shallow: leave; none_observed
        c(i + k) = a(i + k) * b(k) + answer
      end do
      answer = 0.25d0 * c(i + 1)
    end do
  end subroutine

  subroutine relax()
    integer :: i, j
    do j = 2, 29 ! relax_outer: thread; none_observed
      do i = 2, n - 1 ! relax: vectorize; none_observed
        next(i, j) = 0.25d0 * (grid(i - 1, j) + grid(i + 1, j) + grid(i, j - 1) + grid(i, j + 1)) &
                     * (1 + a(i) * (0.5d0 + a(i) * (0.25d0 + a(i) * (0.125d0 + a(i)))))
      end do
    end do
  end subroutine

  subroutine wrong_order()
    integer :: i, j
    do i = 1, n ! wrong_order_outer: thread; none_observed
      do j = 1, n ! wrong_order: improve_locality; none_observed
        next(i, j) = 0.5d0 * next(i, j) + grid(i, j)
      end do
    end do
  end subroutine

  subroutine physics(j)
    integer :: i, j
    work(1) = grid(1, j)
    do i = 2, n
      work(i) = grid(i, j) / (2 + work(i - 1))
    end do
    do i = n - 1, 1, -1
      next(i, j) = work(i) + 0.5d0 * next(i + 1, j)
    end do
  end subroutine

  subroutine all_columns()
    integer :: j
    do j = 1, 100 ! all_columns: thread; none_observed
      call physics(j)
    end do
  end subroutine

  subroutine shift_rows()
    integer :: i, j
    do j = 1, 29 ! shift_rows: leave; carried
      do i = 1, n - 1
        next(i, j) = 0.3d0 * (next(i, j + 1) + next(i + 1, j) + next(i, j)) + a(i)
      end do
    end do
  end subroutine

  subroutine advance(kernel, steps)
    external :: kernel
    integer :: step, steps
    real(8), save :: state = 0
    do step = 1, steps
      call kernel()
      state = 0.5d0 * state + answer
    end do
    if (state < -1) print *, state
  end subroutine
end module

program advice
  use fields
  implicit none
  integer :: i
  allocate(a(n), b(n), c(n), work(n), cell(n), grid(n, n), next(n, n))
  call random_number(a)
  call random_number(b)
  c = 0
  grid = 0.5d0
  next = 0.25d0
  cell = [(1 + int(16 * a(i)), i = 1, n)]
  call advance(update, 90000)
  call advance(energy, 50000)
  call advance(clip, 50000)
  call advance(eliminate, 25000)
  call advance(deposit, 50000)
  call advance(shallow, 10000)
  call advance(relax, 1200)
  call advance(wrong_order, 20)
  call advance(all_columns, 80)
  call advance(shift_rows, 2000)
end program
