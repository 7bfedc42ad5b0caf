/* Entry points that stand in for functions of libc and differ only in data. A source lists them in
 * its probe/entries.S, with `interpose` of arch/stubs.h, and one function of its own gets each
 * call.
 *
 * They may be called before any constructor, from an allocator and from signal handlers. So they
 * find their functions without dlsym, which allocates and locks. Async-signal-safe. */
#pragma once

#include "runtime/arch/arch.h"
#include "runtime/arch/stubs.h"
#include "runtime/guest.h"
#include "runtime/objects.h"

/* Laid out by `interpose`. The three numbers are the source's own. */
struct entry {
    void *next;
    uint8_t kind, operation, argument;
    char name[ENTRY_NAME_SIZE];
};

extern struct entry __start_eaves_entries[] __attribute__((visibility("hidden")));
extern struct entry __stop_eaves_entries[] __attribute__((visibility("hidden")));
#define EACH_ENTRY(entry) \
    for (struct entry *entry = __start_eaves_entries; entry < __stop_eaves_entries; entry++)

bool entry_is_missing(const struct entry *entry);

/* The definition behind ours, in its present version or in the one before. Never NULL: a function
 * that libc lacks fails with ENOSYS. */
void *next_definition(const char *name, bool is_old);

/* The atomic load also puts it in a register, which is how a sample knows a call that is passed on.
 */
static ALWAYS_INLINE void *entry_next(struct entry *entry)
{
    void *next = LOAD(entry->next);
    if (UNLIKELY(!next))
        STORE(entry->next, next = next_definition(entry->name, false));
    return next;
}

/* None of the functions takes more than six words. */
static ALWAYS_INLINE word entry_pass_on(struct entry *entry, const struct saved_call *call)
{
    word (*next)(word, word, word, word, word, word) = entry_next(entry);
#define A(number) call_argument(call, number)
    return next(A(1), A(2), A(3), A(4), A(5), A(6));
#undef A
}

/* The runtime calls libc too, and reaches its own entry points. A function of the program's that it
 * called, through a pointer, may end by jumping to one. */
static ALWAYS_INLINE bool is_our_return(uintptr_t return_address)
{
    uintptr_t address = plain_return_address(return_address);
    return UNLIKELY(object_is_ours(address)) && !returns_from_indirect_call(address);
}

static ALWAYS_INLINE bool is_our_call(const struct saved_call *call)
{
    return is_our_return(call->return_address);
}
