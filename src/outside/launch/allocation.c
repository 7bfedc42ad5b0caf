#include "launch/allocation.h"

#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "segment/launchers.h"

/* PBS Professional tells no total of CPUs, and Flux none at all. */
static const struct scheduler {
    const char *job_id, *account, *cpus, *gpus;
} schedulers[] = {
    {"SLURM_JOB_ID", "SLURM_JOB_ACCOUNT", "SLURM_JOB_CPUS_PER_NODE", "SLURM_GPUS_ON_NODE"},
    {"LSB_JOBID", "LSB_PROJECT_NAME", "LSB_DJOB_NUMPROC", "LSB_GPU_ALLOC_INFO"},
    {"PBS_JOBID", "PBS_ACCOUNT", "PBS_NP", "PBS_GPUFILE"},
    {"FLUX_JOB_ID", "", "", ""},
    {"JOB_ID", "SGE_ACCOUNT", "NSLOTS", ""},
};

static const char *text_in_environment(const char *name)
{
    const char *text = getenv(name);
    return text ? text : "";
}

/* A number, or Slurm's list by node: "72(x2),36". */
static void add_cpus(struct allocation *allocation, const char *list)
{
    int64_t cpus = 0, nodes = 0;
    for (char *end = NULL; *list; list = end + (*end == ',')) {
        long each = strtol(list, &end, 10), repeats = 1;
        if (!strncmp(end, "(x", 2)) {
            repeats = strtol(end + 2, &end, 10);
            end += *end == ')';
        }
        if (each <= 0 || each > 1 << 24 || repeats <= 0 || repeats > 1 << 24 ||
            (cpus += each * repeats) > INT32_MAX)
            return;
        nodes += repeats;
    }
    allocation->cpus = (int32_t)cpus;
    allocation->nodes = (int32_t)nodes;
}

/* Many programs set a JOB_ID of their own. */
static const struct scheduler *find_scheduler(void)
{
    for (const struct scheduler *one = schedulers; one < schedulers + LENGTH(schedulers); one++)
        if (getenv(one->job_id) && (strcmp(one->job_id, "JOB_ID") != 0 || getenv("NSLOTS")))
            return one;
    return NULL;
}

struct allocation allocation_read(void)
{
    struct allocation found = {0};
    const struct passwd *user = getpwuid(getuid());
    if (user)
        snprintf(found.user, sizeof found.user, "%s", user->pw_name);
    else
        snprintf(found.user, sizeof found.user, "%u", getuid());
    const struct scheduler *names = find_scheduler();
    if (!names)
        return found;
    snprintf(found.job_variable, sizeof found.job_variable, "%s", names->job_id);
    snprintf(found.job_id, sizeof found.job_id, "%s", text_in_environment(names->job_id));
    snprintf(found.account, sizeof found.account, "%s", text_in_environment(names->account));
    found.has_gpus = *text_in_environment(names->gpus) != '\0';
    found.cpus_here = number_in_environment("SLURM_CPUS_ON_NODE", 0);
    found.step_nodes = number_in_environment("SLURM_STEP_NUM_NODES", 0);
    add_cpus(&found, text_in_environment(names->cpus));
    if (!found.cpus && number_in_environment("SLURM_JOB_NUM_NODES", 1) == 1)
        add_cpus(&found, text_in_environment("SLURM_CPUS_ON_NODE"));
    return found;
}
