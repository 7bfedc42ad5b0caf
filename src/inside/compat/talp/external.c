/* Reading other processes. Their segments are always current, so they publish nothing. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compat/talp/talp.h"
#include "segment/live.h"

static bool is_attached;

struct survey {
    const char *region;
    const char *folder; /* NULL: every process that publishes under our key */
    LIST(dlb_node_times_t) found;
};

/* TALP's Global is the one region that is internal. */
static const struct segment_region *find_region(const struct segment_reader *reader,
                                                const char *wanted)
{
    bool wants_global = !strcasecmp(wanted, GLOBAL_NAME);
    for (size_t i = 0; i < segment_count(reader, BLOCK_REGIONS); i++) {
        const struct segment_region *region = segment_record(reader, BLOCK_REGIONS, i);
        char *name = segment_region_name(reader, region);
        bool matches =
            wants_global ? region->is_internal : !strncmp(name, wanted, DLB_MONITOR_NAME_MAX - 1);
        free(name);
        if (matches)
            return region;
    }
    return NULL;
}

static void look_at(const struct live_process *process, void *argument)
{
    struct survey *survey = argument;
    const struct segment_header *header = process->reader->header;
    bool is_wanted = survey->folder ? !strcmp(process->folder, survey->folder) && header->world_size
                                    : header->notice.published_key == talp_key();
    const struct segment_region *region =
        is_wanted ? find_region(process->reader, survey->region) : NULL;
    if (!region)
        return;
    struct process_totals now = segment_totals(process->reader, process->seen.tick);
    struct process_times times = process_times_scaled(
        region_times_at(region, &now, header->peak_threads, process->seen.tick),
        tick_length(header, process->seen));
    *LIST_ADD(survey->found) =
        (dlb_node_times_t){header->pid, (int64_t)times.mpi, (int64_t)times.useful};
}

static int compare_pids(const void *a, const void *b)
{
    return COMPARE(((const dlb_node_times_t *)a)->pid, ((const dlb_node_times_t *)b)->pid);
}

static int look_at_all(void *argument)
{
    struct survey *survey = argument;
    live_processes(look_at, survey);
    LIST_SORT(survey->found, compare_pids);
    return DLB_SUCCESS;
}

/* For a process that runs TALP itself, its own flag decides. The caller frees what was found. */
static int run_survey(struct survey *survey, const char *region)
{
    survey->region = region && *region ? region : GLOBAL_NAME;
    bool runs_talp = talp_is_running() && talp.options.names_talp;
    bool may_read = survey->folder || (runs_talp ? talp.options.external_profiler : is_attached);
    return may_read ? talp_guarded(look_at_all, survey) : DLB_ERR_NOSHMEM;
}

int DLB_TALP_Attach(void)
{
    is_attached = true;
    if (!talp.trigger)
        talp_read_options(NULL);
    talp_is_observer |= !talp.trigger;
    return DLB_SUCCESS;
}

int DLB_TALP_Detach(void)
{
    bool was_attached = is_attached;
    is_attached = false;
    return was_attached ? DLB_SUCCESS : DLB_ERR_NOSHMEM;
}

int DLB_TALP_GetNumCPUs(int *cpus)
{
    *cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    return DLB_SUCCESS;
}

int DLB_TALP_GetPidList(int *pids, int *count, int capacity)
{
    struct survey survey = {0};
    int status = run_survey(&survey, NULL);
    *count = CLAMP(capacity, 0, (int)survey.found.count);
    for (int i = 0; i < *count; i++)
        pids[i] = survey.found.items[i].pid;
    free(survey.found.items);
    return status;
}

int DLB_TALP_GetNodeTimes(const char *name, dlb_node_times_t *times, int *count, int capacity)
{
    struct survey survey = {0};
    int status = run_survey(&survey, name);
    int known = CLAMP(capacity, 0, (int)survey.found.count);
    for (int i = 0; i < known; i++)
        times[i] = survey.found.items[i];
    if (count)
        *count = known;
    free(survey.found.items);
    return status;
}

static int own_times(dlb_node_times_t *times)
{
    if (!talp_is_running())
        return DLB_ERR_NOTALP;
    struct process_times own = monitor_peek(talp.global).times;
    *times = (dlb_node_times_t){talp.self.pid, (int64_t)own.mpi, (int64_t)own.useful};
    return DLB_SUCCESS;
}

static int times_of(int pid, dlb_node_times_t *times)
{
    struct survey survey = {0};
    int status = run_survey(&survey, NULL);
    LIST_EACH (process, survey.found)
        if (process->pid == pid)
            *times = *process;
    free(survey.found.items);
    return status || times->pid ? status : DLB_ERR_NOPROC;
}

int DLB_TALP_GetTimes(int pid, double *mpi_time, double *useful_time)
{
    dlb_node_times_t times = {0};
    int status = !pid || pid == getpid() ? own_times(&times) : times_of(pid, &times);
    if (!status) {
        *mpi_time = (double)times.mpi_time / SECOND;
        *useful_time = (double)times.useful_time / SECOND;
    }
    return status;
}

static int query(struct survey survey, const char *name, dlb_node_metrics_t *metrics)
{
    int status = run_survey(&survey, name);
    if (!status)
        node_metrics_of(survey.region, survey.found.items, survey.found.count, metrics);
    free(survey.found.items);
    return status || metrics->processes_per_node ? status : DLB_ERR_NOENT;
}

int DLB_TALP_QueryPOPNodeMetrics(const char *name, dlb_node_metrics_t *metrics)
{
    return query((struct survey){0}, name, metrics);
}

int query_own_node(const char *name, dlb_node_metrics_t *metrics)
{
    int status = query((struct survey){.folder = talp.runtime->node_folder()}, name, metrics);
    return status == DLB_ERR_NOENT ? DLB_SUCCESS : status;
}
