/* The functions of include/gptlmpi.h, which cannot be included without MPI. */
#pragma once

#include "compat/gptl/ranks.h"
#include "compat/gptl/timers.h"

EXPORT int GPTLpr_summary(communicator ranks);
EXPORT int GPTLpr_summary_file(communicator ranks, const char *path);
EXPORT int GPTLbarrier(communicator ranks, const char *name);
