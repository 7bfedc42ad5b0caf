/* Times the functions of entries.S. */
#include <linux/futex.h>

#include "runtime/blocking.h"
#include "runtime/entries.h"
#include "runtime/file_names.h"
#include "sources/blocking/probe/kinds.h"

static bool waits_on_futex(const struct saved_call *call)
{
    int command = (int)call_argument(call, 3) & FUTEX_CMD_MASK;
    return (int)call_argument(call, 1) == SYS_futex &&
           (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET);
}

static bool may_block(const struct entry *entry, const struct saved_call *call)
{
    if (entry->kind == WAIT_POLL)
        return (int)call_argument(call, entry->argument);
    return entry->kind != WAIT_SYSTEM || waits_on_futex(call);
}

word wait_forward(struct entry *entry, const struct saved_call *call)
{
    if (UNLIKELY(entry->kind == WAIT_OLD && !LOAD(entry->next)))
        STORE(entry->next, next_definition(entry->name, true));
    /* libuv closes its files so. */
    if (entry->kind == WAIT_SYSTEM && (int)call_argument(call, 1) == SYS_close)
        files_forget((unsigned)call_argument(call, 2), (unsigned)call_argument(call, 2));
    bool sleeps = entry->kind == WAIT_SLEEP || entry->kind == WAIT_POLL;
    struct thread *thread = may_block(entry, call) && !is_our_call(call)
                                ? blocking_enter(caller_of(call), entry_next(entry),
                                                 sleeps ? OPERATION_SLEEP : OPERATION_IDLE)
                                : NULL;
    word result = entry_pass_on(entry, call);
    blocking_leave(&thread);
    return result;
}
