! eaves's stand-in for GPTL 8. The module has no object code.
module gptl
  implicit none
  include 'gptl.inc'
end module gptl
