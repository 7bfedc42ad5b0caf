/* What a supervisor would have told of the tasks of a site's step, from their own segments. Not
 * thread-safe. */
#pragma once

#include "base/map.h"
#include "result/result.h"
#include "segment/layout.h"
#include "store/task.h"

/* Starts zeroed. */
struct step_survey {
    struct map task_of_process; /* by host and pid */
    LIST(struct step_task {
        int32_t rank;
        int32_t exit_code;
        int64_t user_cpu;
        char name[sizeof((struct segment_header *)0)->name];
    })
    tasks;
};

void steps_see_task(struct step_survey *survey, const char *host, const struct task *task);

/* After all tasks, with the programs of a process in their order. */
void steps_see_segment(struct step_survey *survey, const char *host,
                       const struct segment_header *header);

/* Sets the run's exit code, and its command if that is missing. Returns the tasks' user time. */
int64_t steps_finish(struct step_survey *survey, struct result_run *run);
