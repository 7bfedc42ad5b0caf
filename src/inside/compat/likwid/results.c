/* Answers questions about a group by its number, be it a set or one of the markers'. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "compat/likwid/perfmon.h"
#include "compat/likwid/tasks.h"

int perfmon_getNumberOfEvents(int group)
{
    return event_count(perfmon_group(group));
}

int perfmon_getNumberOfMetrics(int group)
{
    return metric_count(perfmon_group(group));
}

char *perfmon_getGroupName(int group)
{
    return (char *)group_name(perfmon_group(group));
}

char *perfmon_getGroupInfoShort(int group)
{
    return (char *)group_summary(perfmon_group(group));
}

char *perfmon_getGroupInfoLong(int group)
{
    return (char *)group_help(perfmon_group(group));
}

char *perfmon_getEventName(int group, int index)
{
    const struct plan_event *event = event_of_group(perfmon_group(group), index);
    return event ? (char *)event->name : NULL;
}

char *perfmon_getCounterName(int group, int index)
{
    const struct plan_event *event = event_of_group(perfmon_group(group), index);
    return event ? (char *)event->counter : NULL;
}

char *perfmon_getMetricName(int group, int index)
{
    const struct plan_metric *metric = metric_of_group(perfmon_group(group), index);
    return metric ? (char *)metric->label : NULL;
}

/* What the threads that are on that CPU have had since the markers began. */
static double marker_total(const struct plan_event *event, int cpu)
{
    KEEP_ERRNO;
    size_t count;
    struct task *tasks = tasks_of(getpid(), &count);
    double sum = 0, total;
    bool is_known = false;
    for (size_t i = 0; i < count; i++) {
        if (tasks[i].cpu == cpu && runtime_if_loaded()->thread_total(tasks[i].tid, event, &total)) {
            sum += total;
            is_known = true;
        }
    }
    free(tasks);
    return is_known ? sum : NAN;
}

/* The markers keep no time for a group, and no last interval. */
static struct figures figures_of(int group, int thread, enum span span)
{
    struct figures figures = {.seconds = NAN};
    struct group_in_plan found = perfmon_group(group);
    const struct plan_event *event;
    if (!perfmon_figures(group, thread, span, &figures))
        for (int i = 0; (event = event_of_group(found, i)); i++)
            figures.events[i] = found.plan == current_plan() && span == SPAN_ALL
                                    ? marker_total(event, perfmon_cpu(thread))
                                    : NAN;
    return figures;
}

static double result(int group, int event, int thread, enum span span)
{
    return event_of_group(perfmon_group(group), event)
               ? figures_of(group, thread, span).events[event]
               : NAN;
}

static double metric(int group, int index, int thread, enum span span)
{
    struct figures figures = figures_of(group, thread, span);
    return metric_value(perfmon_group(group), index, figures.events, figures.seconds);
}

double perfmon_getResult(int group, int event, int thread)
{
    return result(group, event, thread, SPAN_ALL);
}

/* Before there is any group, LIKWID's gives 0. */
double perfmon_getLastResult(int group, int event, int thread)
{
    return perfmon_getNumberOfGroups() ? result(group, event, thread, SPAN_LAST) : 0;
}

double perfmon_getMetric(int group, int index, int thread)
{
    return metric(group, index, thread, SPAN_ALL);
}

double perfmon_getLastMetric(int group, int index, int thread)
{
    return metric(group, index, thread, SPAN_LAST);
}

static double time_of(int group, enum span span)
{
    struct figures figures;
    return perfmon_figures(group, 0, span, &figures) ? figures.seconds : NAN;
}

double perfmon_getTimeOfGroup(int group)
{
    return time_of(group, SPAN_ALL);
}

double perfmon_getLastTimeOfGroup(int group)
{
    return time_of(group, SPAN_LAST);
}
