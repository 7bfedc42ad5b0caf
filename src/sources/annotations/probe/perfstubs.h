/* For libraries that can be asked to use PerfStubs. From any thread; keeps errno. */
#pragma once

#include <stdbool.h>

/* Whether a tool such as TAU is loaded, which then gets all of PerfStubs's calls. */
bool perfstubs_has_other_tool(void);
