/* Time spent below frames that are found through rbx: the dynamic linker's lazy binding, and a
 * realigned frame of the kind that Intel's classic compilers make. Prints each CPU time.
 * With LIBRARY, this is the library whose function is slow to bind. */
#include <stdio.h>

#include "clocks.h"

#ifdef LIBRARY

static void do_nothing(void)
{
}

static void (*choose_slowly(void))(void)
{
    BURN(0.2);
    return do_nothing;
}

void bound_late(void) __attribute__((ifunc("choose_slowly")));

#else

#include <mpi.h>

void bound_late(void);

/* Calls function(argument). */
void realigned(MPI_Comm argument, int (*function)(MPI_Comm));
__asm__(".text; .type realigned, @function; realigned: .cfi_startproc\n"
        "push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
        "mov %rsp, %rbx; .cfi_def_cfa_register %rbx\n"
        "and $-64, %rsp; call *%rsi\n"
        "mov %rbx, %rsp; pop %rbx; .cfi_def_cfa %rsp, 8; .cfi_restore %rbx\n"
        "ret; .cfi_endproc; .size realigned, . - realigned");

static int compute_then_wait(MPI_Comm world)
{
    __asm__ volatile("xor %%ebx, %%ebx" : : : "rbx");
    BURN(0.3);
    return MPI_Barrier(world) + 1;
}

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double began = cpu_now();
    bound_late();
    double bound = cpu_now();
    realigned(MPI_COMM_WORLD, rank ? compute_then_wait : MPI_Barrier);
    printf("%f %f\n", bound - began, cpu_now() - bound);
    return MPI_Finalize();
}

#endif
