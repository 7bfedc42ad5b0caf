/* Rules for well-known code whose unwind tables are missing or wrong. Async-signal-safe. */
#pragma once

#include "runtime/cfi.h"

#if defined(__aarch64__)

#include <string.h>

#include "base/pages.h"
#include "runtime/arch/prologue.h"

#define BRANCH_TO_X17 0xd61f0220
#define LONGEST_STUB 6

static inline bool instructions_are(uintptr_t at, const uint32_t *expected, size_t count)
{
    size_t size = count * sizeof *expected;
    return page_is_readable(at & ~(SMALL_PAGE - 1)) &&
           page_is_readable((at + size - 1) & ~(SMALL_PAGE - 1)) &&
           !memcmp((const void *)at, expected, size);
}

/* Linkers describe no PLT here. Its stubs leave the stack and the link register alone. */
static inline bool is_in_stub(uintptr_t pc)
{
    for (uintptr_t i = 0; pc % 4 == 0 && i < LONGEST_STUB; i++)
        if (instructions_are(pc + 4 * i, &(uint32_t){BRANCH_TO_X17}, 1))
            return true;
    return false;
}

/* LLVM 14's __kmp_invoke_microtask, which calls each OpenMP body, has a table without rows. */
static inline bool is_in_invoker(uintptr_t pc, uintptr_t start)
{
    /* stp x29, x30, [sp, -16]!; stp x19, x20, [sp, -16]!; mov x29, sp */
    static const uint32_t prologue[] = {0xa9bf7bfd, 0xa9bf53f3, 0x910003fd};
    return pc >= start + sizeof prologue && instructions_are(start, prologue, 3);
}

/* `start` and `rule` are what cfi_find_rule gave for `pc`. */
static inline void repair_rule(uintptr_t pc, uintptr_t start, struct frame_rule *rule)
{
    if (!rule->is_known && is_in_stub(pc))
        *rule = RULE_AT_ENTRY;
    else if (rule->return_address.how == SAVED_IN_REGISTER && is_in_invoker(pc, start))
        *rule = (struct frame_rule){.cfa_register = DWARF_FP,
                                    .cfa_offset = 32,
                                    .is_known = true,
                                    .fp = {-16, SAVED_AT_CFA},
                                    .return_address = {-8, SAVED_AT_CFA}};
}

#else

static inline void repair_rule(uintptr_t pc, uintptr_t start, struct frame_rule *rule)
{
    (void)pc, (void)start, (void)rule;
}

#endif
