#include "merge/allocation.h"

#include <sys/param.h>

#include "base/map.h"
#include "base/text.h"

void allocation_see_node(struct allocation_survey *survey, const struct node_summary *summary)
{
    survey->is_shared |= summary->is_job_shared;
    survey->cpus_per_core = MAX(survey->cpus_per_core, summary->cpus_per_core);
}

void allocation_see_task(struct allocation_survey *survey, const struct task *first,
                         const struct node_summary *its_node)
{
    survey->job = first->allocation;
    survey->available_cpus = its_node->available_cpus;
}

/* A site decides whether its scheduler counts cores or hardware threads. Unless the CPUs that the
 * task may use show the former, the latter is assumed, which calls fewer cores idle. */
static int64_t count_cores(const struct allocation_survey *survey)
{
    const struct allocation *job = &survey->job;
    int64_t per_core = MAX(survey->cpus_per_core, 1);
    bool counts_cores = job->cpus_here * per_core == survey->available_cpus ||
                        job->cpus_here > (int64_t)survey->available_cpus;
    return counts_cores ? job->cpus : howmany(job->cpus, per_core);
}

/* Cores come with GPUs, whether or not a job wants them. From inside a step, the job's other nodes
 * cannot be seen. */
static int64_t count_shared(const struct allocation_survey *survey, int64_t cores)
{
    const struct allocation *job = &survey->job;
    if (survey->is_shared || job->has_gpus)
        return cores;
    return job->step_nodes > 0 && job->step_nodes < job->nodes
               ? cores - cores * job->step_nodes / job->nodes
               : 0;
}

#define STORED_TEXT(text) ((text)[sizeof(text) - 1] = '\0', *(text) ? text_valid(text) : NULL)

void allocation_store(struct allocation_survey *survey, struct result_run *run)
{
    run->user = STORED_TEXT(survey->job.user);
    run->job_id = STORED_TEXT(survey->job.job_id);
    run->account = STORED_TEXT(survey->job.account);
    if (survey->job.cpus <= 0)
        return;
    run->allocated_cores = count_cores(survey);
    run->shared_cores = count_shared(survey, run->allocated_cores);
}
