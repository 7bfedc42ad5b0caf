/* An entry point for every MPI symbol. Each passes its struct mpi_entry to mpi_forward. */
#include "runtime/arch/stubs.h"

function_begin mpi_dispatch
    .hidden mpi_dispatch
    call_with_saved_arguments mpi_forward
function_end mpi_dispatch

.set slot, 0

.macro mpi_entry symbol, call, is_fortran, is_large
    .section .rodata
    .balign 2
.Lentry_\symbol:
    .short slot, \call
    .byte \is_fortran, \is_large
    .asciz "\symbol"
    .set slot, slot + 1
function_begin \symbol
    jump_with_address .Lentry_\symbol, mpi_dispatch
function_end \symbol
.endm

#include "mpi_entries.inc"

    .bss
    .globl mpi_targets
    .hidden mpi_targets
    .balign 8
mpi_targets:
    .zero 8 * slot
