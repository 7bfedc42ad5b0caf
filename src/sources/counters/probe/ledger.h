/* words_settle credits each thread's events to the set of regions that covered the process
 * meanwhile. Not for signal handlers. Keeps errno. */
#pragma once

#include "runtime/thread.h"

/* With the lock held, as a thread starts and stops reading events. */
void ledger_add_thread(struct thread *thread);
void ledger_remove_thread(struct thread *thread);

/* In the child of a fork. */
void ledger_forget(void);
