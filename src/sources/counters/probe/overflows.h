/* Events by function. A perf event signals its thread at intervals of its own count, and the call
 * path there gets all that it counted since the last time. For signal handlers. */
#pragma once

#include <signal.h>

#include "runtime/thread.h"

bool overflow_sent(const siginfo_t *info);
void overflows_use_signal(struct thread *thread, int signal);

/* May change errno. */
void overflow_take_sample(struct thread *thread, const siginfo_t *info, const ucontext_t *context);

/* A clock event runs on in the kernel, where its overflows are dropped, so that time would go to
 * some later function. The CPU-time timer has no such gap, and its samples stand in for them. */
bool overflow_is_clock(const struct plan_source *source);
void overflow_charge_clocks(struct thread *thread, const ucontext_t *context);
