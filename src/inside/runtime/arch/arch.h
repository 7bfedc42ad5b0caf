/* All that the runtime knows about the CPU, besides arch/stubs.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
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

/* Where that call went if it was direct; else 0, or by chance any address. */
static inline uintptr_t direct_call_target(uintptr_t address)
{
    int32_t distance;
    memcpy(&distance, (const uint8_t *)address - sizeof distance, sizeof distance);
    return ((const uint8_t *)address)[-5] == 0xe8 ? address + (uintptr_t)distance : 0;
}

/* Whether code starts by jumping through a table, maybe after endbr64 and with a prefix. */
static inline bool is_linkage_stub(uintptr_t address)
{
    const uint8_t *code = (const uint8_t *)address;
    code += code[0] == 0xf3 && code[1] == 0x0f ? 4 : 0;
    code += code[0] == 0xf2;
    return code[0] == 0xff && code[1] == 0x25;
}

/* These three tell where a signal found its thread. `syscall` leaves its return address in rcx, and
 * a fault sets the resume flag, as an interrupted `rep` does too. */
static inline bool context_left_system_call(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RCX] == context_pc(context);
}

static inline bool context_may_have_faulted(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_EFL] >> 16 & 1;
}

static inline bool context_is_spinning(const ucontext_t *context)
{
    const uint8_t *next = (const uint8_t *)context_pc(context);
    return (uintptr_t)next % 4096 >= 2 && next[-2] == 0xf3 && next[-1] == 0x90; /* pause */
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

static inline uintptr_t direct_call_target(uintptr_t address)
{
    uint32_t call = ((const uint32_t *)address)[-1];
    return call >> 26 == 0x25 ? address - 4 + (uintptr_t)((int32_t)(call << 6) >> 4) : 0; /* bl */
}

/* Linkers describe no stub here, so none passes for a function. */
static inline bool is_linkage_stub(uintptr_t address)
{
    (void)address;
    return false;
}

static inline uint32_t last_instruction(const ucontext_t *context)
{
    return context_pc(context) % 4096 ? ((const uint32_t *)context_pc(context))[-1] : 0;
}

static inline bool context_left_system_call(const ucontext_t *context)
{
    return last_instruction(context) == 0xd4000001; /* svc */
}

static inline bool context_may_have_faulted(const ucontext_t *context)
{
    (void)context;
    return false;
}

static inline bool context_is_spinning(const ucontext_t *context)
{
    uint32_t last = last_instruction(context);
    return last == 0xd503203f || last == 0xd503205f || last == 0xd5033fdf; /* yield, wfe, isb */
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

/* A call as call_with_saved_arguments in arch/stubs.h leaves it. MPI's take up to 14 words. */
#define MOST_ARGUMENTS 14
struct saved_call {
    uintptr_t in_registers[REGISTER_ARGUMENTS];
    uintptr_t anchor, padding, fp, return_address;
    uintptr_t on_stack[MOST_ARGUMENTS - REGISTER_ARGUMENTS];
};

/* Numbered from 1. */
static inline uintptr_t call_argument(const struct saved_call *call, unsigned number)
{
    return number <= REGISTER_ARGUMENTS ? call->in_registers[number - 1]
                                        : call->on_stack[number - 1 - REGISTER_ARGUMENTS];
}

/* A function may change its own arguments, on the stack too. */
static inline void set_call_argument(struct saved_call *call, unsigned number, uintptr_t value)
{
    *(number <= REGISTER_ARGUMENTS ? &call->in_registers[number - 1]
                                   : &call->on_stack[number - 1 - REGISTER_ARGUMENTS]) = value;
}

static inline struct caller caller_of(const struct saved_call *call)
{
    return (struct caller){call->return_address, (uintptr_t)call->on_stack, call->fp, call->anchor};
}

/* Fetches a cache line for writing in one trip, where a load and then a store would take two. */
static inline void prefetch_for_writing(const void *address)
{
#if defined(__x86_64__)
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}
