! Each kind of array that MPI takes from Fortran, on 2 ranks, with INTEGER of any width. Rank r sends
! 1 + r + 2 p elements to rank p. ELEMENT is the type of MPI for INTEGER.
program wide_integers
    implicit none
    include 'mpif.h'
    integer, parameter :: many = 200
    integer :: rank, error, i, done, left
    integer :: sent(64), received(64, many), sends(2), receives(2), places(2), types(2)
    integer :: requests(2 * many), indices(2 * many), statuses(MPI_STATUS_SIZE, 2 * many)

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    sent = 7 + rank
    sends = 1 + rank + [0, 2]
    receives = 1 + [0, 1] + 2 * rank
    places = [0, 32]
    types = ELEMENT
    call MPI_Alltoallv(sent, sends, places, ELEMENT, received, receives, places, ELEMENT, &
                       MPI_COMM_WORLD, error)
    call MPI_Alltoallw(sent, sends, places, types, received, receives, places, types, &
                       MPI_COMM_WORLD, error)
    receives = [3, 5]
    call MPI_Allgatherv(sent, receives(1 + rank), ELEMENT, received, receives, places, ELEMENT, &
                        MPI_COMM_WORLD, error)

    call post(2)
    call MPI_Waitall(2 * many, requests, MPI_STATUSES_IGNORE, error)
    call post(3)
    left = 2 * many
    do while (left > 0)
        call MPI_Waitsome(2 * many, requests, done, indices, statuses, error)
        left = left - done
    end do
    print '(i0)', sum(received(1:3, :))
    call MPI_Finalize(error)

contains

    subroutine post(length)
        integer :: length
        do i = 1, many
            call MPI_Irecv(received(1, i), 64, ELEMENT, MPI_ANY_SOURCE, MPI_ANY_TAG, &
                           MPI_COMM_WORLD, requests(i), error)
            call MPI_Isend(sent, length, ELEMENT, 1 - rank, i, MPI_COMM_WORLD, &
                           requests(many + i), error)
        end do
    end subroutine
end program
