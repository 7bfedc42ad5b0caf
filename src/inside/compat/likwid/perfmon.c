#include "compat/likwid/perfmon.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "compat/likwid/marker_functions.h"
#include "compat/likwid/perf_meter.h"
#include "compat/likwid/tasks.h"
#include "compat/likwid/thread_meter.h"
#include "compat/likwid/topology.h"

#define ALL_THREADS (-1)

struct set {
    struct plan plan;
    char *text;
    bool has_seen_cycles;
    struct figures figures[][SPAN_COUNT]; /* for each CPU */
};

static struct metering metering;
static struct set **sets, *active;
static int set_count, first_set; /* the markers' groups come before it */
static pid_t running_in;         /* or 0 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Numbers */

static int marker_group_count(void)
{
    return set_count ? first_set : (int)current_plan()->groups.count;
}

int perfmon_getNumberOfGroups(void)
{
    return marker_group_count() + set_count;
}

int perfmon_getIdOfActiveGroup(void)
{
    for (int i = 0; i < set_count; i++)
        if (sets[i] == active)
            return first_set + i;
    return marker_group_count() && runtime_if_loaded() ? (int)runtime_if_loaded()->active_group()
                                                       : -1;
}

static struct set *set_of(int group)
{
    if (group < 0)
        return active;
    return group >= first_set && group - first_set < set_count ? sets[group - first_set] : NULL;
}

struct group_in_plan perfmon_group(int group)
{
    const struct set *set = set_of(group);
    if (set)
        return (struct group_in_plan){&set->plan, 0};
    group = group < 0 ? perfmon_getIdOfActiveGroup() : group;
    return marker_group(group < marker_group_count() ? group : -1);
}

int perfmon_cpu(int thread)
{
    if (metering.columns)
        return thread >= 0 && thread < metering.column_count ? metering.columns[thread].cpu : -1;
    const char *rest = markers_are_asked_for() && thread >= 0 ? getenv("LIKWID_THREADS") : NULL;
    for (; rest && thread; thread--)
        rest = (rest = strchr(rest, ',')) ? rest + 1 : NULL;
    return rest && *rest ? (int)strtol(rest, NULL, 10) : -1;
}

int perfmon_getNumberOfThreads(void)
{
    int count = 0;
    while (perfmon_cpu(count) >= 0)
        count++;
    return count;
}

bool perfmon_figures(int group, int thread, enum span span, struct figures *figures)
{
    const struct set *set = set_of(group);
    if (!set || thread < 0 || thread >= metering.column_count)
        return false;
    pthread_mutex_lock(&lock);
    *figures = set->figures[thread][span];
    pthread_mutex_unlock(&lock);
    return true;
}

/* Measuring. Hold the lock. */

static bool is_lost(const struct plan *plan, const struct plan_event *event,
                    const struct column *column)
{
    for (uint64_t i = 0; i < event->term_count; i++)
        if (column->lost_slots >> plan->terms.items[event->first_term + i].slot & 1)
            return true;
    return false;
}

static uint64_t cycles_of(const struct plan *plan, const struct column *column)
{
    return plan->header.cycles == MOST_SLOTS
               ? 0
               : column->words[plan->slots.items[plan->header.cycles].word];
}

/* No cycles on a CPU look like counters that are dead. But once they have moved, it was only idle.
 */
static void end_interval(int thread, int64_t now)
{
    struct column *column = &metering.columns[thread];
    struct plan *plan = &active->plan;
    struct figures *last = &active->figures[thread][SPAN_LAST],
                   *all = &active->figures[thread][SPAN_ALL];
    struct plan_header header = plan->header;
    if (active->has_seen_cycles && !cycles_of(plan, column))
        plan->header.cycles = plan->header.instructions = MOST_SLOTS;
    for (size_t i = 0; i < plan->events.count; i++) {
        const struct plan_event *event = &plan->events.items[i];
        last->events[i] =
            is_lost(plan, event, column) ? NAN : plan_value(plan, event, column->words).count;
        all->events[i] += last->events[i];
    }
    plan->header = header;
    last->seconds = (double)(now - column->since) / SECOND;
    all->seconds += last->seconds;
    *column = (struct column){column->cpu, .since = now};
}

static int read_counters(int thread)
{
    if (running_in != getpid() || thread < ALL_THREADS || thread >= metering.column_count)
        return -EINVAL;
    int64_t now = clock_now();
    thread_meter_read(&metering);
    perf_meter_read(&metering);
    for (int i = 0; i < metering.column_count; i++)
        active->has_seen_cycles |= cycles_of(&active->plan, &metering.columns[i]) > 0;
    for (int i = 0; i < metering.column_count; i++)
        if (thread == ALL_THREADS || thread == i)
            end_interval(i, now);
    return 0;
}

static int stop_counters(int unused)
{
    (void)unused;
    int status = read_counters(ALL_THREADS);
    thread_meter_stop();
    perf_meter_stop();
    running_in = 0;
    return status;
}

static int start_counters(int unused)
{
    (void)unused;
    if (!active || running_in)
        return -EINVAL;
    const char *other = getenv("LIKWID_PERF_PID");
    running_in = getpid();
    metering.pid = other ? (pid_t)strtol(other, NULL, 10) : 0;
    metering.pid = metering.pid > 0 ? metering.pid : running_in;
    metering.plan = &active->plan;
    thread_meter_start(&metering, !perf_meter_start(&metering));
    int64_t now = clock_now();
    for (int i = 0; i < metering.column_count; i++)
        metering.columns[i] = (struct column){metering.columns[i].cpu, .since = now};
    return 0;
}

static int set_up(int group)
{
    struct set *set = set_of(group);
    if (!set)
        return metering.columns ? -ENOENT : -EINVAL;
    stop_counters(0);
    active = set;
    thread_meter_prepare(&set->plan);
    return 0;
}

static int switch_to(int group)
{
    int status = set_up(group);
    return status ? status : start_counters(0);
}

static int with_lock(int (*action)(int), int argument)
{
    KEEP_ERRNO;
    pthread_mutex_lock(&lock);
    int status = action(argument);
    if (running_in && !status)
        thread_meter_skip_caller();
    pthread_mutex_unlock(&lock);
    return status;
}

int perfmon_setupCounters(int group)
{
    return with_lock(set_up, group);
}

int perfmon_startCounters(void)
{
    return with_lock(start_counters, 0);
}

int perfmon_stopCounters(void)
{
    return with_lock(stop_counters, 0);
}

int perfmon_switchActiveGroup(int group)
{
    return with_lock(switch_to, group);
}

int perfmon_readGroupThreadCounters(int group, int thread)
{
    return set_of(group) == active ? with_lock(read_counters, thread) : -EINVAL;
}

int perfmon_readGroupCounters(int group)
{
    return perfmon_readGroupThreadCounters(group, ALL_THREADS);
}

int perfmon_readCounters(void)
{
    return with_lock(read_counters, ALL_THREADS);
}

int perfmon_readCountersCpu(int cpu)
{
    for (int thread = 0; thread < metering.column_count; thread++)
        if (metering.columns[thread].cpu == cpu)
            return with_lock(read_counters, thread);
    return -EINVAL;
}

/* The life of sets */

int perfmon_init(int threads, const int *cpus)
{
    if (metering.columns)
        return 0;
    if (threads <= 0 || threads > MOST_CPUS || !cpus)
        return -EINVAL;
    for (int i = 0; i < threads; i++) {
        if (!topology_cpu(cpus[i])) {
            tell_user("perfmon_init: this machine has no CPU %d", cpus[i]);
            return -EINVAL;
        }
    }
    if (!(metering.columns = calloc((size_t)threads, sizeof *metering.columns)))
        return -ENOMEM;
    for (; metering.column_count < threads; metering.column_count++)
        metering.columns[metering.column_count].cpu = cpus[metering.column_count];
    timer_init();
    return 0;
}

void perfmon_finalize(void)
{
    perfmon_stopCounters();
    thread_meter_prepare(NULL);
    while (set_count) {
        free(sets[--set_count]->text);
        free(sets[set_count]);
    }
    free(sets);
    free(metering.columns);
    sets = NULL;
    active = NULL;
    metering = (struct metering){0};
    perfmon_destroyMarkerResults();
}

static char *ask_for_plan(const char *request)
{
    char path[PATH_MAX];
    const char *folder = get_configuration()->groupPath;
    bool is_in_folder = folder &&
                        snprintf(path, sizeof path, "%s/%s/%s.txt", folder, cpuid_info.short_name,
                                 request) < PATH_MAX &&
                        !access(path, R_OK);
    return ask_eaves(LIKWID_PLAN, is_in_folder ? path : request, NULL);
}

/* NULL if `eaves` has refused it, and said why. An event that is absent is never 0. */
static struct set *new_set(const char *request)
{
    struct set *set = calloc(1, sizeof *set + (size_t)metering.column_count * sizeof *set->figures);
    if (set && (set->text = ask_for_plan(request)) && plan_read(&set->plan, set->text)) {
        for (int thread = 0; thread < metering.column_count; thread++)
            for (size_t i = 0; i < set->plan.events.count; i++)
                if (set->plan.events.items[i].reason[0])
                    set->figures[thread][SPAN_ALL].events[i] =
                        set->figures[thread][SPAN_LAST].events[i] = NAN;
        return set;
    }
    free(set ? set->text : NULL);
    free(set);
    return NULL;
}

/* In LIKWID the markers have called perfmon_init. */
static bool is_initialised(void)
{
    int cpus[MOST_CPUS],
        count = metering.columns ? 0 : MIN(perfmon_getNumberOfThreads(), MOST_CPUS);
    for (int i = 0; i < count; i++)
        cpus[i] = perfmon_cpu(i);
    return metering.columns || (count && !perfmon_init(count, cpus));
}

int perfmon_addEventSet(const char *request)
{
    if (!request || !is_initialised())
        return -EINVAL;
    struct set **more = reallocarray(sets, (size_t)set_count + 1, sizeof(struct set *));
    if (!more)
        return -ENOMEM;
    sets = more;
    if (!(sets[set_count] = new_set(request)))
        return -EINVAL;
    if (!set_count)
        first_set = markers_are_asked_for() ? (int)current_plan()->groups.count : 0;
    return first_set + set_count++;
}
