/* One line for the user: the cause, then the remedy. Functions that take a struct error return
 * false or NULL after filling it in. `fail` does not allocate. */
#pragma once

#include <stdbool.h>

#include "base/macros.h"

struct error {
    char message[1024];
};

/* Returns false, so that a caller can `return fail(...)`. */
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints "eaves: " and one line on stderr, with control characters made harmless. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Rewrites one status line if stderr is a terminal. A total of 0 erases it. */
void progress(const char *task, unsigned long done, unsigned long total);
