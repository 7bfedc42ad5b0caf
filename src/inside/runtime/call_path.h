/* The call path of a sample, as the program's author thinks of it: without the frames of libc's
 * start-up, of MPI or of the OpenMP runtime, with recursion folded, with a script's frames in place
 * of its interpreter's, and with a worker's frames under those of the thread that opened its
 * parallel region. */
#pragma once

#include <stdbool.h>
#include <ucontext.h>

#include "runtime/thread.h"

struct trail;

/* From the thread's own signal handler. In a GPU's runtime it is empty, for the call has one. It
 * sets all but the cause. */
void call_path_capture(struct call_path *path, const struct thread *thread,
                       const ucontext_t *context);

/* Of a call that the thread itself is making. With a `callee`, it starts at that function; without,
 * at the program's first frame outside libc and GPU libraries. */
void call_path_of_call(struct call_path *path, const struct thread *thread, struct caller from,
                       uintptr_t callee, struct trail *trail);

/* Tells where an OpenMP runtime's omp_get_wtime is, whose time is useful. From any thread. */
void call_path_note_clock(uintptr_t function);

/* Workers read their leader's stack, so a leader calls this before that stack goes away. */
void call_path_wait_for_readers(void);
void call_path_forget_readers(void);
