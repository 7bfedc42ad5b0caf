#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "collect/review.h"

static const struct {
    bool is_missing_data;
    const char *warning;
} loss_texts[LOSS_COUNT] = {
    [LOSS_SEGMENT_FULL] =
        {true,
         "A process ran out of room for its measurements, so later call paths "
         "and sites are missing. Free space in /dev/shm, or raise `ulimit -f` and `ulimit -v`."},
    [LOSS_THREAD] = {true,
                     "Some threads were not followed, for lack of memory or because a team had "
                     "over 4096. Their CPU time is under [not sampled]."},
    [LOSS_TIMER] = {false, "Some threads got no sampling timer, so their CPU time is under "
                           "[not sampled]. Raise `ulimit -i`."},
    [LOSS_TASK_FUNCTION] = {false,
                            "The program has over 2000 kinds of OpenMP task. The time of the "
                            "rest counts as waiting or scheduling."},
    [LOSS_OTHER_OMPT_TOOL] = {false, "Another OMPT tool is attached, and a runtime takes only one. "
                                     "Remove it, or unset OMP_TOOL_LIBRARIES, to measure OpenMP."},
    [LOSS_UNKNOWN_MPI] = {false,
                          "This MPI has neither Open MPI's nor MPICH's ABI. Calls are timed, but "
                          "bytes are unknown and ranks are as the launcher numbered them."},
    [LOSS_MISSING_MPI_CALL] = {false,
                               "The program found eaves's MPI symbols and called one that no "
                               "library provides. If it misbehaved, use `eaves run --no-mpi`."},
    [LOSS_CLEARED_ENVIRONMENT] = {false,
                                  "A program was started with a cleared environment and was not "
                                  "profiled. Pass LD_PRELOAD and EAVES_RUN on to it."},
    [LOSS_REGION_NAME] = {false,
                          "Region calls were ignored because their name or handle was null, empty "
                          "or over 4096 bytes, or because they tried to change Global."},
    [LOSS_REGION_COUNT] = {false, "A process named over 500000 regions, or ran out of memory for "
                                  "them. The rest were ignored; use fewer names."},
    [LOSS_REGION_SET] =
        {false, "Regions overlapped in over a million ways, or one ended under more than 256 later "
                "ones. Their times hold, but their hotspots, sites and threads lack some."},
    [LOSS_ESCAPE_INSTRUCTION] =
        {true, "The counts are incomplete: a thread ran natively for a while, because it met an "
               "instruction that eaves does not know or code that it cannot read."},
    [LOSS_ESCAPE_GS] = {true, "The counts are incomplete: a thread uses the GS register, which "
                              "counting needs, and ran natively from there on."},
    [LOSS_ESCAPE_ROOM] = {true,
                          "The counts are incomplete: there was no room for more translated code, "
                          "so threads ran natively. Raise `ulimit -v`, or use --count-region."},
    [LOSS_ESCAPE_THREAD] = {true, "The counts are incomplete: the program started a thread without "
                                  "pthread_create, and that thread ran natively."},
    [LOSS_EVENT_PLAN] = {true,
                         "A process could not read which events to measure. Leave " PLAN_VARIABLE
                         " as eaves set it, and use one version of eaves on all nodes."},
    [LOSS_EVENT_CPU] = {false,
                        "Some processes ran on another CPU model than the one that the events "
                        "were chosen for, and read no counters. Use `LAUNCHER eaves run`."},
    [LOSS_EVENT_OPEN] = {false,
                         "Some threads could not open their counters, and their events are n/a. "
                         "Raise the hard `ulimit -n`, or check kernel.perf_event_paranoid there."},
    [LOSS_EVENT_CLOSED] = {true, "The events are incomplete: the program closed a counter's "
                                 "descriptor, or another tool took the counter."},
    [LOSS_EVENT_NOT_COUNTED] =
        {false, "A process could not count its events, which are n/a. " COUNTING_NEEDS},
    [LOSS_MARKER_RUNNING] = {false,
                             "A marker was started or reset while it ran. A second start moves the "
                             "visit's beginning, and such a reset is ignored."},
    [LOSS_TIMER_OVERLAP] = {false,
                            "Timers overlapped: one was stopped while a later one ran. Both have "
                            "their inclusive figures; the later one has the exclusive ones."},
    [LOSS_TIMER_STRAY_STOP] = {false,
                               "A timer was stopped that did not run; that call was ignored."},
    [LOSS_TIMER_DEPTH] = {true, "Timers were nested over a million deep, and the deeper ones are "
                                "missing. Stop each timer that is started."},
    [LOSS_TRACING] =
        {true, "Addresses could not be traced, so simulated events and dependences are missing. "
               "That needs a CPU that tells of three cache levels, and a `ulimit -v` of 6 GB."},
    [LOSS_PINNING] =
        {false,
         "Some threads could not be bound to their CPUs. Name only CPUs that the job may use."},
};

bool is_warning_of_loss(const char *text)
{
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        if (!strcmp(text, loss_texts[loss].warning))
            return true;
    return false;
}

static void review_fates(struct result *result)
{
    int64_t counts[FATE_COUNT] = {0}, unfinalized = 0;
    LIST_EACH (process, result->processes) {
        bool is_daemon = process->fate == FATE_RUNNING && process->job == NONE;
        counts[process->fate]++;
        unfinalized +=
            process->fate == FATE_EXITED && process->rank != NONE && process->shutdown == NONE;
        if (process->fate != FATE_EXITED && process->fate != FATE_REPLACED && !is_daemon)
            result->runs.items->complete = false;
    }
    static const char *const texts[FATE_COUNT] = {
        [FATE_KILLED] = "Killed or crashed",
        [FATE_ABORTED] = "Called MPI_Abort",
        [FATE_QUIT] = "Called _exit before MPI_Finalize",
        [FATE_RUNNING] = "Still running when last seen",
    };
    for (int fate = 0; fate < FATE_COUNT; fate++)
        if (texts[fate] && counts[fate])
            result_warn(result, "%s: %ld process%s, measured up to that moment.", texts[fate],
                        counts[fate], counts[fate] == 1 ? "" : "es");
    if (unfinalized)
        result_warn(result,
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
    if (missing) {
        result->runs.items->complete = false;
        result_warn(result,
                    MISSING_RANKS " %ld rank%s. Every node must see eaves and the output folder "
                                  "at the same paths; or try `LAUNCHER eaves run -- PROGRAM`.",
                    missing, text_plural(missing));
    }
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
            result_warn(result, "Region \"%.80s\" was %s.", first, faults[fault]);
        else if (count)
            result_warn(result, "Region \"%.80s\" and %ld more were %s.", first, count - 1,
                        faults[fault]);
    }
}

static void review_events(struct result *result)
{
    bool is_impossible = false;
    LIST_EACH (count, result->event_counts)
        is_impossible |= count->doubt == DOUBT_IMPOSSIBLE &&
                         result->meters.items[count->meter].kind != METER_COVERED;
    if (is_impossible)
        result_warn(result, "Some counters gave values that no CPU can have, as under a faulty "
                            "hypervisor. Those are n/a.");
}

static bool has_construct(const struct result *result, enum construct construct)
{
    LIST_EACH (site, result->sites)
        if (site->construct == construct)
            return true;
    return false;
}

#define RUNTIME_PREFIXES 3

/* A few samples may fall in calls that only ask the runtime something. */
static bool takes_notable_time(const struct result *result, const char *const *prefixes)
{
    bool *is_inside = NEW(bool, result->contexts.count);
    double inside = 0, all = 0;
    LIST_EACH (context, result->contexts) {
        bool *own = &is_inside[context - result->contexts.items];
        *own = context->parent != NONE && is_inside[context->parent];
        for (int i = 0; i < RUNTIME_PREFIXES; i++)
            *own |= text_starts_with(result->functions.items[context->function].name, prefixes[i]);
    }
    LIST_EACH (sample, result->samples) {
        inside += is_inside[sample->context] ? (double)sample->cpu : 0;
        all += (double)sample->cpu;
    }
    free(is_inside);
    return inside > 0.01 * all;
}

/* A runtime that is linked in statically cannot be interposed, but its symbols give it away. */
static void review_unseen_runtimes(struct result *result)
{
    static const struct {
        enum construct construct;
        const char *prefixes[RUNTIME_PREFIXES], *name, *remedy;
    } runtimes[] = {
        {CONSTRUCT_MPI,
         {"PMPI_", "MPIR_", "ompi_coll"},
         "MPI",
         "Link MPI dynamically, and do not use --no-mpi."},
        {CONSTRUCT_PARALLEL,
         {"gomp_", "__kmp_", "[OpenMP runtime]"},
         "OpenMP",
         "Link its runtime dynamically, and leave OMP_TOOL enabled."},
    };
    for (size_t i = 0; i < LENGTH(runtimes); i++) {
        if (!has_construct(result, runtimes[i].construct) &&
            takes_notable_time(result, runtimes[i].prefixes))
            result_warn(result,
                        "Samples fell in %s, but no call to it was seen, so any waiting there "
                        "may count as useful. %s",
                        runtimes[i].name, runtimes[i].remedy);
    }
}

void review_gaps(struct result *result, const uint64_t losses[LOSS_COUNT])
{
    if (!result->processes.count) {
        result->runs.items->complete = false;
        result_warn(result, "No process was measured. eaves cannot see into static or setuid "
                            "programs, or into containers; run it inside them.");
    }
    review_fates(result);
    review_missing_ranks(result);
    review_regions(result);
    review_events(result);
    review_unseen_runtimes(result);
    for (int loss = 0; loss < LOSS_COUNT; loss++) {
        if (losses[loss])
            result_warn(result, "%s", loss_texts[loss].warning);
        if (losses[loss] && loss_texts[loss].is_missing_data)
            result->runs.items->complete = false;
    }
}
