/* Requests to the code cache. In a run without it these do nothing. Async-signal-safe; they keep
 * errno. */
#pragma once

#include <unistd.h>

#include "runtime/process.h"

static inline void counting_request(enum counting_request request)
{
    if (UNLIKELY(process.code_cache))
        process.code_cache->request(request);
}

/* The child of a vfork shares its parent's guest, and must leave it alone. */
static inline bool counting_pin(void)
{
    bool pins = UNLIKELY(process.code_cache) && getpid() == process.pid;
    if (pins)
        counting_request(COUNTING_PIN);
    return pins;
}

static inline void counting_unpin(const bool *pinned)
{
    if (*pinned)
        counting_request(COUNTING_UNPIN);
}

/* Until the enclosing block ends, the code cache sees the thread's system calls. */
#define KEEP_COUNTING __attribute__((cleanup(counting_unpin), unused)) bool pinned = counting_pin()
