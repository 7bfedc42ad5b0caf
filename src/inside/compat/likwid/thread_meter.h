/* What only a thread has: counted events, and its CPU clock. A thread's share goes to the CPU on
 * which it is as it is read. See meter.h. */
#pragma once

#include "compat/likwid/meter.h"

/* From now on the caller, and the threads that it starts, run in the code cache if the plan needs
 * that. With NULL they need not. */
void thread_meter_prepare(const struct plan *plan);

/* It also takes in the threads that were there before, if a signal does not disturb them. */
void thread_meter_start(const struct metering *metering, bool serves_clocks);
void thread_meter_read(const struct metering *metering);
void thread_meter_stop(void);

/* Leaves out what the caller did since the last start or read. */
void thread_meter_skip_caller(void);
