! Regions through the Fortran module. With an argument it stops with one open, and no MPI_Finalize.
program regions
    use mpi
    use eaves
    implicit none
    character(40) :: padded = 'uneven'
    type(eaves_region) :: even
    type(eaves_region_metrics) :: metrics
    integer :: rank, error, status

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call eaves_region_get('even', even)
    call eaves_region_begin(padded)
    call work('uneven', 0.1d0 * (1 + 3 * rank))
    call eaves_region_end('uneven', status)
    call eaves_region_enter(even)
    call work('even', 0.2d0)
    call eaves_region_leave(even)
    call eaves_region_query(even, metrics, status)
    if (status /= EAVES_OK .or. metrics%size /= 128 .or. metrics%calls /= 1) error stop 1
    if (abs(metrics%parallel - metrics%useful_s / metrics%elapsed_s) > 1d-6) error stop 2

    call eaves_region_begin('late')
    call MPI_Barrier(MPI_COMM_WORLD, error)
    if (command_argument_count() > 0) stop
    call MPI_Finalize(error)
    call eaves_region_end('late')
contains
    subroutine work(name, seconds)
        character(*), intent(in) :: name
        real(8), intent(in) :: seconds
        real(8) :: began, worked
        began = MPI_Wtime()
        worked = 0
        do while (worked < seconds)
            worked = MPI_Wtime() - began
        end do
        call MPI_Barrier(MPI_COMM_WORLD, error)
        print '(a, 2f10.6)', name, worked, MPI_Wtime() - began
    end subroutine
end program
