/* Times the functions of entries.S. */
#include <linux/futex.h>

#include "runtime/contention.h"
#include "runtime/entries.h"
#include "runtime/file_names.h"
#include "runtime/objects.h"
#include "sources/blocking/probe/kinds.h"

word wait_forward(struct entry *entry, const struct saved_call *call)
{
    if (UNLIKELY(entry->kind == WAIT_OLD && !LOAD(entry->next)))
        STORE(entry->next, next_definition(entry->name, true));
    const void *mutex =
        entry->kind == WAIT_TIMED ? (void *)call_argument(call, entry->argument) : NULL;
    if (range_holds(process.interpreter.state, (uintptr_t)mutex)) {
        lock_wait_for_turn(mutex, caller_of(call), entry_next(entry));
        word failure = entry_pass_on(entry, call);
        __asm__ volatile(""); /* A sample must find this frame. */
        return failure;
    }
    bool sleeps = entry->kind == WAIT_SLEEP || entry->kind == WAIT_POLL;
    bool may_block = entry->kind != WAIT_POLL || (int)call_argument(call, entry->argument);
    struct thread *thread = may_block && !is_our_call(call)
                                ? blocking_enter(caller_of(call), entry_next(entry),
                                                 sleeps ? OPERATION_SLEEP : OPERATION_IDLE)
                                : NULL;
    word result = entry_pass_on(entry, call);
    blocking_leave(&thread);
    return result;
}

#define SEVEN_WORDS word number, word a, word b, word c, word d, word e, word f
static struct entry system_entry = {.name = "syscall"};

static __attribute__((noinline)) word wait_on_futex(SEVEN_WORDS)
{
    word (*next)(SEVEN_WORDS) = entry_next(&system_entry);
    BLOCKING_CALL(next, OPERATION_IDLE);
    return next(number, a, b, c, d, e, f);
}

/* C++, TBB and Rust wait on futexes through `syscall`, and libuv closes its files so. It ends in a
 * jump, so that a sample in one of the runtime's own calls is known as that. */
word system_call(SEVEN_WORDS) __asm__("syscall");
EXPORT word system_call(SEVEN_WORDS)
{
    int command = (int)b & FUTEX_CMD_MASK;
    if ((int)number == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
        !object_is_ours((uintptr_t)__builtin_return_address(0)))
        return wait_on_futex(number, a, b, c, d, e, f);
    if ((int)number == SYS_close)
        files_forget((unsigned)a, (unsigned)a);
    return ((word(*)(SEVEN_WORDS))entry_next(&system_entry))(number, a, b, c, d, e, f);
}
