/* The frames of a script that an interpreter runs on the calling thread. A probe reads them, and a
 * call path has them between its native frames. Async-signal-safe; each struct has one user at a
 * time. May change errno. */
#pragma once

#include "runtime/probe.h"
#include "runtime/storage.h"

#define MOST_SCRIPT_FRAMES 1024
#define NO_HOST UINTPTR_MAX

struct script {
    struct storage storage; /* of the routines that it has met */
    unsigned depth;
    bool is_cut; /* the outermost frames are missing */
    struct script_frame {
        struct code code;
        uintptr_t host;           /* an address in the native frame that runs it, or NO_HOST */
    } frames[MOST_SCRIPT_FRAMES]; /* innermost first */
};

static ALWAYS_INLINE bool scripts_may_run(void)
{
    return UNLIKELY(LOAD(process.interpreter.is_readable));
}

/* Reads at most that many frames into `*own`, which is made on first use. NULL if there are none.
 * It never faults. Without a cursor, the hosts are not wanted. */
static inline const struct script *script_read(struct script **own, const struct cursor *from,
                                               unsigned most)
{
    if (!scripts_may_run() || (!*own && !(*own = pages_new(sizeof **own))))
        return NULL;
    (*own)->depth = (*own)->is_cut = 0;
    PROBES_RUN(read_script, *own, from, most);
    return (*own)->depth ? *own : NULL;
}

/* It changes whenever those frames do, and costs far less than reading them. It trusts the
 * interpreter's data, so it is only for a call that the interpreter has made, and never for one
 * from a signal handler. */
static inline uint64_t script_hash(unsigned most)
{
    uint64_t hash = 0;
    PROBES_RUN(hash_script, &hash, most);
    return hash;
}
