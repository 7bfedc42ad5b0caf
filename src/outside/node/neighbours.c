#include "node/neighbours.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/processes.h"
#include "segment/launchers.h"
#include "store/spool.h"

#define FIRST_LOOK (100 * MILLISECOND)
#define LEAST_WORK (30 * MILLISECOND)

static bool is_own(const char *pid)
{
    char *path = text_format("/proc/%s", pid);
    struct stat status;
    bool owned = !stat(path, &status) && status.st_uid == geteuid();
    free(path);
    return owned;
}

/* Another srun's tasks may be on other nodes. Under srun, our own would pass for one. */
static bool may_work(const struct process_status *status, bool is_outside_steps)
{
    return is_launcher(status->name) ? is_outside_steps && !strcmp(status->name, "srun")
                                     : status->state == 'R' && status->user_cpu >= LEAST_WORK;
}

static bool is_of_job_alone(int64_t pid, const struct allocation *job, const struct run *run)
{
    text_list environment = process_words(pid, "environ");
    const char *job_id = process_variable(&environment, job->job_variable);
    const char *run_text = process_variable(&environment, RUN_VARIABLE);
    struct run its_run;
    bool is_ours = run_text && run_parse(&its_run, run_text) && its_run.id == run->id;
    bool is_neighbour = job_id && !strcmp(job_id, job->job_id) && !is_ours;
    text_list_free(&environment);
    return is_neighbour;
}

bool neighbours_look(struct neighbour_watch *watch, const struct gathering *gathering,
                     const struct run *run)
{
    int64_t now = clock_now();
    if (!watch->began)
        *watch = (struct neighbour_watch){now, now + FIRST_LOOK};
    if (now < watch->due || !gathering->allocation.cpus || gathering->file.summary.is_job_shared)
        return false;
    watch->due = now + MIN(now - watch->began, CHECKPOINT_PERIOD);
    text_list names = folder_names("/proc", "");
    bool is_outside_steps = gathering->has_outer_task && !gathering->allocation.step_nodes;
    bool found = false;
    LIST_EACH (name, names) {
        int64_t pid = strtol(*name, NULL, 10);
        if (found || !pid || !is_own(*name))
            continue;
        struct process_status status = process_status_of(pid);
        found = may_work(&status, is_outside_steps) &&
                is_of_job_alone(pid, &gathering->allocation, run);
    }
    text_list_free(&names);
    return found;
}
