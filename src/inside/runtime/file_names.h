/* The names of the files that a process uses, as the subjects of blocking calls. Their number is
 * bounded: later ones go by a pattern, as in out_####.nc, then by their folder, then as one.
 *
 * For a thread that blocking_thread has returned. Keeps errno. */
#pragma once

#include "runtime/thread.h"

/* Of at most `length` bytes. A relative name starts at that folder, which may be AT_FDCWD.
 * `descriptor` has just been opened for it, or is -1. */
union blocked_on file_named(struct thread *thread, int folder, const char *name, size_t length,
                            int descriptor);

/* No subject for a pipe, a socket or a terminal. The answer is remembered. */
union blocked_on file_of_descriptor(struct thread *thread, int descriptor);

/* Whether it is remembered to be a file. Closing any other is not worth a look-up. */
bool file_is_known(int descriptor);

/* These descriptors may come to mean something else. From any thread; async-signal-safe. */
void files_forget(unsigned first, unsigned last);

/* In the child of a fork. */
void file_names_forget(void);
