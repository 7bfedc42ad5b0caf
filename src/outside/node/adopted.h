/* A task that a prolog has announced, and that no `eaves run` supervises. The collector fills in
 * what that would have known. The task lasts until its epilog ends it, so that the epilog can wait
 * for the result before the batch system kills the collector. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Brings the task's file up to date, and says whether it still lasts. `gone_at` starts at 0. */
bool adopted_follow(int task_file, int64_t *gone_at);
