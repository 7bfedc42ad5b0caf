! io dump: a field is written as text.
program formatted
    implicit none
    real(8) :: field(400000), began, now
    integer :: i
    field = [(sqrt(real(i, 8)), i = 1, size(field))]
    call cpu_time(began)
    now = began
    do while (now - began < 0.3)
        do i = 1, 20
            field = sqrt(field + 1)
        end do
        call cpu_time(now)
    end do
    call dump(field, size(field), command_argument_count() > 0)
end program

subroutine dump(field, length, is_fixed)
    implicit none
    integer, intent(in) :: length
    real(8), intent(in) :: field(length)
    logical, intent(in) :: is_fixed
    integer :: unit
    if (is_fixed) then
        open (newunit=unit, file="field.bin", access="stream")
        write (unit) field
    else
        open (newunit=unit, file="field.txt")
        write (unit, "(es24.16)") field
    end if
    close (unit, status="delete")
end subroutine
