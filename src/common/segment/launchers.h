/* What eaves knows about job launchers. They start a job but are no part of it, and so write no
 * segment. No allocation. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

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

enum launcher { LAUNCHER_NONE, LAUNCHER_OPEN_MPI, LAUNCHER_PMI, LAUNCHER_FLUX, LAUNCHER_SLURM };

struct launched_task {
    enum launcher launcher;
    int rank, size;
};

static inline bool is_first_task_of_node(void)
{
    static const char variables[][28] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                         "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"};
    for (size_t i = 0; i < LENGTH(variables); i++) {
        const char *place = getenv(variables[i]);
        if (place)
            return !strcmp(place, "0");
    }
    return true;
}

/* This process's place in a job; else rank 0 of 1. mpirun's variables come before Slurm's,
 * because mpirun may start its daemons with srun. */
static inline struct launched_task launched_task(void)
{
    static const char variables[][2][24] = {
        [LAUNCHER_OPEN_MPI] = {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        [LAUNCHER_PMI] = {"PMI_RANK", "PMI_SIZE"},
        [LAUNCHER_FLUX] = {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
        [LAUNCHER_SLURM] = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (int launcher = LAUNCHER_OPEN_MPI; launcher <= LAUNCHER_SLURM; launcher++) {
        const char *rank = getenv(variables[launcher][0]), *size = getenv(variables[launcher][1]);
        struct launched_task task = {launcher, rank ? (int)strtol(rank, NULL, 10) : -1,
                                     size ? (int)strtol(size, NULL, 10) : 0};
        if (task.rank >= 0 && task.rank < task.size)
            return task;
    }
    return (struct launched_task){LAUNCHER_NONE, 0, 1};
}
