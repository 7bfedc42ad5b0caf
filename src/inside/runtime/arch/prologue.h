/* Reads the few instructions that open a frame or make a call, for code whose unwind tables say
 * nothing. The bytes must be readable. Pure and async-signal-safe. */
#pragma once

#include "base/macros.h"
#include "runtime/arch/arch.h"
#include "runtime/cfi.h"

#define LONGEST_PROLOGUE 160 /* bytes; so many may be read past its start */

struct call {
    bool is_call;
    uintptr_t target, slot; /* where it goes, or the word that says so; both 0 if neither is told */
};

static inline void note_saved(struct frame_rule *rule, unsigned number, int32_t above_sp)
{
    struct saved *saved = number == DWARF_FP       ? &rule->fp
                          : number == DWARF_ANCHOR ? &rule->anchor
                                                   : NULL;
    if (saved && saved->how == SAVED_UNCHANGED)
        *saved = (struct saved){above_sp - rule->cfa_offset, SAVED_AT_CFA};
}

#if defined(__x86_64__)

#define LONGEST_CALL 8
#define RULE_AT_ENTRY                              \
    ((struct frame_rule){.cfa_offset = 8,          \
                         .cfa_register = DWARF_SP, \
                         .is_known = true,         \
                         .return_address = {-8, SAVED_AT_CFA}})

static inline int32_t operand_at(const uint8_t *code)
{
    int32_t operand;
    memcpy(&operand, code, sizeof operand);
    return operand;
}

static inline uint8_t dwarf_number(unsigned encoded, bool is_extended)
{
    static const uint8_t numbers[] = {0, 2, 1, DWARF_ANCHOR, DWARF_SP, DWARF_FP, 4, 5};
    return is_extended ? 8 + (encoded & 7) : numbers[encoded & 7];
}

/* Returns the instruction's length, or 0 if it is none that a prologue has. */
static inline unsigned read_prologue_instruction(const uint8_t *code, struct frame_rule *rule)
{
    bool is_wide = (code[0] & 0xfa) == 0x48;
    unsigned prefix = code[0] == 0x41;
    if ((code[prefix] & 0xf8) == 0x50) { /* push */
        rule->cfa_offset += 8;
        note_saved(rule, dwarf_number(code[prefix], prefix), 0);
        return prefix + 1;
    }
    if (code[0] == 0x48 && (code[1] | 2) == 0x83 && code[2] == 0xec) { /* sub from rsp */
        rule->cfa_offset +=
            CLAMP(code[1] == 0x83 ? (int8_t)code[3] : operand_at(code + 3), 0, 1 << 20);
        return code[1] == 0x83 ? 4 : 7;
    }
    if (is_wide && code[1] == 0x89 && (code[2] & 0x87) == 0x04 && code[3] == 0x24) { /* store */
        note_saved(rule, dwarf_number(code[2] >> 3, code[0] & 4),
                   code[2] & 0x40 ? (int8_t)code[4] : 0);
        return code[2] & 0x40 ? 5 : 4;
    }
    if (is_wide && (code[1] | 2) == 0x8b && code[2] >= 0xc0) { /* a move between registers */
        uint8_t ends[] = {dwarf_number(code[2] >> 3, code[0] & 4),
                          dwarf_number(code[2], code[0] & 1)};
        bool copies_sp = ends[code[1] == 0x8b] == DWARF_SP;
        rule->cfa_register = copies_sp ? ends[code[1] != 0x8b] : rule->cfa_register;
        return copies_sp ? 0 : 3; /* What happens to the stack pointer no longer matters. */
    }
    if (!memcmp(code, "\xf3\x0f\x1e\xfa", 4)) /* endbr64 */
        return 4;
    return memcmp(code, "\xc5\xf8\x77", 3) ? 0 : 3; /* vzeroupper */
}

/* A frame may grow once more, after instructions that are not known here. */
static inline struct frame_rule with_later_room(struct frame_rule rule, uintptr_t start,
                                                uintptr_t pc)
{
    const uint8_t *code = (const uint8_t *)start,
                  *end = (const uint8_t *)MIN(pc, start + 4 * (uintptr_t)LONGEST_PROLOGUE);
    for (unsigned length;
         code < end && (length = read_prologue_instruction(code, &(struct frame_rule){0}));)
        code += length;
    while (code < end && !(code[0] == 0x48 && (code[1] | 2) == 0x83 && code[2] == 0xec))
        code++;
    if (code < end)
        read_prologue_instruction(code, &rule);
    return rule;
}

/* After a return, or aligned after padding. */
static inline bool may_start_function(uintptr_t address)
{
    uint8_t before = ((const uint8_t *)address)[-1];
    return before == 0xc3 || (address % 16 == 0 && (before == 0x90 || before == 0xcc || !before));
}

static inline struct call call_before(uintptr_t address)
{
    const uint8_t *end = (const uint8_t *)address;
    if (end[-6] == 0xff && end[-5] == 0x15)
        return (struct call){true, .slot = address + (uintptr_t)operand_at(end - 4)};
    for (int length = 2; length < LONGEST_CALL; length++) {
        unsigned mode = end[1 - length] >> 6, has_index = mode != 3 && (end[1 - length] & 7) == 4;
        bool has_no_base = !mode && has_index && length > 2 && (end[2 - length] & 7) == 5;
        int displacement = mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0;
        if (end[-length] == 0xff && (end[1 - length] & 0x38) == 0x10 &&
            length == 2 + (int)has_index + displacement && end[-5] != 0xe8)
            return (struct call){.is_call = true};
    }
    return (struct call){end[-5] == 0xe8, .target = direct_call_target(address)};
}

/* The word through which a linkage stub jumps, or 0. */
static inline uintptr_t slot_of_stub(uintptr_t address)
{
    const uint8_t *jump = is_linkage_stub(address) ? memchr((const void *)address, 0x25, 8) : NULL;
    return jump ? (uintptr_t)jump + 5 + (uintptr_t)operand_at(jump + 1) : 0;
}

#elif defined(__aarch64__)

#define LONGEST_CALL 4
#define DWARF_LINK 30
#define RULE_AT_ENTRY                              \
    ((struct frame_rule){.cfa_register = DWARF_SP, \
                         .is_known = true,         \
                         .return_address = {DWARF_LINK, SAVED_IN_REGISTER}})

static inline void note_stored(struct frame_rule *rule, unsigned number, int32_t above_sp)
{
    note_saved(rule, number, above_sp);
    if (number == DWARF_LINK)
        rule->return_address = (struct saved){above_sp - rule->cfa_offset, SAVED_AT_CFA};
}

static inline unsigned read_prologue_instruction(const uint8_t *code, struct frame_rule *rule)
{
    uint32_t bits = *(const uint32_t *)code;
    if ((bits & 0xff8003ff) == 0xd10003ff) /* sub from sp */
        rule->cfa_offset += (int32_t)(bits >> 10 & 0xfff) << (bits >> 22 & 1 ? 12 : 0);
    if ((bits & 0xff4003e0) == 0xa90003e0 || (bits & 0xff4003e0) == 0x6d0003e0) { /* stp at sp */
        int32_t offset = (int32_t)(bits << 10) >> 25 << 3;
        bool moves_sp = bits >> 23 & 1, is_general = bits >> 31;
        rule->cfa_offset -= moves_sp ? offset : 0;
        for (int half = 0; half < 2 && is_general; half++)
            note_stored(rule, bits >> 10 * half & 31, (moves_sp ? 0 : offset) + 8 * half);
    }
    return (bits & 0x1c000000) == 0x14000000 && bits >> 22 != 0x354 ? 0 : 4; /* up to a branch */
}

static inline struct frame_rule with_later_room(struct frame_rule rule, uintptr_t start,
                                                uintptr_t pc)
{
    (void)start, (void)pc;
    return rule;
}

static inline bool may_start_function(uintptr_t address)
{
    uint32_t before = address % 4 ? 1 : ((const uint32_t *)address)[-1];
    return before == 0xd65f03c0 || (address % 16 == 0 && (before == 0xd503201f || !before));
}

static inline struct call call_before(uintptr_t address)
{
    uintptr_t target = address % 4 ? 0 : direct_call_target(address);
    return (struct call){target || (address % 4 == 0 && returns_from_indirect_call(address)),
                         .target = target};
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static inline uintptr_t slot_of_stub(uintptr_t address)
{
    const uint32_t *code = (const uint32_t *)address;
    if ((code[0] & 0x9f00001f) != 0x90000010 || (code[1] & 0xffc003ff) != 0xf9400211)
        return 0;
    int64_t pages = (int32_t)(code[0] << 8) >> 13 << 2 | (code[0] >> 29 & 3);
    return (address & ~(uintptr_t)0xfff) + (uintptr_t)(pages * 4096) + 8 * (code[1] >> 10 & 0xfff);
}

#endif

/* Both CPUs keep the caller's frame pointer, and then the return address, at their own. */
#define RULE_OF_FRAME_POINTER                       \
    ((struct frame_rule){.cfa_offset = 16,          \
                         .cfa_register = DWARF_FP,  \
                         .is_known = true,          \
                         .fp = {-16, SAVED_AT_CFA}, \
                         .return_address = {-8, SAVED_AT_CFA}})

/* What the instructions from the start of a function up to `pc` have done to its frame. */
static inline struct frame_rule prologue_rule(uintptr_t start, uintptr_t pc)
{
    struct frame_rule rule = RULE_AT_ENTRY;
    uintptr_t end = MIN(pc, start + LONGEST_PROLOGUE - 8);
    for (unsigned length = 1; length && start < end; start += length)
        length = read_prologue_instruction((const uint8_t *)start, &rule);
    rule.is_guess = true;
    return rule;
}
