/* Assembler macros for the thousands of tiny entry points that differ only in one constant. */
/* clang-format off */
#pragma once

#define TASK_THUNKS 2048
#define TASK_THUNK_SIZE 16
#define ENTRY_NAME_SIZE 29

#ifdef __ASSEMBLER__

.section .note.GNU-stack, "", %progbits

.macro function_begin name
    .text
    .globl \name
    .type \name, %function
    .balign 16
\name:
    .cfi_startproc
.endm

.macro function_end name
    .cfi_endproc
    .size \name, . - \name
.endm

#if defined(__x86_64__)

.macro jump_with_address address, target
    leaq \address(%rip), %r11
    jmp \target
.endm

.macro jump_with_second_argument number, target
    movl $\number, %esi
    jmp \target
.endm

/* Calls target(address, frame), where the frame is a struct saved_call. */
.macro call_with_saved_arguments target
    pushq %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    subq $64, %rsp
    .cfi_def_cfa_offset 80
    movq %rdi, 0(%rsp)
    movq %rsi, 8(%rsp)
    movq %rdx, 16(%rsp)
    movq %rcx, 24(%rsp)
    movq %r8, 32(%rsp)
    movq %r9, 40(%rsp)
    movq %rbx, 48(%rsp)
    movq %r11, %rdi
    movq %rsp, %rsi
    call \target
    addq $72, %rsp
    .cfi_def_cfa_offset 8
    .cfi_restore %rbp
    ret
.endm

#elif defined(__aarch64__)

.macro jump_with_address address, target
    adrp x9, \address
    add x9, x9, :lo12:\address
    b \target
.endm

.macro jump_with_second_argument number, target
    mov w1, \number
    b \target
.endm

.macro call_with_saved_arguments target
    sub sp, sp, 96
    .cfi_def_cfa_offset 96
    stp x29, x30, [sp, 80]
    .cfi_offset 29, -16
    .cfi_offset 30, -8
    stp x0, x1, [sp, 0]
    stp x2, x3, [sp, 16]
    stp x4, x5, [sp, 32]
    stp x6, x7, [sp, 48]
    str x19, [sp, 64]
    mov x0, x9
    mov x1, sp
    bl \target
    ldp x29, x30, [sp, 80]
    add sp, sp, 96
    .cfi_def_cfa_offset 0
    .cfi_restore 29
    .cfi_restore 30
    ret
.endm

#endif

/* The way from a source's entry points to its function that takes a struct entry and the call. */
.macro dispatcher forward
function_begin \forward\()_dispatch
    .hidden \forward\()_dispatch
    call_with_saved_arguments \forward
function_end \forward\()_dispatch
.endm

/* Interposes a function of libc: see runtime/entries.h. `label` is for one with a version. */
.macro interpose forward, name, kind, operation=0, argument=0, label
    .section eaves_entries, "aw"
    .balign 8
.Lentry_\name\label:
    .quad 0
    .byte \kind, \operation, \argument
1:  .asciz "\name"
    .zero ENTRY_NAME_SIZE - (. - 1b)
function_begin \name\label
    jump_with_address .Lentry_\name\label, \forward\()_dispatch
function_end \name\label
.endm

#endif
