/* eaves's entry in LD_PRELOAD. It names the runtime's gate: see cmake/any_libc.cmake.
 * Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define RUNTIME_STEM "libeaves-runtime"
#define GATE_SUFFIX "-gate.so" /* in place of the runtime's ".so" */

static inline size_t preload_room(const char *list_or_null, const char *gate)
{
    return (list_or_null ? strlen(list_or_null) : 0) + strlen(gate) + sizeof ":";
}

/* Writes the list with `gate` in front, and no other entry of ours. `gate` may be empty. */
static inline char *preload_with(char *room, const char *list_or_null, const char *gate)
{
    char *end = stpcpy(room, gate);
    for (const char *entry = list_or_null; entry && *(entry += strspn(entry, ": "));) {
        size_t length = strcspn(entry, ": ");
        if (!memmem(entry, length, RUNTIME_STEM, strlen(RUNTIME_STEM)))
            end = mempcpy(stpcpy(end, end == room ? "" : ":"), entry, length);
        entry += length;
    }
    *end = '\0';
    return room;
}
