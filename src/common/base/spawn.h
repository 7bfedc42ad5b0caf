/* Starts a program from inside someone else's, which sees neither SIGCHLD nor a child. No
 * allocation, so it is safe in the child of a fork. The new program has all signals blocked.
 * Functions may change errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* In a session of its own. It gets `descriptor` under that number, and should close the others. */
bool spawn_detached(const char *const *arguments, int descriptor, int number);

/* Waits for the program, and stores what it printed, with a null. False if that was nothing, or too
 * much. */
bool spawn_and_read(const char *const *arguments, char *output, size_t size);
