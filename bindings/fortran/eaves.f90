! Regions from Fortran; eaves.h describes each call. Link with -leaves.
!
! The module holds only declarations, so it has no object code. For a compiler other than the one
! that built eaves, compile this file once to get its eaves.mod.
module eaves
    use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t, c_intptr_t, c_size_t
    implicit none
    private :: c_double, c_int, c_int64_t, c_intptr_t, c_size_t

    integer, parameter :: EAVES_OK = 0, EAVES_NOT_MEASURED = 1, EAVES_ERROR_NAME = -1, &
                          EAVES_ERROR_NOT_OPEN = -2, EAVES_ERROR_LIMIT = -3, EAVES_ERROR_SIZE = -4

    type, bind(c) :: eaves_region
        integer(c_intptr_t) :: address = 0
    end type

    type, bind(c) :: eaves_region_metrics
        integer(c_size_t) :: size = 128
        integer(c_int64_t) :: calls = 0, threads = 0
        real(c_double) :: elapsed_s = 0, useful_s = 0, mpi_s = 0, omp_imbalance_s = 0
        real(c_double) :: omp_scheduling_s = 0, omp_serial_s = 0, idle_during_mpi_s = 0
        real(c_double) :: parallel = 0, mpi_parallel = 0, omp_parallel = 0
        real(c_double) :: omp_load_balance = 0, omp_scheduling = 0, omp_serialization = 0
    end type

    interface
        integer(c_int) function eaves_is_profiling() bind(c)
            import :: c_int
        end function

        subroutine eaves_region_begin(name, status)
            import :: c_int
            character(*), intent(in) :: name
            integer(c_int), intent(out), optional :: status
        end subroutine

        subroutine eaves_region_end(name, status)
            import :: c_int
            character(*), intent(in) :: name
            integer(c_int), intent(out), optional :: status
        end subroutine

        subroutine eaves_region_get(name, region)
            import :: eaves_region
            character(*), intent(in) :: name
            type(eaves_region), intent(inout) :: region
        end subroutine

        subroutine eaves_region_enter(region, status)
            import :: c_int, eaves_region
            type(eaves_region), intent(in) :: region
            integer(c_int), intent(out), optional :: status
        end subroutine

        subroutine eaves_region_leave(region, status)
            import :: c_int, eaves_region
            type(eaves_region), intent(in) :: region
            integer(c_int), intent(out), optional :: status
        end subroutine

        subroutine eaves_region_reset(region, status)
            import :: c_int, eaves_region
            type(eaves_region), intent(in) :: region
            integer(c_int), intent(out), optional :: status
        end subroutine

        subroutine eaves_region_query(region, metrics, status)
            import :: c_int, eaves_region, eaves_region_metrics
            type(eaves_region), intent(in) :: region
            type(eaves_region_metrics), intent(inout) :: metrics
            integer(c_int), intent(out), optional :: status
        end subroutine
    end interface
end module
