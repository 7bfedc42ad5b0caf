/* The paths of a thread's calls, remembered by the stack words that decided them: unwinding at each
 * call would cost over a microsecond. For that thread only, and not for a signal handler that has
 * interrupted it with the same struct. Keeps errno. */
#pragma once

#include "runtime/arch/arch.h"
#include "runtime/call_tree.h"

struct thread;

/* Starts zeroed, but for the share of its tree. */
struct known_paths {
    struct call_tree tree; /* apart from the sampler's, which may interrupt it */
    struct path_cache *cache;
};

/* The frame of the path that call_path_of_call gives; NULL if there is no room. */
struct segment_frame *known_path_of(struct known_paths *known, const struct thread *thread,
                                    struct caller from, uintptr_t callee);
