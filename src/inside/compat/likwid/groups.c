/* The groups that exist, and those that the markers measure. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compat/likwid/library.h"

static int thread_count;

int perfmon_init(int threads, const int *cpus)
{
    (void)cpus;
    thread_count = threads;
    return threads > 0 ? 0 : -EINVAL;
}

void perfmon_finalize(void)
{
    thread_count = 0;
    perfmon_destroyMarkerResults();
}

void perfmon_setVerbosity(int level)
{
    (void)level;
}

int perfmon_getNumberOfThreads(void)
{
    return thread_count;
}

/* All of the text is one piece, which starts with the first name. */
static int groups_from(const char *question, char ***names, char ***summaries, char ***helps)
{
    char *answer = ask_eaves(question), *rest = answer;
    size_t count = 0;
    for (const char *at = answer; at && (at = strstr(at, LIKWID_SEPARATOR)); at++)
        count++;
    count /= 3;
    char **all = count ? calloc(3 * count, sizeof *all) : NULL;
    if (!all) {
        free(answer);
        return 0;
    }
    for (size_t i = 0; i < 3 * count; i++)
        all[i % 3 * count + i / 3] = strsep(&rest, LIKWID_SEPARATOR);
    *names = all;
    *summaries = all + count;
    *helps = all + 2 * count;
    return (int)count;
}

void perfmon_returnGroups(int count, char **names, char **summaries, char **helps)
{
    (void)summaries, (void)helps;
    if (count > 0 && names) {
        free(names[0]);
        free(names);
    }
}

int perfmon_getGroups(char ***names, char ***summaries, char ***helps)
{
    return groups_from(LIKWID_GROUPS, names, summaries, helps);
}

int nvmon_getGroups(int gpu, char ***names, char ***summaries, char ***helps)
{
    (void)gpu;
    return groups_from(LIKWID_GPU_GROUPS, names, summaries, helps);
}

int nvmon_returnGroups(int count, char **names, char **summaries, char **helps)
{
    perfmon_returnGroups(count, names, summaries, helps);
    return 0;
}

int perfmon_getNumberOfGroups(void)
{
    return (int)current_plan()->groups.count;
}

int perfmon_getIdOfActiveGroup(void)
{
    return current_group();
}

/* A negative group is the active one. */
static uint64_t chosen(int group)
{
    return (uint64_t)(group < 0 ? current_group() : group);
}

const struct plan_event *event_of_group(int group, int index)
{
    PLAN_EACH (event, current_plan()->events)
        if (event->group == chosen(group) && !index--)
            return event;
    return NULL;
}

const struct plan_metric *metric_of_group(int group, int index)
{
    PLAN_EACH (metric, current_plan()->metrics)
        if (metric->group == chosen(group) && !index--)
            return metric;
    return NULL;
}

int perfmon_getNumberOfEvents(int group)
{
    int count = 0;
    while (event_of_group(group, count))
        count++;
    return count;
}

int perfmon_getNumberOfMetrics(int group)
{
    int count = 0;
    while (metric_of_group(group, count))
        count++;
    return count;
}

char *perfmon_getGroupName(int group)
{
    const struct plan *plan = current_plan();
    return chosen(group) < plan->groups.count ? (char *)plan->groups.items[chosen(group)].name
                                              : NULL;
}

char *perfmon_getGroupInfoShort(int group)
{
    const struct plan *plan = current_plan();
    return chosen(group) < plan->groups.count ? (char *)plan->groups.items[chosen(group)].summary
                                              : NULL;
}

char *perfmon_getEventName(int group, int index)
{
    const struct plan_event *event = event_of_group(group, index);
    return event ? (char *)event->name : NULL;
}

char *perfmon_getCounterName(int group, int index)
{
    const struct plan_event *event = event_of_group(group, index);
    return event ? (char *)event->counter : NULL;
}

char *perfmon_getMetricName(int group, int index)
{
    const struct plan_metric *metric = metric_of_group(group, index);
    return metric ? (char *)metric->label : NULL;
}
