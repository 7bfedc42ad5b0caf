/* Which regions covered the process when, so that a device's late news go to the right ones. It
 * keeps the latest quarter of a million changes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool history_start(void);

/* From whoever changes the process's set. Does nothing before the start. */
void history_note(uint32_t set);

/* The set at that time, and when it next changed. For a time that has been forgotten, a loss is
 * counted and the set is `otherwise`. Hold the lock of sources/gpu/probe/core.h. */
uint32_t history_set_at(int64_t time, uint32_t otherwise, int64_t *until);
