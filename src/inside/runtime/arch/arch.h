/* All that the runtime knows about the CPU, besides arch/stubs.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* The anchor is a second frame pointer, for frames that realign the stack: the dynamic linker's
 * lazy binding, and those of Intel's classic compilers. */
#if defined(__x86_64__)

#define DWARF_ANCHOR 3
#define DWARF_FP 6
#define DWARF_SP 7
#define REGISTER_ARGUMENTS 6

static inline uintptr_t context_pc(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

/* By DWARF number; 0 for one that holds no address. */
static inline uintptr_t context_register(const ucontext_t *context, unsigned number)
{
    static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                     REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15};
    return number < sizeof places ? (uintptr_t)context->uc_mcontext.gregs[places[number]] : 0;
}

static inline uintptr_t plain_return_address(uintptr_t address)
{
    return address;
}

/* Whether the call before a return address went through a register. A direct one ends in two bytes
 * of sign. */
static inline bool returns_from_indirect_call(uintptr_t address)
{
    const uint8_t *end = (const uint8_t *)address;
    return end[-2] == 0xff && (end[-1] & 0xf8) == 0xd0;
}

#elif defined(__aarch64__)

#define DWARF_ANCHOR 19
#define DWARF_FP 29
#define DWARF_SP 31
#define REGISTER_ARGUMENTS 8

static inline uintptr_t context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

static inline uintptr_t context_register(const ucontext_t *context, unsigned number)
{
    if (number == DWARF_SP)
        return context->uc_mcontext.sp;
    return number < DWARF_SP ? context->uc_mcontext.regs[number] : 0;
}

static inline bool returns_from_indirect_call(uintptr_t address)
{
    return (((const uint32_t *)address)[-1] & 0xfffffc1f) == 0xd63f0000; /* blr */
}

/* Without its pointer-authentication code. */
static inline uintptr_t plain_return_address(uintptr_t address)
{
    return address & ((UINT64_C(1) << 48) - 1);
}

#endif

/* Enough of a suspended frame to unwind from it. */
struct caller {
    uintptr_t return_address, sp, fp;
    uintptr_t anchor; /* 0 if unknown */
};

/* The caller of the function in which this is written, which must not be inlined. */
#define CALLER()                                                                               \
    ((struct caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(), \
                     *(uintptr_t *)__builtin_frame_address(0), 0})

/* Fetches a cache line for writing in one trip, where a load and then a store would take two. */
static inline void prefetch_for_writing(const void *address)
{
#if defined(__x86_64__)
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}
