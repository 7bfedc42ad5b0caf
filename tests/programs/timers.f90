! TAU's timers, as Fortran calls them.
program timers
  implicit none
  integer, save :: timer(2) = 0, event(2) = 0, phase(2) = 0, grouped(2) = 0
  integer :: pass

  call TAU_PROFILE_INIT()
  call TAU_PROFILE_SET_NODE(0)
  call TAU_METADATA("language", "Fortran  ")
  do pass = 1, 3
    call TAU_PROFILE_TIMER(timer, "solve  ")
    call TAU_REGISTER_EVENT(event, "residual")
    call TAU_PROFILE_START(timer)
    call TAU_START("kernel")
    call TAU_EVENT(event, dble(pass))
    call TAU_STOP("kernel")
    call TAU_DYNAMIC_TIMER_START(pass, "step")
    call TAU_DYNAMIC_TIMER_STOP(pass, "step")
    call TAU_PROFILE_STOP(timer)
  end do

  call TAU_PHASE_CREATE_STATIC(phase, "output")
  call TAU_PROFILE_TIMER(grouped, "Files>write")
  call TAU_PHASE_START(phase)
  do pass = 1, 2
    call TAU_PROFILE_START(grouped)
    call TAU_PROFILE_STOP(grouped)
    call TAU_DISABLE_GROUP_NAME("Files")
  end do
  call TAU_PHASE_STOP(phase)
end program
