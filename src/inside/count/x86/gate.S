/* No instruction here changes the flags while they are the program's. */
#include <asm/unistd.h>

#include "count/x86/gate.h"

#define AT_RDI 64
#define AT_RSI 72
#define AT_RBX 88
#define AT_RDX 96
#define AT_RAX 104
#define AT_RSP 120
#define AT_RIP 128
#define AT_FLAGS 136
#define AT_R8 0
#define AT_R10 16
#define RED_ZONE 128
#define TRAP_FLAG 0x100
#define DIRECTION_FLAG 0x400
#define OVERFLOW_FLAG 0x800
#define ALIGNMENT_FLAG 0x40000

.macro label name
    .globl \name
    .hidden \name
\name:
.endm

/* All but rbx, which points to them, and rsp. */
.macro each_register do
    .set offset, 0
    .irp name, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx
        .ifnc \name, rbx
            \do %\name
        .endif
        .set offset, offset + 8
    .endr
.endm

.macro save name
    mov \name, offset(%rbx)
.endm

.macro load name
    mov offset(%rbx), \name
.endm

.macro exit_with number
    movl $\number, %gs:BANK_EXIT
    jmp gate_enter
.endm

/* To the mask at rsi; the old one goes to rdx. */
.macro set_signal_mask
    mov $__NR_rt_sigprocmask, %eax
    mov $2, %edi
    mov $8, %r10d
    syscall
.endm

    .text
label gate_check_in
    exit_with EXIT_NUMBER_CHECK_IN
label gate_jump_miss
    exit_with EXIT_NUMBER_FIRST_MISS
label gate_call_miss
    exit_with (EXIT_NUMBER_FIRST_MISS+1)
label gate_return_miss
    exit_with (EXIT_NUMBER_FIRST_MISS+2)

label gate_enter
    mov %rbx, %gs:BANK_SCRATCH
    mov %gs:BANK_GUEST, %rbx
    each_register save
    mov %gs:BANK_SCRATCH, %rax
    mov %rax, AT_RBX(%rbx)
    mov %rsp, AT_RSP(%rbx)
    /* Once rsp has left a signal stack, the kernel would start the next handler at its top, over
     * the frames that are there. */
    mov GUEST_ON_SIGNAL_STACK(%rbx), %rcx
    jrcxz 1f
    lea all_signals(%rip), %rsi
    lea GUEST_ENTRY_MASK(%rbx), %rdx
    set_signal_mask
1:  mov %rbx, %rsp
    pushfq
    popq AT_FLAGS(%rbx)
    testl $(DIRECTION_FLAG|ALIGNMENT_FLAG), AT_FLAGS(%rbx)
    jz 2f
    call gate_clear_flags
2:  mov %rbx, %rdi
    call dispatch

label gate_leave
    /* popfq would wait for every cache miss before it, so it is only for the unusual flags. */
    testl $(TRAP_FLAG|DIRECTION_FLAG|ALIGNMENT_FLAG), AT_FLAGS(%rbx)
    jz 1f
    pushq AT_FLAGS(%rbx)
    popfq
    jmp 2f
1:  testl $OVERFLOW_FLAG, AT_FLAGS(%rbx)
    setnz %al
    mov AT_FLAGS(%rbx), %ah
    add $127, %al
    sahf
2:  mov AT_RSP(%rbx), %rsp
    mov GUEST_IS_HELD(%rbx), %rcx
    jrcxz 1f
    movq $0, GUEST_IS_HELD(%rbx)
    lea GUEST_MASK(%rbx), %rsi
    mov $0, %edx
    set_signal_mask
1:  mov GUEST_IS_GONE(%rbx), %rcx
    jrcxz 2f
    /* GS is the program's again. */
    lea -RED_ZONE(%rsp), %rsp
    pushq AT_RIP(%rbx)
    each_register load
    mov AT_RBX(%rbx), %rbx
    ret $RED_ZONE
2:  mov AT_RIP(%rbx), %rax
    mov %rax, %gs:BANK_SCRATCH
    each_register load
    mov AT_RBX(%rbx), %rbx
    jmp *%gs:BANK_SCRATCH
label gate_end

label gate_checked_in
    .cfi_startproc
    ret
    .cfi_endproc

label gate_clear_flags
    pushq $0
    popfq
    ret

label gate_clone
    push %rbx
    mov %rdi, %rbx
    mov AT_RAX(%rbx), %rax
    mov AT_RDI(%rbx), %rdi
    mov AT_RSI(%rbx), %rsi
    mov AT_RDX(%rbx), %rdx
    mov AT_R10(%rbx), %r10
    mov AT_R8(%rbx), %r8
    mov %rsp, %r9
    syscall
    test %rax, %rax
    jz 1f
    pop %rbx
    ret
1:  cmp %rsp, %r9 /* Was the child given a stack? */
    je 2f
    mov %rsp, AT_RSP(%rbx)
2:  mov %rbx, %rsp
    mov %rbx, %rdi
    call dispatch_child
    jmp gate_leave

label gate_end_thread
    movl $1, (%rdi)
    mov %rsi, %rdi
    mov $__NR_exit, %eax
    syscall

    .section .rodata
all_signals:
    .quad -1

    .section .note.GNU-stack, "", %progbits
