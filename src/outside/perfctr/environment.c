#include "perfctr/environment.h"

#include <sched.h>
#include <stdlib.h>

#include "base/installation.h"
#include "base/text.h"
#include "launch/environment.h"
#include "segment/node.h"

static void set_owned(const char *name, char *value, bool replaces)
{
    setenv(name, value, replaces);
    free(value);
}

static char *list_of(const id_list *cpus, const char *before, const char *after)
{
    char *list = text_copy("");
    LIST_EACH (cpu, *cpus)
        text_append(&list, "%s%s%ld%s", cpu == cpus->items ? "" : ",", before, *cpu, after);
    return list;
}

/* An OpenMP runtime sizes itself by the mask that it starts with, before the runtime narrows it. */
static void export_pinning(const struct likwid_environment *settings, id_list *cpus)
{
    static const char *const counts[] = {"OMP_NUM_THREADS", "CILK_NWORKERS", "TBB_MAX_NUM_THREADS"};
    const char *threads = getenv(counts[0]);
    long asked = threads ? strtol(threads, NULL, 10) : 0;
    cpus->count = asked > 0 ? MIN(cpus->count, (size_t)asked) : cpus->count;
    for (size_t i = 0; i < LENGTH(counts); i++)
        set_owned(counts[i], text_format("%zu", cpus->count), false);
    char *list = list_of(cpus, "", "");
    set_owned(PIN_VARIABLE,
              text_format("%s,%s", settings->skip_mask ? settings->skip_mask : "0", list), true);
    set_owned("LIKWID_PIN", list, true);
    set_owned("OMP_PLACES", list_of(cpus, "{", "}"), true);
    setenv("KMP_AFFINITY", "disabled", true);

    uint64_t mask[CPU_MASK_WORDS] = {0};
    LIST_EACH (cpu, *cpus)
        mask[*cpu / 64 % CPU_MASK_WORDS] |= UINT64_C(1) << *cpu % 64;
    sched_setaffinity(0, sizeof mask, (cpu_set_t *)mask);
}

void likwid_environment_export(const struct likwid_environment *settings, id_list *cpus)
{
    if (settings->pins)
        export_pinning(settings, cpus);
    set_owned("LIKWID_HWTHREADS", list_of(cpus, "", ""), true);
    if (settings->skip_mask)
        setenv("LIKWID_SKIP", settings->skip_mask, true);
    if (!settings->verbosity)
        setenv("LIKWID_SILENT", "true", true);
    /* Only the names that Julia opens and that programs linked to the stand-in ask for. A program
     * that was linked to LIKWID keeps it, for all that is not a marker. */
    char *prefix = installation_prefix(), *folder = text_format("%s/lib/eaves/likwid", prefix);
    environment_prepend("LD_LIBRARY_PATH", folder, ":");
    free(folder);
    free(prefix);
    if (!settings->has_markers)
        return;
    setenv("LIKWID_FILEPATH", settings->marker_file, true);
    setenv("LIKWID_MODE", "-1", true);
    setenv("LIKWID_EVENTS", settings->events, true);
    set_owned("LIKWID_THREADS", list_of(cpus, "", ""), true);
    set_owned("LIKWID_DEBUG", text_format("%ld", settings->verbosity), true);
    setenv("LIKWID_FORCE", settings->is_forced ? "1" : "0", true);
    setenv("KMP_INIT_AT_FORK", "FALSE", true);
}
