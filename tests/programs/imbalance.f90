! Two threads work for 0.5 s and 1 s, in a module procedure and an external one.
module kernels
    use omp_lib
    implicit none
contains
    subroutine relax(seconds)
        real(8), intent(in) :: seconds
        real(8) :: began
        real(8), volatile :: x
        integer :: i
        began = omp_get_wtime()
        x = 0
        do while (omp_get_wtime() - began < seconds)
            do i = 1, 100000
                x = x + 1
            end do
        end do
    end subroutine
end module

subroutine advance(busy)
    use kernels
    implicit none
    real(8), intent(out) :: busy(0:1)
    real(8) :: began
    !$omp parallel num_threads(2) private(began)
    began = omp_get_wtime()
    call relax(0.5d0 * (1 + omp_get_thread_num()))
    busy(omp_get_thread_num()) = omp_get_wtime() - began
    !$omp end parallel
end subroutine

program weather
    implicit none
    real(8) :: busy(0:1)
    call advance(busy)
    print '(f8.5)', sum(busy) / (2 * maxval(busy))
end program
