#include "merge/steps.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "metrics/work.h"

void steps_see_task(struct step_survey *survey, const char *host, const struct task *task)
{
    LIST_AT(survey->tasks, &survey->task_of_process, TEXT_KEY(host, task->pid),
            {task->rank, NONE, MAX(task->user_cpu, 0), ""});
}

void steps_see_segment(struct step_survey *survey, const char *host,
                       const struct segment_header *header)
{
    int64_t id = map_get(&survey->task_of_process, TEXT_KEY(host, header->pid));
    if (id == NONE)
        return;
    struct step_task *task = &survey->tasks.items[id];
    bool has_exited = header->ending == ENDING_EXIT || header->ending == ENDING_QUICK;
    task->exit_code = has_exited ? header->exit_code : NONE;
    task->user_cpu = MAX(task->user_cpu, header->family_cpu);
    if (!*task->name)
        memcpy(task->name, header->name, sizeof task->name - 1);
}

static int compare_ranks(const void *left, const void *right)
{
    return COMPARE(((const struct step_task *)left)->rank, ((const struct step_task *)right)->rank);
}

int64_t steps_finish(struct step_survey *survey, struct result_run *run)
{
    int64_t user_cpu = 0;
    LIST_SORT(survey->tasks, compare_ranks);
    LIST_EACH (task, survey->tasks) {
        user_cpu = count_add(user_cpu, task->user_cpu, 1);
        if (task == survey->tasks.items || (run->exit_code <= 0 && task->exit_code))
            run->exit_code = task->exit_code;
        if (!strcmp(run->command, UNKNOWN_COMMAND) && *task->name) {
            free(run->command);
            run->command = text_valid(task->name);
        }
    }
    free(survey->tasks.items);
    map_free(&survey->task_of_process);
    return user_cpu;
}
