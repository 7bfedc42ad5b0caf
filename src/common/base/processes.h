/* Other processes, as /proc shows them, for code outside the profiled program. */
#pragma once

#include <stdint.h>

#include "base/text.h"

/* All zero for a process that has gone. */
struct process_status {
    char name[17], state;
    bool is_alive; /* not a zombie, nor on its way there */
    int64_t parent;
    int64_t birth;                /* tells it from a later one with its pid */
    int64_t user_cpu, waited_cpu; /* in nanoseconds: its own, and that of the children it reaped */
};
struct process_status process_status_of(int64_t pid);

/* "cmdline" or "environ", as they were at its last exec. Empty if they cannot be read. The list
 * has a NULL behind its count, and the caller frees it. */
text_list process_words(int64_t pid, const char *file);

/* In an environment from process_words; or NULL. */
const char *process_variable(const text_list *environment, const char *name);
