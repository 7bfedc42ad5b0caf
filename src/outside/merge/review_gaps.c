#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "merge/review.h"

/* As Python's pools do with their workers. The parent is the same program, and ends well. */
static bool was_dismissed(const struct result *result, const struct map *by_pid,
                          const struct result_process *process)
{
    int64_t id = map_get(by_pid, KEY(process->node, process->parent_pid));
    const struct result_process *parent = id == NONE ? NULL : &result->processes.items[id];
    return process->signal == SIGTERM && process->rank == NONE && parent &&
           parent->fate == FATE_EXITED && !parent->exit_code &&
           !strcmp(parent->name, process->name);
}

static void review_fates(struct result *result)
{
    int64_t counts[FATE_COUNT] = {0}, unfinalized = 0;
    struct map by_pid = processes_by_pid(result);
    LIST_EACH (process, result->processes) {
        if (was_dismissed(result, &by_pid, process))
            continue;
        bool is_daemon = process->fate == FATE_RUNNING && process->job == NONE;
        counts[process->fate]++;
        unfinalized +=
            process->fate == FATE_EXITED && process->rank != NONE && process->shutdown == NONE;
        if (process->fate != FATE_EXITED && process->fate != FATE_REPLACED && !is_daemon)
            result->runs.items->complete = false;
    }
    map_free(&by_pid);
    static const char *const texts[FATE_COUNT] = {
        [FATE_KILLED] = "Killed or crashed",
        [FATE_ABORTED] = "Called MPI_Abort",
        [FATE_QUIT] = "Called _exit before MPI_Finalize",
        [FATE_RUNNING] = "Still running when last seen",
    };
    for (int fate = 0; fate < FATE_COUNT; fate++)
        if (texts[fate] && counts[fate])
            result_warn(result, WARNING("did_not_exit"),
                        "%s: %ld process%s, measured up to that moment.", texts[fate], counts[fate],
                        counts[fate] == 1 ? "" : "es");
    if (unfinalized)
        result_warn(result, WARNING("no_finalize"),
                    "%ld rank%s exited without MPI_Finalize; region Global was closed at exit.",
                    unfinalized, text_plural(unfinalized));
}

static void review_missing_ranks(struct result *result)
{
    int64_t *seen = NEW(int64_t, result->processes.count), missing = 0;
    LIST_EACH (process, result->processes)
        if (process->rank != NONE)
            seen[process->job]++;
    for (size_t job = 0; job < result->processes.count; job++)
        if (seen[job])
            missing += MAX(result->processes.items[job].world_size - seen[job], 0);
    if (missing)
        result_warn(result, MISSING(MISSING_RANKS_CODE),
                    "No data came from %ld rank%s. Every node must see eaves and the output folder "
                    "at the same paths; or try `LAUNCHER eaves run -- PROGRAM`.",
                    missing, text_plural(missing));
    free(seen);
}

static void review_regions(struct result *result)
{
    static const char *const faults[] = {"ended without a begin; that call was ignored",
                                         "still open at exit, and closed there"};
    for (size_t fault = 0; fault < LENGTH(faults); fault++) {
        const char *first = NULL;
        int64_t count = 0;
        LIST_EACH (region, result->regions)
            if ((fault ? region->was_left_open : region->has_stray_end) && !count++)
                first = region->name;
        if (count == 1)
            result_warn(result, WARNING("region_misuse"), "Region \"%.80s\" was %s.", first,
                        faults[fault]);
        else if (count)
            result_warn(result, WARNING("region_misuse"), "Region \"%.80s\" and %ld more were %s.",
                        first, count - 1, faults[fault]);
    }
}

static void review_resets(struct result *result)
{
    LIST_EACH (time, result->process_times) {
        if (time->resets > MOST_KEYED_RESETS) {
            result_warn(
                result, WARNING("region_resets"),
                "Region \"%.80s\" was reset over %d times, so it has times and efficiencies, "
                "but no hotspots, sites or work.",
                result->regions.items[time->region].name, MOST_KEYED_RESETS);
            return;
        }
    }
}

void review_gaps(struct result *result)
{
    if (!result->processes.count)
        result_warn(
            result, MISSING("no_process"),
            "No process was measured. eaves cannot see into static or setuid "
            "programs, or into a container with an environment of its own; run it inside that.");
    review_fates(result);
    review_missing_ranks(result);
    review_regions(result);
    review_resets(result);
}
