/* The tool that OpenMP runtimes with OMPT (LLVM's, Intel's, Cray's) find by ompt_start_tool. */
#pragma once

#include <stdbool.h>

/* Whether a runtime has accepted our callbacks. Safe from any thread. */
bool ompt_is_active(void);
