#include "launch/environment.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/installation.h"
#include "base/memory.h"
#include "base/processes.h"
#include "base/text.h"
#include "cuda/cupti.h"
#include "events/plan.h"
#include "formats/tau.h"
#include "result/result.h"
#include "segment/gpu_variables.h"
#include "segment/preload.h"

/* Open MPI forwards only variables that start with OMPI_. */
#define FORWARDING_PREFIX "OMPI_"
#define FORWARDED_WITHOUT_MPI "OMPI_EAVES_NO_MPI"
#define AGENT_OF_OPEN_MPI_4 "OMPI_MCA_orte_fork_agent"
#define AGENT_OF_OPEN_MPI_5 "PRTE_MCA_odls_base_exec_agent"

struct launched_task environment_task(void)
{
    /* A shell from `srun --pty` or salloc has a task's variables, but no other task runs it. */
    struct launched_task task = launched_task();
    const char *step = getenv("SLURM_STEP_ID");
    bool is_interactive = getenv("SLURM_PTY_PORT") || (step && strtoul(step, NULL, 10) > INT32_MAX);
    bool is_slurms =
        task.launcher == LAUNCHER_SLURM ||
        (task.launcher == LAUNCHER_PMI && !getenv("MPI_LOCALRANKID") && !getenv("FLUX_JOB_ID"));
    if (task.size == 1 || (is_slurms && is_interactive))
        return (struct launched_task){LAUNCHER_NONE, 0, 1};
    return task;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? hash_bytes(hash, text, strlen(text) + 1) : hash;
}

/* Hydra exports no job id, but each of its proxies is told where the one mpiexec listens. */
static uint64_t hash_hydra_control_port(uint64_t hash)
{
    uint64_t named = hash;
    for (int64_t pid = getppid(); pid > 1 && named == hash; pid = process_status_of(pid).parent) {
        text_list words = process_words(pid, "cmdline");
        for (size_t i = 1; i < words.count; i++)
            if (!strcmp(words.items[i - 1], "--control-port"))
                named = hash_bytes(hash, words.items[i], strlen(words.items[i]) + 1);
        text_list_free(&words);
    }
    return named;
}

static bool is_task(int64_t pid, enum launcher launcher)
{
    text_list environment = process_words(pid, "environ");
    bool has_rank = process_variable(&environment, task_variables[launcher].rank);
    text_list_free(&environment);
    return has_rank;
}

/* The nearest ancestor that is no task started this node's tasks, and no others. */
static uint64_t hash_starter(uint64_t hash, enum launcher launcher)
{
    int64_t pid = getppid();
    while (pid > 1 && is_task(pid, launcher))
        pid = process_status_of(pid).parent;
    return hash_combine(hash_combine(hash, (uint64_t)pid), (uint64_t)process_status_of(pid).birth);
}

static uint64_t hash_variables(uint64_t hash, const char *const *names)
{
    for (; *names; names++)
        hash = hash_text(hash, getenv(*names));
    return hash;
}

/* Slurm's step names only Slurm's own tasks: mpirun starts just its remote ranks in one. jsrun
 * numbers its steps within a job of LSF. */
static const char *const job_variables[LAUNCHER_COUNT][4] = {
    [LAUNCHER_OPEN_MPI] = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "LSB_JOBID"},
    [LAUNCHER_MVAPICH] = {"MPIRUN_ID", "MPIRUN_HOST"},
    [LAUNCHER_FLUX] = {"FLUX_JOB_ID", "FLUX_KVS_NAMESPACE", "FLUX_JOB_ID_PATH"},
    [LAUNCHER_JSM] = {"PMIX_NAMESPACE", "LSB_JOBID"},
    [LAUNCHER_SLURM] = {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"},
    [LAUNCHER_PALS] = {"PALS_APID"},
    [LAUNCHER_ALPS] = {"ALPS_APP_ID"},
    [LAUNCHER_PMIX] = {"PMIX_NAMESPACE"},
};

/* Many launchers speak PMI, and one may start another. The innermost names the job, because the
 * variables of an outer one can differ between its nodes. */
static uint64_t hash_pmi_job(uint64_t hash)
{
    static const char *const own_names[] = {"I_MPI_HYDRA_UUID", "PMI_KVSNAME", "PMI_JOBID", NULL};
    static const char *const others[] = {"PALS_APID", "ALPS_APP_ID", "MPIRUN_ID", NULL};
    uint64_t named = hash_hydra_control_port(hash_variables(hash, own_names));
    if (named != hash)
        return hash_text(named, getenv("MPI_LOCALRANKID") ? NULL : getenv("SLURM_STEP_ID"));
    named = hash_variables(hash, getenv("FLUX_JOB_ID") ? job_variables[LAUNCHER_FLUX] : others);
    if (named == hash && getenv("SLURM_STEP_ID"))
        named = hash_variables(hash, job_variables[LAUNCHER_SLURM]);
    return named;
}

uint64_t environment_run_id(struct launched_task task, const char *output)
{
    uint64_t hash = hash_text(0, output);
    if (task.launcher == LAUNCHER_NONE)
        return hash_combine(hash_combine(hash, (uint64_t)clock_read(CLOCK_REALTIME)),
                            (uint64_t)getpid());
    uint64_t named = task.launcher == LAUNCHER_PMI
                         ? hash_pmi_job(hash)
                         : hash_variables(hash, job_variables[task.launcher]);
    return named == hash ? hash_starter(hash, task.launcher) : named;
}

int environment_least_size(struct launched_task task)
{
    return task.size != UNTOLD_SIZE
               ? task.size
               : MAX(task.rank + 1, number_in_environment("PALS_LOCAL_SIZE", 0));
}

void environment_prepend(const char *name, const char *value, const char *separator)
{
    const char *old = getenv(name);
    if (old && strstr(old, value))
        return;
    char *joined = text_format("%s%s%s", value, old && *old ? separator : "", old ? old : "");
    setenv(name, joined, true);
    free(joined);
}

/* LD_PRELOAD splits at blanks, and LD_LIBRARY_PATH does not. */
static void preload(bool with_mpi)
{
    char *runtime = installation_runtime(with_mpi, ".so"), *folder = path_folder(runtime);
    char *gate = installation_runtime(with_mpi, GATE_SUFFIX);
    bool has_blank = strchr(gate, ' ');
    if (has_blank)
        environment_prepend("LD_LIBRARY_PATH", folder, ":");
    const char *others = getenv("LD_PRELOAD");
    char list[preload_room(others, gate)];
    setenv("LD_PRELOAD", preload_with(list, others, has_blank ? path_base(gate) : gate), true);
    /* LSF's jsrun gives its tasks a list of its own. */
    if (getenv("LSB_JOBID") && !has_blank)
        environment_prepend("OMPI_LD_PRELOAD_PREPEND", gate, ":");
    environment_prepend(ASAN_VARIABLE, ASAN_OPTION, ":");
    gpu_variables_export(runtime);
    /* The kernel would not know a restartable sequence in the cache; libraries then do without. */
    if (getenv(COUNT_VARIABLE))
        environment_prepend("GLIBC_TUNABLES", "glibc.pthread.rseq=0", ":");
    free(gate);
    free(folder);
    free(runtime);
}

static void copy_forwarded(const char *from_prefix, const char *to_prefix)
{
    static const char *const names[] = {
        RUN_VARIABLE,           INCLUDE_VARIABLE,      EXCLUDE_VARIABLE,
        COUNT_VARIABLE,         COUNT_REGION_VARIABLE, COUNT_RANKS_VARIABLE,
        PLAN_VARIABLE,          TAU_METRICS_VARIABLE,  TAU_OLD_METRIC_VARIABLE,
        TAU_FOLDER_VARIABLE,    TAU_PATHS_VARIABLE,    TAU_DEPTH_VARIABLE,
        ANALYSE_VARIABLE,       NO_GPU_VARIABLE,       GPU_METRICS_VARIABLE,
        CUPTI_VARIABLE,         POOL_VARIABLE,         LOG_VARIABLE,
        NO_ANNOTATIONS_VARIABLE};
    for (size_t i = 0; i < LENGTH(names); i++) {
        char *from = text_format("%s%s", from_prefix, names[i]),
             *to = text_format("%s%s", to_prefix, names[i]);
        const char *value = getenv(from);
        if (value)
            setenv(to, value, true);
        free(from);
        free(to);
    }
}

/* After `sbatch --export=NONE` or a list, srun passes on only the variables that are listed here.
 */
static void widen_slurms_export(const char *variable)
{
    static const char *const ours[] = {"EAVES_",
                                       "LD_PRELOAD=",
                                       "GLIBC_TUNABLES=",
                                       "ASAN_OPTIONS=",
                                       "OPENCL_LAYERS=",
                                       "CUDA_INJECTION64_PATH=",
                                       "NVTX_INJECTION64_PATH="};
    const char *old = getenv(variable);
    if (!old || !strcasecmp(old, "ALL") || !strncasecmp(old, "ALL,", 4))
        return;
    char *list = text_copy(strchr(installation_command(), ' ') ? "LD_LIBRARY_PATH," : "");
    for (char **entry = environ; *entry; entry++)
        for (size_t i = 0; i < LENGTH(ours); i++)
            if (text_starts_with(*entry, ours[i]))
                text_append(&list, "%.*s,", (int)strcspn(*entry, "="), *entry);
    text_append(&list, "%s", old); /* Slurm reads no further than a NONE. */
    setenv(variable, list, true);
    free(list);
}

void environment_export(const struct run *run, bool with_mpi)
{
    char *value = text_format("%lx,%ld,%u,%u,%u,%s", run->id, run->sample_period, run->user,
                              run->is_step, run->may_slow, run->output);
    setenv(RUN_VARIABLE, value, true);
    free(value);
    copy_forwarded("", FORWARDING_PREFIX);
    if (!with_mpi)
        setenv(FORWARDED_WITHOUT_MPI, "1", true);
    preload(with_mpi);
    /* The agent's command is split at blanks too. Without it, local ranks are still reached. */
    char *agent = installation_agent();
    if (!strchr(agent, ' ')) {
        environment_prepend(AGENT_OF_OPEN_MPI_4, agent, " ");
        environment_prepend(AGENT_OF_OPEN_MPI_5, agent, " ");
    }
    free(agent);
    if (run->is_step) /* Each further step is a run of its own. */
        return;
    widen_slurms_export("SLURM_EXPORT_ENV");
    widen_slurms_export("SRUN_EXPORT_ENV");
}

void environment_restore(void)
{
    copy_forwarded(FORWARDING_PREFIX, "");
    if (getenv(RUN_VARIABLE))
        preload(!getenv(FORWARDED_WITHOUT_MPI));
}
