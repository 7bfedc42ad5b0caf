#include "machine/machine.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "machine/cpu_model.h"
#include "machine/fork_time.h"
#include "machine/kernels.h"
#include "machine/roofs.h"
#include "segment/layout.h"

#define FULL_TIME (6 * SECOND)
#define BRIEF_TIME (1750 * MILLISECOND)

/* The most work of others on a node that counts as idle. */
#define QUIET_CPUS 0.25
#define QUIET_SHARE 0.03

/* NULL if the user has no home. */
static char *cache_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/')
        return text_format("%s/eaves", cache);
    return home && home[0] == '/' ? text_format("%s/.cache/eaves", home) : NULL;
}

static char *name_prefix(const char *cpu_model)
{
    return text_format("quiet-roofs-%016lx-", hash_bytes(0, cpu_model, strlen(cpu_model)));
}

static bool read_kept(struct result *machine, const char *path)
{
    struct error ignored;
    if (result_read(machine, path, &ignored) && machine->machines.count && machine->roofs.count)
        return true;
    result_free(machine);
    return false;
}

/* A cache that cannot be written only costs the next run some seconds. */
static void keep(const struct result *machine, const char *folder, const char *path)
{
    struct error ignored;
    char *parent = path_folder(folder),
         *staged = text_format("%s/.%s", folder, machine->runs.items->id);
    mkdir(parent, 0700);
    mkdir(folder, 0700);
    if (!result_write(machine, staged, &ignored) || rename(staged, path))
        unlink(staged);
    free(staged);
    free(parent);
}

/* In seconds since the node started: its user, nice and system time, less this process's. */
static double cpu_of_others(void)
{
    char line[256], *at = line + strlen("cpu");
    double ticks = 0;
    if (!file_first_line("/proc/stat", line, sizeof line))
        return 0;
    for (int field = 0; field < 3; field++)
        ticks += strtod(at, &at);
    return ticks / (double)sysconf(_SC_CLK_TCK) -
           (double)clock_read(CLOCK_PROCESS_CPUTIME_ID) / SECOND;
}

static bool measure(struct result *machine, const struct topology *topology, int64_t duration,
                    struct error *error)
{
    result_begin(machine, "eaves machine");
    struct result_run *run = machine->runs.items;
    struct result_machine *row = LIST_ADD(machine->machines);
    *row = topology_describe(topology);
    row->instruction_set = text_copy(kernels_for_this_cpu()->instruction_set);
    row->measured = run->started = clock_read(CLOCK_REALTIME);
    run->id = text_format("machine-%lx-%d", run->started, getpid());
    run->kind = RUN_MACHINE;
    LIST_ADD(machine->regions)->name = text_copy(GLOBAL_NAME);
    double others = cpu_of_others();
    bool measured = roofs_measure(topology, duration, machine, error);
    row->fork_time = fork_time_measure(topology);
    run->elapsed = clock_read(CLOCK_REALTIME) - run->started;
    double busy_cpus = (cpu_of_others() - others) * SECOND / (double)run->elapsed;
    if (busy_cpus > MAX(QUIET_CPUS, QUIET_SHARE * (double)sysconf(_SC_NPROCESSORS_ONLN)))
        result_warn(
            machine, WARNING("doubtful_roofs"),
            "Other programs kept %.1f CPUs busy while the roofs were measured, so these may "
            "be low, and are not kept. Run `eaves machine` on an idle node.",
            busy_cpus);
    return measured;
}

bool machine_obtain(struct result *machine, enum machine_need need, struct error *error)
{
    struct topology topology;
    char model[CPU_MODEL_SIZE];
    *machine = (struct result){0};
    bool obtained = topology_load(&topology, error);
    cpu_model_read(model);
    char *folder = model[0] ? cache_folder() : NULL, *prefix = name_prefix(model);
    char *path = folder
                     ? text_format("%s/%s%05zu" RESULT_SUFFIX, folder, prefix, topology.cores.count)
                     : NULL;
    if (obtained && (need == MACHINE_ANEW || !path || !read_kept(machine, path))) {
        obtained =
            measure(machine, &topology, need == MACHINE_SOON ? BRIEF_TIME : FULL_TIME, error);
        if (obtained && path && !machine->warnings.count)
            keep(machine, folder, path);
    }
    free(path);
    free(prefix);
    free(folder);
    topology_free(&topology);
    return obtained;
}

bool machine_recall(struct result *machine, const char *cpu_model)
{
    char *folder = cache_folder(), *prefix = name_prefix(cpu_model);
    text_list names = folder ? folder_names(folder, prefix) : (text_list){0};
    char *path = names.count ? text_format("%s/%s", folder, names.items[names.count - 1]) : NULL;
    *machine = (struct result){0};
    bool found = path && read_kept(machine, path);
    free(path);
    text_list_free(&names);
    free(prefix);
    free(folder);
    return found;
}
