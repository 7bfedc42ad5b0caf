/* Keeps eaves's memory out of the program's limits on address space and data: the real limit is the
 * program's own and what base/pages.h holds, and the program sees only its own. From any thread. */
#pragma once

#include <stdbool.h>

/* Once the process has joined its node. */
void limits_start(void);

/* Whether a hard limit from outside leaves room for so many bytes of ours. */
bool limits_allow(unsigned long bytes);

/* Around an exec, whose program gets the limits as they were asked for. A hard limit cannot be
 * raised again, so it is lowered only if the exec is `likely`. Safe in the child of a vfork. */
void limits_hand_over(bool likely);
void limits_take_back(void);
