/* The kernel's events on each CPU: of all that runs there if the user may see that, and else of one
 * process. See meter.h. */
#pragma once

#include "compat/likwid/meter.h"

/* Returns whether it also serves the slots of the CPU clock. */
bool perf_meter_start(const struct metering *metering);
void perf_meter_read(const struct metering *metering);
void perf_meter_stop(void);
