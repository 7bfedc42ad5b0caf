/* The runtime's side of a counted run: it loads the counter, and tells it what each thread is
 * doing. In any other run these do nothing. Async-signal-safe but for counting_start. They keep
 * errno. */
#pragma once

#include <unistd.h>

#include "runtime/thread.h"

/* Once there is a segment, and the sampling signal has its handler. */
void counting_start(void);

/* For a plan of events that came later. Not async-signal-safe. */
void counting_keep_totals(void);

/* Of the calling thread; NULL if it has none. */
struct counted_totals *const *counting_totals(void);

/* Where only totals are kept, all threads run natively until counting_keep_totals. */
void counting_pause(void);

/* The calling thread's state has changed; STATE_ABSENT on either side means that its life has. */
void counting_note_state(const struct thread *thread, enum thread_state previous);

static inline void counting_request(enum counter_request request)
{
    if (UNLIKELY(process.counter))
        process.counter->request(request);
}

/* The child of a vfork shares its parent's guest, and must leave it alone. */
static inline bool counting_pin(void)
{
    bool pins = UNLIKELY(process.counter) && getpid() == process.pid;
    if (pins)
        counting_request(COUNTER_PIN);
    return pins;
}

static inline void counting_unpin(const bool *pinned)
{
    if (*pinned)
        counting_request(COUNTER_UNPIN);
}

/* Until the enclosing block ends, the counter sees the thread's system calls. */
#define KEEP_COUNTING __attribute__((cleanup(counting_unpin), unused)) bool pinned = counting_pin()
