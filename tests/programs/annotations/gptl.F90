! GPTL from Fortran and OpenMP; with CIME, the calls of the fork in CESM and E3SM. It prints thread
! 1's calls of its timer, the name of the first timer, and the resident memory in MB.
program timers
#ifndef CIME
  use gptl
#endif
  implicit none
  integer :: status, calls, is_on
  integer(8) :: counters
  real(8) :: wall, user, system
  character(len=12) :: name = 'total'
#ifdef CIME
  integer, external :: gptlinitialize, gptlstart, gptlstop, gptlquery, gptlget_regionname, &
                       gptlpr_file, gptlprefix_set, gptlprefix_unset, gptlget_memusage, &
                       gptlprint_mode_set, gptlstartstop_vals
  integer :: memory(5)
  character(len=*), parameter :: prefix = ''
  if (gptlstart('early') /= 0) error stop
#else
  real :: resident
  character(len=*), parameter :: prefix = 'a:'
  call gptlprocess_namelist('options', 10, status)
  if (status /= 0) error stop
#endif
  status = gptlinitialize()
  status = gptlstart(name)
#ifdef CIME
  status = gptlprefix_set('a:')
#endif
  !$omp parallel num_threads(2) private(status)
  status = gptlstart(prefix//'loop')
  status = gptlstop(prefix//'loop')
  !$omp end parallel
#ifdef CIME
  status = gptlprefix_unset()
  status = gptlstartstop_vals('given', 6d0, 3)
  status = gptlprint_mode_set(2)
#endif
  status = gptlstop('total')
  status = gptlquery('a:loop', 1, calls, is_on, wall, user, system, counters, 0)
  name = 'xxxxxxxxxxxx'
  status = gptlget_regionname(0, 0, name)
#ifdef CIME
  status = gptlget_memusage(memory(1), memory(2), memory(3), memory(4), memory(5))
  print *, calls, name, memory(2) / 1024.0
#else
  status = gptlget_memusage(resident)
  print *, calls, name, resident
#endif
  if (gptlpr_file('times  ') /= 0) error stop
end program timers
