/* The job in which this process runs, from the batch system's variables. Not thread-safe. */
#pragma once

#include "store/task.h"

struct allocation allocation_read(void);
