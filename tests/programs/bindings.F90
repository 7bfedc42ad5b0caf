! Sentinels that a wrapper must not translate, and a known number of each call. Ends with STOP and
! no MPI_Finalize if it has an argument.
program bindings
#if defined(USE_F08)
    use mpi_f08
#elif defined(USE_MPI)
    use mpi
#endif
    implicit none
#if defined(USE_F08)
    type(MPI_Request) :: requests(2)
    type(MPI_Datatype) :: absolute
#else
#if !defined(USE_MPI)
    include 'mpif.h'
#endif
    integer :: requests(2), absolute
#endif
    integer :: rank, total, received, i, error, length
    integer, volatile :: sent, echoed
    integer(MPI_ADDRESS_KIND) :: address(1)
    character(MPI_MAX_OBJECT_NAME) :: name

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    total = 10 * (rank + 1)
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)

    sent = 100 + rank
    received = 100
    call MPI_Get_address(sent, address(1), error)
    call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, error)
    call MPI_Type_commit(absolute, error)
    if (rank == 0) then
        call MPI_Send(MPI_BOTTOM, 1, absolute, 1, 0, MPI_COMM_WORLD, error)
    else
        call MPI_Recv(received, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end if

    call MPI_Irecv(echoed, 1, MPI_INTEGER, 1 - rank, 1, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(sent, 1, MPI_INTEGER, 1 - rank, 1, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)

    call MPI_Comm_set_name(MPI_COMM_WORLD, 'everyone', error)
    call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, error)
    do i = 1, 1000
        call MPI_Barrier(MPI_COMM_WORLD, error) ! BARRIERS
    end do
    print '(4(i0, 1x), a)', rank, total, received, echoed, name(1:length)
    flush (6)
    call MPI_Ibarrier(MPI_COMM_WORLD, requests(1), error)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
    if (command_argument_count() > 0) stop
    call MPI_Finalize(error)
end program
