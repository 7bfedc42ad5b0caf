/* Assembly without unwind tables, called directly and through pointers. Before each call, a decoy
 * leaves return addresses where the assembly's frame will be. Prints each caller's CPU time. */
#include <stdio.h>

#include "clocks.h"

#if defined(__x86_64__)
#define SPIN "1: dec %rdi\n jnz 1b\n"
#define FUNCTION(name, body)                                                                       \
    ".p2align 4\n .globl " #name "\n .type " #name ", @function\n" #name ":\n" body ".size " #name \
    ", .-" #name "\n"
__asm__(
    ".text\n" FUNCTION(leaf, SPIN "ret\n")
        FUNCTION(pushes, "push %rbp\n push %rbx\n sub $1000, %rsp\n xor %ebp, %ebp\n" SPIN
                         "add $1000, %rsp\n pop %rbx\n pop %rbp\n ret\n")
    /* As OpenBLAS's: a table that says nothing, and a stack that is aligned. */
    FUNCTION(
        aligns,
        ".cfi_startproc\n sub $96, %rsp\n mov %rbx, (%rsp)\n mov %rbp, 8(%rsp)\n mov %rsp, %rbx\n"
        "sub $32768, %rsp\n and $-4096, %rsp\n xor %ebp, %ebp\n" SPIN
        "mov %rbx, %rsp\n mov (%rsp), %rbx\n mov 8(%rsp), %rbp\n add $96, %rsp\n ret\n "
        ".cfi_endproc\n")
    /* Its prologue cannot be read. */
    FUNCTION(obscure, "lea -520(%rsp), %rsp\n" SPIN "lea 520(%rsp), %rsp\n ret\n")
    /* Likewise, and it is called through a pointer: nothing can be verified. */
    FUNCTION(hopeless, "lea -520(%rsp), %rsp\n push %rbp\n xor %ebp, %ebp\n" SPIN
                       "pop %rbp\n lea 520(%rsp), %rsp\n ret\n"));
#else
#define SPIN "1: subs x0, x0, 1\n b.ne 1b\n"
#define FUNCTION(name, body)                                                                       \
    ".p2align 4\n .globl " #name "\n .type " #name ", %function\n" #name ":\n" body ".size " #name \
    ", .-" #name "\n"
__asm__(".text\n" FUNCTION(leaf, SPIN "ret\n") FUNCTION(
    pushes,
    "stp x29, x30, [sp, -32]!\n mov x29, 0\n mov x30, 0\n" SPIN "ldp x29, x30, [sp], 32\n ret\n")
            FUNCTION(aligns, ".cfi_startproc\n sub sp, sp, 176\n stp d8, d9, [sp]\n" SPIN
                             "add sp, sp, 176\n ret\n .cfi_endproc\n")
                FUNCTION(obscure, "mov x1, 1\n sub sp, sp, 512\n" SPIN "add sp, sp, 512\n ret\n")
                    FUNCTION(hopeless, "mov x1, x30\n mov x2, x29\n mov x30, 0\n mov x29, 0\n" SPIN
                                       "mov x29, x2\n ret x1\n"));
#endif

typedef void kernel(long spins);
kernel leaf, pushes, aligns, obscure, hopeless;

static void decoy(int depth);
static void (*volatile next_decoy)(int depth) = decoy;

static __attribute__((noipa)) void decoy(int depth)
{
    if (depth)
        next_decoy(depth - 1);
    __asm__ volatile("");
}

#define CALLER(name, call)                                             \
    static __attribute__((noipa)) void name(void)                      \
    {                                                                  \
        double began = cpu_now();                                      \
        for (struct burn burn = {began + 0.25, 0}; burns_on(&burn);) { \
            decoy(3000);                                               \
            call(20000000);                                            \
        }                                                              \
        printf(#name " %f\n", cpu_now() - began);                      \
    }
#define THROUGH_POINTER(function) (*(kernel *volatile[]){function})
CALLER(of_leaf, THROUGH_POINTER(leaf))
CALLER(of_pushes, THROUGH_POINTER(pushes))
CALLER(of_aligns, THROUGH_POINTER(aligns))
CALLER(of_obscure, obscure)
CALLER(of_hopeless, THROUGH_POINTER(hopeless))

int main(void)
{
    of_leaf();
    of_pushes();
    of_aligns();
    of_obscure();
    of_hopeless();
    return 0;
}
