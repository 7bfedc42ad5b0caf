/* Reads Python's objects at a moment when they may be half made or half freed. The kernel checks
 * each page once, so nothing faults, and what cannot be read is 0. Async-signal-safe. May change
 * errno. */
#pragma once

#include <string.h>

#include "runtime/script.h"
#include "sources/python/probe/python.h"

/* Starts zeroed, and serves one walk. */
struct reading {
    uintptr_t pages[64];
    struct known_place {
        uintptr_t code;
        uint32_t instruction, routine, line;
    } places[32]; /* imports and recursion have the same few, many times */
};

bool python_can_read(struct reading *reading, uintptr_t address, size_t size);

/* Of up to eight bytes. */
static ALWAYS_INLINE uint64_t python_read(struct reading *reading, uintptr_t address, size_t size)
{
    uint64_t value = 0;
    if (python_can_read(reading, address, size))
        memcpy(&value, (const void *)address, size);
    return value;
}

static inline uintptr_t python_pointer(struct reading *reading, uintptr_t address)
{
    return python_read(reading, address, sizeof address);
}

/* The code's routine, which it adds to the script's if need be, and its line there. No module if
 * that is no code, or none of the program's. */
struct code python_place(struct reading *reading, struct script *script, uintptr_t frame,
                         uintptr_t code);
