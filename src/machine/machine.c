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
    return text_format("roofs-%016lx-", hash_bytes(0, cpu_model, strlen(cpu_model)));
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

static bool measure(struct result *machine, const struct topology *topology, struct error *error)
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
    bool measured = roofs_measure(topology, machine, error);
    row->fork_time = fork_time_measure(topology);
    run->elapsed = clock_read(CLOCK_REALTIME) - run->started;
    return measured;
}

bool machine_obtain(struct result *machine, bool measure_again, struct error *error)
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
    if (obtained && (measure_again || !path || !read_kept(machine, path))) {
        obtained = measure(machine, &topology, error);
        if (obtained && path)
            keep(machine, folder, path);
    }
    /* An earlier version did not keep it. */
    if (obtained && machine->machines.items->fork_time == NONE)
        machine->machines.items->fork_time = fork_time_measure(&topology);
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
