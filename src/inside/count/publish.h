/* Turns count words into how often each block ran, and adds that to the segment. Only what has
 * changed since the last time is added, and no count word is written, so any thread may do it for
 * any bank. Hold the lock unless noted. */
#pragma once

#include "count/guest.h"

bool publish_start(void);

void publish_one_routine(struct bank *bank, uint32_t routine);
/* How often an instruction of that routine has run under the bank's label. */
int64_t publish_runs_of(struct bank *bank, uint32_t routine, uintptr_t address);
void publish_bank(struct bank *bank);
void publish_all(void);
/* So that a process that is killed loses about a second. From a signal handler, without the lock.
 */
void publish_if_due(void);

/* In the child of a fork, once the runtime has a new segment. The first needs no lock. */
bool publish_is_of_another_life(void);
void publish_begin_life(void);
