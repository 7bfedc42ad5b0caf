/* Tells the user once that a running job hangs, and ends it if that was asked for. For a process
 * with one thread. The job's checkpoints are read by a child, so signals still pass at once. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define HUNG_EXIT_CODE 124 /* as `timeout` gives */

/* Set the first two, and zero the rest. */
struct hang_watch {
    const char *spool;
    int64_t end_after; /* nanoseconds without progress; 0 for never */

    pid_t examiner;
    int64_t next_look, ended_at;
    int looks_left;
    bool has_told;
};

/* Call it about once a second. Returns the signal to send to the job, or 0. */
int hang_watch_step(void *watch);

void hang_watch_stop(struct hang_watch *watch);
