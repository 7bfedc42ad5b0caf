! allocation smooth: automatic arrays come from the heap.
program temporaries
    implicit none
    real(8) :: cell(300) = 1, kept(300, 3)
    integer :: step
    logical :: is_fixed
    is_fixed = command_argument_count() > 0
    do step = 1, 5000000
        if (is_fixed) then
            call mix(cell, kept(:, 1), kept(:, 2), kept(:, 3))
        else
            call smooth(cell, size(cell))
        end if
    end do
    if (cell(1) < 0) print *, cell(1)
end program

subroutine smooth(cell, length)
    implicit none
    integer, intent(in) :: length
    real(8), intent(inout) :: cell(length)
    real(8) :: left(length), middle(length), right(length)
    call mix(cell, left, middle, right)
end subroutine

subroutine mix(cell, left, middle, right)
    implicit none
    real(8), intent(inout) :: cell(*), left(*), middle(*), right(*)
    integer :: i
    do i = 1, 60
        left(i) = cell(i) / 4
        middle(i) = cell(i) / 2
        right(i) = cell(i) / 4
        cell(i) = left(i) + middle(i) + right(i)
    end do
end subroutine
