! LIKWID's markers, served by eaves. Link with -llikwid. Trailing blanks of a tag are dropped.
module likwid
  implicit none
  interface
    subroutine likwid_markerInit()
    end subroutine

    subroutine likwid_markerThreadInit()
    end subroutine

    subroutine likwid_markerNextGroup()
    end subroutine

    subroutine likwid_markerClose()
    end subroutine

    subroutine likwid_markerRegisterRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_markerStartRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_markerStopRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_markerResetRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_markerWriteFile(markerfile)
      character(*), intent(in) :: markerfile
    end subroutine

    subroutine likwid_markerGetRegion(regionTag, nr_events, events, time, count)
      character(*), intent(in) :: regionTag
      integer :: nr_events, count
      double precision :: events(*), time
    end subroutine

    subroutine likwid_NvMarkerInit()
    end subroutine

    subroutine likwid_NvMarkerNextGroup()
    end subroutine

    subroutine likwid_NvMarkerClose()
    end subroutine

    subroutine likwid_NvMarkerRegisterRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_NvMarkerStartRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_NvMarkerStopRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_NvMarkerResetRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_RocmMarkerInit()
    end subroutine

    subroutine likwid_RocmMarkerNextGroup()
    end subroutine

    subroutine likwid_RocmMarkerClose()
    end subroutine

    subroutine likwid_RocmMarkerRegisterRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_RocmMarkerStartRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_RocmMarkerStopRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_RocmMarkerResetRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_NvMarkerWriteFile(markerfile)
      character(*), intent(in) :: markerfile
    end subroutine

    subroutine likwid_RocmMarkerWriteFile(markerfile)
      character(*), intent(in) :: markerfile
    end subroutine
  end interface
end module
