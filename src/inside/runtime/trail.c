#include "runtime/trail.h"

#include "runtime/process.h"

void trail_begin(struct trail *trail, struct caller from, struct address_range stack)
{
    trail->from = from;
    trail->top = from.sp >= stack.low && from.sp < stack.high ? stack.high : 0;
    trail->fp_address = trail->count = trail->needs_fp = 0;
    trail->generation = LOAD(process.generation);
}

static void add_word(struct trail *trail, uintptr_t address)
{
    if (trail->count == LONGEST_TRAIL || address < trail->from.sp ||
        address + sizeof address > trail->top) {
        trail->top = 0;
        return;
    }
    trail->words[trail->count].address = address;
    trail->words[trail->count++].value = *(const uintptr_t *)address;
}

/* A saved frame pointer matters only once a frame uses it; elsewhere it may hold any variable. */
void trail_add_step(struct trail *trail, const struct frame_rule *rule, uintptr_t sp)
{
    bool uses_fp = rule->cfa_register == DWARF_FP;
    if (rule->cfa_is_indirect || rule->cfa_register == DWARF_ANCHOR || rule->is_signal_frame ||
        rule->return_address.how != SAVED_AT_CFA ||
        (rule->fp.how != SAVED_UNCHANGED && rule->fp.how != SAVED_AT_CFA))
        trail->top = 0;
    if (uses_fp && trail->fp_address)
        add_word(trail, trail->fp_address);
    trail->needs_fp |= uses_fp && !trail->fp_address;
    add_word(trail, sp + (uintptr_t)rule->return_address.offset);
    if (rule->fp.how == SAVED_AT_CFA)
        trail->fp_address = sp + (uintptr_t)rule->fp.offset;
}
