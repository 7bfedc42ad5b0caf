! rank_imbalance chemistry: as moving.c, with the calls whose requests and statuses differ by binding.
! Each rank prints the times at which it came to each exchange.
module work
    implicit none
contains
    subroutine chemistry(until)
        integer(8), intent(in) :: until
        integer(8) :: time
        integer, volatile :: i
        do
            call system_clock(time)
            if (time >= until) exit
            do i = 1, 2000
            end do
        end do
    end subroutine
end module

program moving
    use work
#if defined(USE_F08)
    use mpi_f08
#elif defined(USE_MPI)
    use mpi
#endif
    implicit none
#if defined(USE_F08)
    type(MPI_Request) :: requests(3)
    type(MPI_Comm) :: reversed
#else
#if !defined(USE_MPI)
    include 'mpif.h'
#endif
    integer :: requests(3), reversed
#endif
    integer, parameter :: steps = 30
    integer :: rank, step, error, index, done, indices(3)
    integer(8) :: arrivals(steps), rate
    double precision, asynchronous :: sent(5), received(100)

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
    sent = 1
    do step = 1, steps
        call system_clock(arrivals(step), rate)
        call chemistry(arrivals(step) + merge(rate / 50, rate / 200, mod(step, 2) == rank))
        call system_clock(arrivals(step))
        requests(1) = MPI_REQUEST_NULL
        call MPI_Irecv(received, 100, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, requests(2), error)
        call MPI_Isend(sent, 5, MPI_DOUBLE_PRECISION, rank, step, reversed, requests(3), error)
        if (mod(step, 3) == 0) call MPI_Waitany(2, requests, index, MPI_STATUS_IGNORE, error)
        if (mod(step, 3) == 1) call MPI_Waitsome(2, requests, done, indices, MPI_STATUSES_IGNORE, error)
        call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, error)
    end do
    call MPI_Sendrecv_replace(sent, 5, MPI_DOUBLE_PRECISION, rank, 0, MPI_ANY_SOURCE, 0, reversed, MPI_STATUS_IGNORE, error)
    print '(*(f0.6, 1x))', dble(arrivals) / dble(rate)
    call MPI_Finalize(error)
end program
