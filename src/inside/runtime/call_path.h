/* The call path of a sample, as the program's author thinks of it: without the frames of libc's
 * start-up, of MPI or of the OpenMP runtime, with recursion folded, and with a worker's frames
 * under those of the thread that opened its parallel region. */
#pragma once

#include <stdbool.h>
#include <ucontext.h>

#include "runtime/arch/arch.h"
#include "segment/layout.h"

#define CALL_PATH_DEPTH 160

struct thread;
struct trail;

struct call_path {
    unsigned depth;
    enum root_kind root;
    enum thread_state state; /* useful time inside the OpenMP runtime reads as scheduling */
    struct path_frame {
        struct code code;
        uint64_t function;
        enum module_role role;
    } frames[CALL_PATH_DEPTH]; /* innermost first */
};

/* From the thread's own signal handler. In a GPU's runtime it is empty, for the call has one. */
void call_path_capture(struct call_path *path, const struct thread *thread,
                       const ucontext_t *context);

/* From the thread itself. It starts at the program's first frame outside GPU libraries. */
void call_path_of_gpu_call(struct call_path *path, const struct thread *thread, struct caller from,
                           struct trail *trail);

/* Workers read their leader's stack, so a leader calls this before that stack goes away. */
void call_path_wait_for_readers(void);
void call_path_forget_readers(void);
