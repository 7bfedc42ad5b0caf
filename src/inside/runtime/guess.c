#include "runtime/guess.h"

#include "runtime/arch/prologue.h"
#include "runtime/objects.h"

#define SCANNED_WORDS 8192
#define REGISTERS 32
#define FIRST_VARIABLES 32
#define LONGEST_KERNEL 131072
#define SAVED_BY_KERNEL 40 /* bytes, at least */

/* Generated code is in no object, and only what it calls may look for it. */
static bool is_code(uintptr_t address, size_t size, bool may_be_generated)
{
    struct object object;
    if (!object_find(address, &object))
        return may_be_generated && bytes_are_readable(address, size);
    const ElfW(Phdr) *part = object_part(&object, address);
    return part && part->p_flags & PF_X && object_part(&object, address + size - 1) == part;
}

/* The call that would return to the cursor. Its target is past any linkage stub. */
static struct call call_at(const struct cursor *cursor, bool may_be_generated)
{
    uintptr_t address = cursor->pc + 1;
    if (!is_code(address - LONGEST_CALL, LONGEST_CALL, may_be_generated))
        return (struct call){0};
    struct call call = call_before(address);
    if (call.target && !is_code(call.target, 16, may_be_generated))
        return (struct call){0};
    call.slot = call.target ? slot_of_stub(call.target) : call.slot;
    if (call.slot)
        call.target = bytes_are_readable(call.slot, sizeof call.slot) ? *(uintptr_t *)call.slot : 0;
    return call;
}

static bool step_to_call(struct cursor *cursor, struct frame_rule rule, bool may_be_generated)
{
    struct cursor next = *cursor;
    if (cursor_step(&next, &rule) != STEP_CALLER || !call_at(&next, may_be_generated).is_call)
        return false;
    *cursor = next;
    return true;
}

/* Further up a stack there are no registers to try. */
static enum step step_plainly(struct cursor *cursor, const struct code_info *info)
{
    if (rule_is_exact(&info->rule))
        return cursor_step(cursor, &info->rule);
    return step_to_call(cursor, info->rule, !info->code.module) ||
                   step_to_call(cursor, RULE_OF_FRAME_POINTER, true)
               ? STEP_CALLER
               : STEP_LOST;
}

static bool reaches_root(struct cursor cursor)
{
    enum step step = STEP_CALLER;
    for (int steps = 0; step == STEP_CALLER && steps < MOST_UNWOUND_FRAMES; steps++) {
        struct code_info info = unwind_look_up(cursor.pc);
        step = step_plainly(&cursor, &info);
    }
    return step == STEP_ROOT;
}

/* Without tables, all that is known is the gap that the function lies in. */
static bool may_call(struct call call, uintptr_t pc, const struct code_info *callee)
{
    return !call.target || (call.target <= pc && pc - call.target <= callee->code.into_function);
}

enum proof { ANY_CALL, CALL_OF_IT };

static bool try_rule(struct cursor *cursor, const struct code_info *info, struct frame_rule rule,
                     enum proof proof)
{
    struct cursor next = *cursor;
    bool is_generated = !info->code.module;
    if (!step_to_call(&next, rule, is_generated || rule.cfa_register == DWARF_FP) ||
        (proof == CALL_OF_IT && !may_call(call_at(&next, true), cursor->pc, info)) ||
        !reaches_root(next))
        return false;
    *cursor = next;
    return true;
}

static bool try_base(struct cursor *cursor, const struct code_info *info, uintptr_t base)
{
    struct cursor next = *cursor;
    if (base <= cursor->sp || !range_holds(cursor->stack, base))
        return false;
    struct frame_rule rule = info->rule;
    rule.cfa_register = DWARF_SP;
    next.sp = base;
    if (!try_rule(&next, info, rule, CALL_OF_IT))
        return false;
    *cursor = next;
    return true;
}

/* Code that aligns its stack keeps the old pointer in a register, or among its first variables. */
static bool try_each_base(struct cursor *cursor, const struct code_info *info)
{
    bool is_found = try_rule(cursor, info, info->rule, CALL_OF_IT);
    for (unsigned number = 0; !is_found && number < REGISTERS; number++)
        is_found = try_base(cursor, info, cursor_register(cursor, number));
    const uintptr_t *words = (const uintptr_t *)cursor->sp;
    for (unsigned i = 0;
         !is_found && i < FIRST_VARIABLES && range_holds(cursor->stack, (uintptr_t)&words[i]); i++)
        is_found = try_base(cursor, info, words[i]);
    return is_found;
}

/* A stale call of this function was made by one that has returned, so the call above it is of
 * another. */
static bool caller_was_called(struct cursor cursor)
{
    uintptr_t pc = cursor.pc;
    struct code_info caller = unwind_look_up(pc);
    return step_plainly(&cursor, &caller) == STEP_CALLER &&
           may_call(call_at(&cursor, true), pc, &caller);
}

/* Only a call that names this very function will do. */
static bool scan_stack(struct cursor *cursor, const struct code_info *info)
{
    uintptr_t end = MIN(cursor->stack.high, cursor->sp + SCANNED_WORDS * sizeof end);
    for (uintptr_t at = cursor->sp; range_holds(cursor->stack, at) && at < end; at += sizeof at) {
        struct call call = call_at(
            &(struct cursor){.pc = plain_return_address(*(const uintptr_t *)at) - 1}, false);
        if (!call.target || !may_call(call, cursor->pc, info) ||
            !is_code(call.target, LONGEST_PROLOGUE, false))
            continue;
        struct frame_rule rule = prologue_rule(call.target, cursor->pc);
        rule.cfa_register = DWARF_SP;
        rule.cfa_offset = (int32_t)(at - cursor->sp) - rule.return_address.offset;
        struct cursor next = *cursor;
        if (rule.return_address.how == SAVED_AT_CFA && try_rule(&next, info, rule, CALL_OF_IT) &&
            caller_was_called(next)) {
            *cursor = next;
            return true;
        }
    }
    return false;
}

/* Kernels that a library writes as it runs, as oneDNN does, start by saving registers. */
static bool try_nameless(struct cursor *cursor, const struct code_info *info)
{
    uintptr_t pc = cursor->pc, start = pc & ~(uintptr_t)15;
    if (!bytes_are_readable(start, 32))
        return false;
    for (; cursor->context && pc - start < LONGEST_KERNEL; start -= 16) {
        if (start % SMALL_PAGE == SMALL_PAGE - 16 && !page_is_readable(start))
            return false;
        struct frame_rule rule = prologue_rule(start, pc);
        if (rule.cfa_offset >= SAVED_BY_KERNEL &&
            (start % SMALL_PAGE == 0 || may_start_function(start)))
            return try_rule(cursor, info, with_later_room(rule, start, pc), ANY_CALL) ||
                   try_rule(cursor, info, rule, ANY_CALL);
    }
    return false;
}

/* The likelier and the stricter first. A jump from another function leaves a call of that. */
static bool guess(struct cursor *cursor, const struct code_info *info)
{
    if (!info->code.module)
        return try_rule(cursor, info, info->rule, ANY_CALL) ||
               try_rule(cursor, info, RULE_OF_FRAME_POINTER, ANY_CALL) ||
               try_nameless(cursor, info);
    return try_each_base(cursor, info) ||
           (cursor->context && try_rule(cursor, info, RULE_AT_ENTRY, CALL_OF_IT)) ||
           try_rule(cursor, info, RULE_OF_FRAME_POINTER, CALL_OF_IT) || scan_stack(cursor, info) ||
           try_rule(cursor, info, info->rule, ANY_CALL) ||
           try_rule(cursor, info, RULE_OF_FRAME_POINTER, ANY_CALL);
}

/* Inline assembly may have moved the stack pointer under a rule that is otherwise right. */
static bool is_return(const struct cursor *cursor)
{
    struct code_info info = unwind_look_up(cursor->pc);
    return rule_is_exact(&info.rule) || call_at(cursor, true).is_call;
}

enum step step_or_guess(struct cursor *cursor, const struct code_info *info)
{
    if (cursor->has_guessed)
        return step_plainly(cursor, info);
    struct cursor next = *cursor;
    enum step step = rule_is_exact(&info->rule) ? cursor_step(&next, &info->rule) : STEP_LOST;
    if (step == STEP_ROOT || (step == STEP_CALLER && (!cursor->context || is_return(&next)))) {
        *cursor = next;
        return step;
    }
    cursor->has_guessed = guess(cursor, info);
    return cursor->has_guessed ? STEP_CALLER : STEP_LOST;
}
