/* The paths of a thread's calls, remembered by the stack words that decided them: unwinding at each
 * call would cost over a microsecond. For that thread only, and not for a signal handler that has
 * interrupted it with the same struct. Keeps errno.
 *
 * The words of a fiber's stack, or of a very deep one, cannot be kept. There a call from the same
 * place and depth is given the last path for a moment, which bounds the cost. */
#pragma once

#include "runtime/arch/arch.h"
#include "runtime/thread.h"
#include "runtime/trail.h"

struct known_path {
    struct segment_frame *frame;
    uintptr_t callee;
    uint64_t team; /* a worker's path goes on in its leader's stack, so it lasts for one team */
    uint64_t guess_ends;
    bool has_script; /* `frame` is then only the latest of those that have this native path */
    uint64_t native_hash;
    struct trail trail;
};

/* The frame of the path that call_path_of_call gives; NULL if there is no room. */
struct segment_frame *known_path_of(struct known_paths *known, const struct thread *thread,
                                    struct caller from, uintptr_t callee);
