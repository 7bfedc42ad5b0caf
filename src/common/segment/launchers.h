/* What eaves knows about job launchers. They start a job but are no part of it, and so write no
 * segment. No allocation. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

/* The script that Slurm runs around each task. */
#define STEP_SCRIPT_NAME "eaves-slurm"

/* An extended pattern for fnmatch. A login shell's name starts with a dash. */
#define SHELLS "?(-)@(sh|ash|bash|dash|ksh|zsh|csh|tcsh|fish)"

/* `name` has no folder. Only MPI's own launchers come with a suffix, as in "mpiexec.hydra". Flux's
 * commands have names that a program may have too, and do no harm as part of the run. */
static inline bool is_launcher(const char *name)
{
    static const char launchers[][20] = {
        "eaves",
        "eaves-agent",
        "mpirun.",
        "mpiexec.",
        "oshrun.",
        "orterun",
        "orted",
        "prterun",
        "prte",
        "prted",
        "srun",
        "sbatch",
        "salloc",
        "hydra_pmi_proxy",
        "hydra_bstrap_proxy",
        "pmi_proxy",
        "ssh",
        "rsh",
        "aprun",
        "jsrun",
        "blaunch",
        "prun",
        "palsd",
        "mpirun_rsh",
        "mpispawn",
    };
    for (size_t i = 0; i < LENGTH(launchers); i++) {
        size_t length = strcspn(launchers[i], ".");
        if (!strncmp(name, launchers[i], length) &&
            (!name[length] || name[length] == launchers[i][length]))
            return true;
    }
    return false;
}

enum launcher {
    LAUNCHER_NONE,
    LAUNCHER_OPEN_MPI,
    LAUNCHER_PMI,
    LAUNCHER_MVAPICH,
    LAUNCHER_FLUX,
    LAUNCHER_JSM,
    LAUNCHER_SLURM,
    LAUNCHER_PALS,
    LAUNCHER_ALPS,
    LAUNCHER_PMIX,
    LAUNCHER_COUNT
};

/* The size of a job whose launcher tells its tasks only their ranks. */
#define UNTOLD_SIZE INT_MAX

struct launched_task {
    enum launcher launcher;
    int rank, size;
};

struct task_variables {
    char rank[24], size[24], place_on_node[28];
};

/* The first that is set counts. mpirun's come before Slurm's, because mpirun may start its daemons
 * with srun. Those without a size are last: others set them too. */
static const struct task_variables task_variables[LAUNCHER_COUNT] = {
    [LAUNCHER_OPEN_MPI] = {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                           "OMPI_COMM_WORLD_LOCAL_RANK"},
    [LAUNCHER_PMI] = {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    [LAUNCHER_MVAPICH] = {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE",
                          "MV2_COMM_WORLD_LOCAL_RANK"},
    [LAUNCHER_FLUX] = {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID"},
    [LAUNCHER_JSM] = {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "JSM_NAMESPACE_LOCAL_RANK"},
    [LAUNCHER_SLURM] = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
    [LAUNCHER_PALS] = {"PALS_RANKID", "", "PALS_LOCAL_RANKID"},
    [LAUNCHER_ALPS] = {"ALPS_APP_PE", "", ""},
    [LAUNCHER_PMIX] = {"PMIX_RANK", "", ""},
};

static inline int number_in_environment(const char *name, int otherwise)
{
    const char *text = *name ? getenv(name) : NULL;
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

/* This process's place in a job; else rank 0 of 1. */
static inline struct launched_task launched_task(void)
{
    for (int launcher = LAUNCHER_NONE + 1; launcher < LAUNCHER_COUNT; launcher++) {
        const struct task_variables *names = &task_variables[launcher];
        struct launched_task task = {
            launcher, number_in_environment(names->rank, -1),
            number_in_environment(names->size, *names->size ? 0 : UNTOLD_SIZE)};
        if (task.rank >= 0 && task.rank < task.size)
            return task;
    }
    return (struct launched_task){LAUNCHER_NONE, 0, 1};
}

/* A batch script's own place is 0, and the tasks of another launcher inherit that. */
static inline bool is_first_task_of_node(void)
{
    for (int launcher = LAUNCHER_NONE + 1; launcher < LAUNCHER_COUNT; launcher++) {
        int place = number_in_environment(task_variables[launcher].place_on_node, -1);
        if (place > 0 || (place == 0 && launcher != LAUNCHER_SLURM))
            return place == 0;
    }
    return true;
}
