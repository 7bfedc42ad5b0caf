/* Reads .eh_frame: for one address, how to find the caller's frame. It follows only the canonical
 * frame address (CFA), the frame pointer, the anchor (arch/arch.h) and the return address. Pure and
 * async-signal-safe. The tables are trusted as far as the C++ runtime trusts them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/pages.h"

/* Where a caller's register is. */
enum saved_how {
    SAVED_UNCHANGED,
    SAVED_UNDEFINED, /* for the return address: this is the outermost frame */
    SAVED_AT_CFA,    /* in memory, at `offset` from the CFA or a register of this frame */
    SAVED_AT_SP,
    SAVED_AT_FP,
    SAVED_IN_REGISTER, /* the one numbered `offset` */
    SAVED_UNKNOWN
};

struct saved {
    int32_t offset : 24;
    uint32_t how : 8;
};

struct frame_rule {
    int32_t cfa_offset;
    uint8_t cfa_register;
    bool cfa_is_indirect; /* the CFA is stored at register + offset */
    bool is_signal_frame;
    bool is_known;
    bool has_no_rows; /* the function has a description, which never changes the rule */
    bool is_guess;    /* see runtime/guess.h */
    struct saved fp, anchor, return_address;
};

static inline bool rule_is_exact(const struct frame_rule *rule)
{
    return rule->is_known && !rule->is_guess;
}

/* `table` is the object's .eh_frame_hdr. Returns the start of the range that holds `pc`. If no
 * range does, the rule is not known, and the result is the start of the gap, or 0. */
uintptr_t cfi_find_rule(const uint8_t *table, uintptr_t pc, struct frame_rule *rule);
/* The range that holds `pc`, or else the gap; one at either end is open. */
struct address_range cfi_find_range(const uint8_t *table, uintptr_t pc);

/* As cfi_find_rule, in an .eh_frame that has no index; 0 if no range holds `pc`. It reads nothing
 * outside the section. */
uintptr_t cfi_search_section(struct address_range section, uintptr_t pc, struct frame_rule *rule);
