/* Makes a failed allocation in SQLite or Jansson end the command, as one in eaves does. Otherwise
 * it looks like a NULL cell, a damaged file or a missing key. Call it first, from one thread. */
#pragma once

void allocators_watch(void);
