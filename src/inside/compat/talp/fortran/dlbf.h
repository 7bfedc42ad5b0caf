! What TALP's users need of DLB 3.7's general interface, served by eaves.
! The caller must `use iso_c_binding`. Valid as fixed and as free form.

      include 'dlbf-errors.h'

      interface
        function DLB_Init(cpus, mask, flags) result(answer) bind(c,     &
     &      name='DLB_Init')
          use iso_c_binding
          integer(c_int), value :: cpus
          type(c_ptr), value :: mask
          character(kind=c_char), intent(in) :: flags(*)
          integer(c_int) :: answer
        end function

        function DLB_Finalize() result(answer) bind(c,                  &
     &      name='DLB_Finalize')
          use iso_c_binding
          integer(c_int) :: answer
        end function

        function DLB_SetObserverRole(is_observer) result(answer) bind(c,&
     &      name='DLB_SetObserverRole')
          use iso_c_binding
          logical(c_bool), value :: is_observer
          integer(c_int) :: answer
        end function

        function DLB_GetVariable(flag, text) result(answer) bind(c,     &
     &      name='DLB_GetVariable')
          use iso_c_binding
          character(kind=c_char), intent(in) :: flag(*)
          character(kind=c_char), intent(out) :: text(*)
          integer(c_int) :: answer
        end function

        function DLB_Strerror(code) result(answer) bind(c,              &
     &      name='DLB_Strerror')
          use iso_c_binding
          integer(c_int), value :: code
          type(c_ptr) :: answer
        end function

        function DLB_GetVersion(major, minor, patch) result(answer)     &
     &      bind(c, name='DLB_GetVersion')
          use iso_c_binding
          integer(c_int), intent(out) :: major
          integer(c_int), intent(out) :: minor
          integer(c_int), intent(out) :: patch
          integer(c_int) :: answer
        end function
      end interface
