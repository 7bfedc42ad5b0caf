/* Steps out of code whose unwind tables are missing, empty or wrong, as hand-written assembly's and
 * generated code's often are. A guess stands only if a call instruction comes before its return
 * address, and if the rest of the stack then unwinds to its root. So a frame may be left out, but a
 * stale word of the stack hardly passes for one. Lock-free and async-signal-safe. May change errno.
 */
#pragma once

#include "runtime/unwind.h"

/* As cursor_step. `info` is of the cursor's pc. */
enum step step_or_guess(struct cursor *cursor, const struct code_info *info);
