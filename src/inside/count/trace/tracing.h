/* Tracing addresses. Each area has a twin, whose copy of the code also fills a buffer in the bank;
 * a second set of tables leads to it. Both count, so a thread may change over at any instruction.
 * Call from the thread's own dispatcher unless noted. */
#pragma once

#include "count/areas.h"
#include "count/guest.h"

/* Reads what the thread has recorded. Its window may close. */
void tracing_read(struct guest *guest);

/* The same before a system call or an escape, whose effects cannot be seen. */
void tracing_read_before_gap(struct guest *guest);

/* Decides whether the thread's present bank is traced, and empties its buffer. */
void tracing_settle(struct guest *guest, bool is_wanted);

/* From the handler of a sample at an address. Returns whether a window has opened;
 * the thread must then settle. Hold the lock. */
bool tracing_opens_window(struct guest *guest, struct area *area, uintptr_t address);

/* From the handler of any other signal, before and after the program's own. */
void tracing_interrupt(struct guest *guest);
