/* Each check tries the thing itself, on this node, as this user. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/installation.h"
#include "base/text.h"
#include "cli/verb.h"
#include "cuda/probe.h"
#include "launch/launch.h"
#include "launch/program.h"
#include "merge/review.h"
#include "planner/family.h"
#include "planner/planner.h"
#include "report/report.h"
#include "screen/screen.h"
#include "store/spool.h"

#define TRIAL_LENGTH (200 * MILLISECOND)
#define ENOUGH_SHARED_MEMORY (INT64_C(16) << 20)

enum health { HEALTHY, LIMITED, BROKEN };

/* Each writes what it found, with the remedy if there is a need for one. */
typedef enum health check(struct error *found);

#define TELL(health, ...) (fail(found, __VA_ARGS__), health)

static enum health check_shared_memory(struct error *found)
{
    struct statvfs space;
    if (access(SHARED_MEMORY, W_OK) || statvfs(SHARED_MEMORY, &space))
        return TELL(BROKEN, SHARED_MEMORY ": %s. Mount a writable tmpfs there.", strerror(errno));
    int64_t free_bytes = (int64_t)(space.f_bavail * space.f_frsize);
    char *amount = text_bytes(free_bytes);
    bool is_short = space.f_blocks && free_bytes < ENOUGH_SHARED_MEMORY;
    fail(found, "%s free in " SHARED_MEMORY ".%s", amount,
         is_short ? " A rank needs about 1 MiB. Free some, or give a container a larger --shm-size."
                  : "");
    free(amount);
    return is_short ? LIMITED : HEALTHY;
}

static enum health check_output(struct error *found)
{
    struct run run = {.id = (uint64_t)getpid()};
    char *folder = realpath(".", NULL);
    snprintf(run.output, sizeof run.output, "%s/.eaves-doctor", folder ? folder : ".");
    free(folder);
    if (!spool_create(&run, true, found))
        return LIMITED;
    char *spool = spool_path(&run);
    spool_remove(spool);
    free(spool);
    return TELL(HEALTHY, "Results can be written in this folder.");
}

/* In a child, because a launch changes the environment and the signal mask. */
static bool profile_trial(const char *output, bool counts)
{
    int status = 0;
    pid_t child = fork();
    if (!child) {
        /* Under the name "eaves" the runtime would stay inert. */
        char *self = text_format("/proc/%d/exe", getpid());
        struct launch_request request = {(char *[]){self, "doctor", "--trial", NULL}, output,
                                         MILLISECOND, .with_mpi = true};
        struct launch_outcome outcome;
        struct error error;
        static const char *const task_sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                                 "SLURM_STEP_NUM_TASKS"};
        for (size_t i = 0; i < LENGTH(task_sizes); i++)
            unsetenv(task_sizes[i]);
        if (counts)
            setenv(COUNT_VARIABLE, COUNT_EXACTLY, true);
        bool ran = launch(&request, &outcome, &error);
        if (!ran)
            say("%s", error.message);
        _exit(!ran || outcome.status);
    }
    return child > 0 && waitpid(child, &status, 0) == child && !status;
}

/* The trial's samples, or in a counted one its instructions. */
static int64_t measure_trial(bool counts)
{
    char *folder = text_format("%s/eaves-XXXXXX", temporary_folder());
    char *output = text_format("%s/trial" RESULT_SUFFIX, mkdtemp(folder) ? folder : "/nonexistent");
    struct result result = {0};
    struct error ignored;
    int64_t samples = 0, instructions = 0;
    if (profile_trial(output, counts) && result_read(&result, output, &ignored)) {
        LIST_EACH (sample, result.samples)
            samples += sample->count;
        LIST_EACH (row, result.work)
            instructions += row->work.of[WORK_INSTRUCTIONS];
    }
    result_free(&result);
    folder_remove(folder);
    free(output);
    free(folder);
    return counts ? instructions : samples;
}

static enum health check_counting(struct error *found)
{
    return measure_trial(true) ? TELL(HEALTHY, "A trial run's operations were counted.")
                               : TELL(LIMITED, "A trial run could not be counted. " COUNTING_NEEDS);
}

static enum health check_profiling(struct error *found)
{
    int64_t samples = measure_trial(false);
    if (!samples)
        return TELL(
            BROKEN,
            "A trial run gave no samples. Mend any other failure here, check `ulimit -i`, and "
            "keep eaves's bin and lib folders together.");
    return TELL(HEALTHY, "A trial run was sampled and merged, at about %ld samples per CPU second.",
                samples * SECOND / TRIAL_LENGTH);
}

static enum health check_clock(struct error *found)
{
    return clock_cpu_ticks_are_steady()
               ? TELL(HEALTHY, "Calls are timed with the CPU's cycle counter.")
               : TELL(LIMITED,
                      "The cycle counter is not invariant, so each MPI or OpenMP call costs more. "
                      "In a virtual machine, pass the invtsc flag through.");
}

static enum health check_launchers(struct error *found)
{
    static const char *const launchers[] = {"mpirun", "mpirun.openmpi", "mpirun.mpich", "mpiexec",
                                            "srun"};
    char *list = NULL;
    for (size_t i = 0; i < LENGTH(launchers); i++) {
        char *path = program_find(launchers[i]);
        if (path)
            text_append(&list, "%s%s", list ? ", " : "", launchers[i]);
        free(path);
    }
    if (!list)
        return TELL(
            LIMITED,
            "No launcher is on PATH. Load your MPI's module; eaves needs no rebuild for it.");
    bool has_blank = strchr(installation_command(), ' ');
    fail(found, "Launchers on PATH: %s.%s", list,
         has_blank ? " eaves's own path has a blank, so with Open MPI on several nodes use `mpirun "
                     "eaves run`."
                   : "");
    free(list);
    return has_blank ? LIMITED : HEALTHY;
}

static enum health check_openmp(struct error *found)
{
    const char *tool = getenv("OMP_TOOL"), *libraries = getenv("OMP_TOOL_LIBRARIES");
    if ((tool && !strcasecmp(tool, "disabled")) || (libraries && *libraries))
        return TELL(LIMITED,
                    "OMP_TOOL or OMP_TOOL_LIBRARIES keeps eaves out of LLVM's, Intel's and Cray's "
                    "runtimes. Unset it. GCC's libgomp is not affected.");
    return TELL(HEALTHY, "Nothing in the environment blocks OMPT; libgomp needs no support.");
}

static enum health check_counters(struct error *found)
{
    const char *obstacle = counters_obstacle();
    if (obstacle)
        return TELL(LIMITED,
                    "No hardware counters: %s. -g counts FLOPs, instructions, loads, stores and "
                    "branches in software, and other events are n/a.",
                    obstacle);
    return TELL(HEALTHY, "Hardware counters can be opened; -g uses the groups for the %s.",
                family_of_this_cpu()->title);
}

static bool gpu_counters_are_restricted(void)
{
    char text[8192] = "";
    FILE *file = fopen("/proc/driver/nvidia/params", "re");
    if (file) {
        (void)!fread(text, 1, sizeof text - 1, file);
        fclose(file);
    }
    return geteuid() && strstr(text, "RmProfilingAdminOnly: 1");
}

static enum health check_gpus(struct error *found)
{
    struct cuda_probe probe = cuda_probe(0, NULL, 0);
    if (!probe.devices)
        return TELL(HEALTHY, "No NVIDIA GPU is seen here. HIP (through " HIP_METHOD
                             "), OpenCL, OpenACC and OpenMP offload need no set-up.");
    if (probe.obstacle)
        return TELL(LIMITED, "CUDA's %s cannot be measured: %s.",
                    probe.can_trace ? "counters" : "kernels", probe.obstacle);
    if (gpu_counters_are_restricted())
        return TELL(LIMITED,
                    "CUPTI is there, but the driver keeps the counters for administrators. Ask for "
                    "its option NVreg_RestrictProfilingToAdminUsers=0.");
    return TELL(HEALTHY, "CUPTI is there, for %d GPU%s (%s).", probe.devices,
                text_plural(probe.devices), probe.chip);
}

static int burn_for_trial(void)
{
    while (clock_read(CLOCK_THREAD_CPUTIME_ID) < TRIAL_LENGTH)
        continue;
    return EXIT_SUCCESS;
}

static int run(const struct arguments *arguments)
{
    static const char *const marks[] = {[HEALTHY] = "ok", [LIMITED] = "note", [BROKEN] = "FAIL"};
    static const struct {
        const char *name;
        check *run;
    } checks[] = {
        {"Profiling", check_profiling}, {"Shared memory", check_shared_memory},
        {"Output", check_output},       {"Clock", check_clock},
        {"MPI", check_launchers},       {"OpenMP", check_openmp},
        {"Counting", check_counting},   {"Counters", check_counters},
        {"GPUs", check_gpus},
    };
    if (arguments->values[0])
        return burn_for_trial();
    if (arguments->rest_count)
        usage_error(arguments->verb, "doctor takes no arguments");
    struct screen screen = {.width = REPORT_WIDTH};
    bool works = true;
    for (size_t i = 0; i < LENGTH(checks); i++) {
        struct error found;
        enum health health = checks[i].run(&found);
        char *lead = text_format("%-5s %-14s ", marks[health], checks[i].name);
        screen_paragraph(&screen, lead, found.message, SIZE_MAX);
        works &= health != BROKEN;
        free(lead);
    }
    screen_print(&screen, stdout);
    return works ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb doctor_verb = {
    .name = "doctor",
    .usage = "",
    .summary = "Check what works on this machine, why not, and the remedy\n\n"
               "Exits with 1 if eaves cannot profile here. Run it on a compute node.",
    .examples = "  eaves doctor\n"
                "  srun -n 1 eaves doctor\n",
    .options = (const struct verb_option[]){{"trial", 0, NULL, NULL}, {0}},
    .run = run,
};
