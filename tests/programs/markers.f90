! A marker around 2 * 4096 operations in double precision.
program markers
  use likwid
  implicit none
  double precision :: x(4096), y(4096), events(8), time
  integer :: event_count, calls
  character(16) :: tag = "daxpy"

  call random_number(x)
  y = 1
  call likwid_markerInit()
  call likwid_markerThreadInit()
  call likwid_markerRegisterRegion(tag)
  call likwid_markerStartRegion(tag)
  y = 3 * x + y
  call likwid_markerStopRegion("daxpy")
  event_count = size(events)
  call likwid_markerGetRegion(regionTag=tag, nr_events=event_count, events=events, time=time, count=calls)
  print '(i0, 1x, i0, 1x, i0, 1x, l1)', event_count, calls, nint(events(1)), sum(y) > 0
  call likwid_markerClose()
end program
