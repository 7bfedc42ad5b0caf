/* HIP's devices, timed with events on the program's own streams. From any thread, outside signal
 * handlers, with errno kept by the caller. */
#pragma once

#include "sources/gpu/probe/pending.h"

/* Set where rocprofiler-sdk tells of all this instead. */
extern bool hip_is_traced_otherwise;

enum hip_naming { BY_POINTER, BY_HANDLE, AS_GRAPH };

/* Records an event before a command. False if it is not to be timed. */
bool hip_begin(struct pending *pending, word stream);

/* And one after it, with the operation filled in; or, if it failed, takes the first back. */
void hip_end(struct pending *pending, word stream, bool has_failed);

uint32_t hip_kernel_name(enum hip_naming naming, word kernel, word stream);

/* After the program has waited. */
void hip_poll(void);

/* Before a reset, which destroys the current device's events. */
void hip_forget_events(void);

void hip_wait_for(uint32_t device);
