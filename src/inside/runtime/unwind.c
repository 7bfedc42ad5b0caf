#include "runtime/unwind.h"

#include <sys/auxv.h>

#include "base/hash.h"
#include "base/pages.h"
#include "runtime/arch/prologue.h"
#include "runtime/arch/repair.h"
#include "runtime/generated.h"
#include "runtime/modules.h"
#include "runtime/process.h"

#define CACHE_BITS 11
#define LONGEST_FUNCTION 262144 /* whose start is looked for */

/* Popped registers are still described as saved, just below the stack pointer. */
#define RED_ZONE 128

union described {
    struct code_info info;
    uint64_t words[(sizeof(struct code_info) + 7) / 8];
};

/* Shared by all threads. `version` is odd during a write; nobody ever waits for one. Each word is
 * released and acquired, so a reader that sees a part of a write also sees its version. */
static struct cache_entry {
    alignas(64) uint32_t version;
    uint32_t generation;
    uintptr_t pc;
    union described described;
} cache[1 << CACHE_BITS];

/* Without a table, the nearest place before it that looks like a prologue. A large
 * function is aligned. */
static uintptr_t likely_start(uintptr_t gap, uintptr_t pc)
{
    for (uintptr_t at = pc; at > gap && pc - at < LONGEST_FUNCTION;
         at = pc - at < SMALL_PAGE ? at - 1 : (at - 1) & ~(uintptr_t)15)
        if (may_start_function(at) && prologue_rule(at, pc).cfa_offset > RULE_AT_ENTRY.cfa_offset)
            return at;
    return gap;
}

/* Assembly often has a description with no rows, which is right only if it never opens a frame. */
static void complete_rule(const ElfW(Phdr) * part, uintptr_t start, uintptr_t pc,
                          struct frame_rule *rule)
{
    if ((rule->is_known && (!rule->has_no_rows || rule->return_address.how == SAVED_UNDEFINED)) ||
        !part || !(part->p_flags & PF_X) || !bytes_are_readable(pc, LONGEST_CALL + 8))
        return;
    struct frame_rule guessed = prologue_rule(rule->is_known ? start : likely_start(start, pc), pc);
    if (!rule->is_known || guessed.cfa_offset > RULE_AT_ENTRY.cfa_offset)
        *rule = guessed;
}

/* The loader's first instructions, which call all libraries' constructors, have no description. */
static bool starts_process(const struct object *object, uintptr_t gap, uintptr_t pc)
{
    uintptr_t base = object->map->l_addr;
    if (!base || base != getauxval(AT_BASE))
        return false;
    uintptr_t entry = base + ((const ElfW(Ehdr) *)base)->e_entry;
    return gap <= entry && entry <= pc;
}

static struct code_info describe(uintptr_t pc)
{
    KEEP_ERRNO;
    struct code_info info = {.code.address = pc};
    struct object object;
    if (!object_find(pc, &object)) {
        uintptr_t function = generated_find_rule(pc, &info.rule);
        info.code.into_function = function ? (uint32_t)(pc - function) : 0;
        return info;
    }
    uintptr_t start = cfi_find_rule(object_segment(&object, PT_GNU_EH_FRAME), pc, &info.rule);
    repair_rule(pc, start, &info.rule);
    const ElfW(Phdr) *part = object_part(&object, pc);
    if (part) /* Code before the first description starts with its segment, as in the counts. */
        start = MAX(start, object.map->l_addr + part->p_vaddr);
    if (!info.rule.is_known && starts_process(&object, start, pc))
        info.rule = (struct frame_rule){.is_known = true, .return_address.how = SAVED_UNDEFINED};
    complete_rule(part, start, pc, &info.rule);
    const struct segment_module *module = module_of(&object);
    info.role = module ? module->role : module_role_of(&object);
    if (module) {
        info.code.module = segment_offset(&process.segment, module);
        info.code.address = pc - object.map->l_addr;
        info.code.into_function = (uint32_t)(start ? pc - start : info.code.address);
    }
    return info;
}

struct code_info unwind_look_up(uintptr_t pc)
{
    struct cache_entry *entry = &cache[hash_word(pc) >> (64 - CACHE_BITS)];
    uint32_t generation = LOAD(process.generation), version = LOAD(entry->version);
    union described copy;
    for (size_t i = 0; i < LENGTH(copy.words); i++)
        copy.words[i] = LOAD(entry->described.words[i]);
    if (LIKELY(LOAD(entry->pc) == pc && LOAD(entry->generation) == generation && !(version & 1) &&
               version == LOAD(entry->version)))
        return copy.info;

    copy.info = describe(pc);
    /* Where no object is today, one may be loaded tomorrow. */
    if (copy.info.code.module && !(version & 1) &&
        COMPARE_EXCHANGE(entry->version, version, version + 1)) {
        STORE(entry->pc, pc);
        STORE(entry->generation, generation);
        for (size_t i = 0; i < LENGTH(copy.words); i++)
            STORE(entry->described.words[i], copy.words[i]);
        STORE(entry->version, version + 2);
    }
    return copy.info;
}

/* Everything between a live stack pointer and the top of its stack is mapped. */
static struct address_range live_part(struct address_range stack, uintptr_t sp)
{
    bool inside = sp >= stack.low && sp < stack.high;
    return inside ? (struct address_range){sp, stack.high} : (struct address_range){0, 0};
}

struct cursor cursor_at_signal(const ucontext_t *context, struct address_range stack)
{
    uintptr_t sp = context_register(context, DWARF_SP);
    return (struct cursor){.pc = context_pc(context),
                           .sp = sp,
                           .fp = context_register(context, DWARF_FP),
                           .anchor = context_register(context, DWARF_ANCHOR),
                           .context = context,
                           .stack = live_part(stack, sp)};
}

struct cursor cursor_at_caller(struct caller caller, struct address_range stack)
{
    return (struct cursor){.pc = plain_return_address(caller.return_address) - 1,
                           .sp = caller.sp,
                           .fp = caller.fp,
                           .anchor = caller.anchor,
                           .stack = live_part(stack, caller.sp)};
}

static bool read_word(struct cursor *cursor, uintptr_t address, uintptr_t *value)
{
    if (address % sizeof *value || address + RED_ZONE < cursor->sp)
        return false;
    if (address < cursor->stack.low || address >= cursor->stack.high) {
        uintptr_t page = address & ~(SMALL_PAGE - 1);
        if (!page || (page != cursor->checked_page && !page_is_readable(page)))
            return false;
        cursor->checked_page = page;
    }
    *value = *(const uintptr_t *)address;
    return true;
}

uintptr_t cursor_register(const struct cursor *cursor, unsigned number)
{
    if (number == DWARF_SP || number == DWARF_FP)
        return number == DWARF_SP ? cursor->sp : cursor->fp;
    if (number == DWARF_ANCHOR)
        return cursor->anchor;
    return cursor->context ? context_register(cursor->context, number) : 0;
}

/* The caller's value of a register, or 0 if it cannot be had. */
static uintptr_t recover(struct cursor *cursor, struct saved saved, uintptr_t cfa)
{
    uintptr_t value = 0, base = cfa;
    if (saved.how == SAVED_IN_REGISTER)
        return cursor_register(cursor, (unsigned)saved.offset);
    if (saved.how == SAVED_AT_SP || saved.how == SAVED_AT_FP)
        base = saved.how == SAVED_AT_SP ? cursor->sp : cursor->fp;
    else if (saved.how != SAVED_AT_CFA)
        return 0;
    read_word(cursor, base + (uintptr_t)saved.offset, &value);
    return value;
}

enum step cursor_step(struct cursor *cursor, const struct frame_rule *rule)
{
    if (!rule->is_known)
        return STEP_LOST;
    if (rule->return_address.how == SAVED_UNDEFINED)
        return STEP_ROOT;
    uintptr_t base = cursor_register(cursor, rule->cfa_register);
    uintptr_t cfa = base + (uintptr_t)rule->cfa_offset;
    if (!base || (rule->cfa_is_indirect && !read_word(cursor, cfa, &cfa)))
        return STEP_LOST;
    /* Stacks grow down, except where a signal handler had a stack of its own. */
    if (!rule->is_signal_frame && cfa < cursor->sp + !cursor->context)
        return STEP_LOST;
    uintptr_t pc = plain_return_address(recover(cursor, rule->return_address, cfa));
    if (!pc)
        return STEP_LOST;
    /* The anchor first: it may be saved relative to this frame's own frame pointer. */
    if (rule->anchor.how != SAVED_UNCHANGED)
        cursor->anchor = recover(cursor, rule->anchor, cfa);
    if (rule->fp.how != SAVED_UNCHANGED)
        cursor->fp = recover(cursor, rule->fp, cfa);
    cursor->pc = rule->is_signal_frame ? pc : pc - 1;
    cursor->sp = cfa;
    cursor->context = NULL;
    return STEP_CALLER;
}
