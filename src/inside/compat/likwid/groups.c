#include "compat/likwid/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "events/metrics.h"

/* All of the text is one piece, which starts with the first name. */
static int groups_from(const char *question, char ***names, char ***summaries, char ***helps)
{
    char *answer = ask_eaves(question, NULL, NULL), *rest = answer;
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

struct group_in_plan marker_group(int number)
{
    const struct plan *plan = current_plan();
    return (struct group_in_plan){number >= 0 && (size_t)number < plan->groups.count ? plan : NULL,
                                  (uint64_t)number};
}

const struct plan_event *event_of_group(struct group_in_plan group, int index)
{
    if (group.plan)
        PLAN_EACH (event, group.plan->events)
            if (event->group == group.number && !index--)
                return event;
    return NULL;
}

const struct plan_metric *metric_of_group(struct group_in_plan group, int index)
{
    if (group.plan)
        PLAN_EACH (metric, group.plan->metrics)
            if (metric->group == group.number && !index--)
                return metric;
    return NULL;
}

int event_count(struct group_in_plan group)
{
    int count = 0;
    while (event_of_group(group, count))
        count++;
    return count;
}

int metric_count(struct group_in_plan group)
{
    int count = 0;
    while (metric_of_group(group, count))
        count++;
    return count;
}

double metric_value(struct group_in_plan group, int index, const double *values, double seconds)
{
    const struct plan_metric *metric = metric_of_group(group, index);
    const struct plan_event *event;
    double counts[MOST_EVENTS] = {0};
    for (int i = 0; (event = event_of_group(group, i)); i++)
        counts[event - group.plan->events.items] = values[i];
    return metric ? plan_metric_value(group.plan, metric, counts, seconds) : NAN;
}

const char *group_name(struct group_in_plan group)
{
    return group.plan ? group.plan->groups.items[group.number].name : NULL;
}

/* LIKWID gives a list of events that word for all three texts. */
const char *group_summary(struct group_in_plan group)
{
    const char *name = group_name(group);
    return name && strcmp(name, "Custom") != 0 ? group.plan->groups.items[group.number].summary
                                               : name;
}

/* A plan has no help, so a group from a file that is not listed has only its summary. */
const char *group_help(struct group_in_plan group)
{
    static char **names, **summaries, **helps;
    static int count;
    if (group.plan && !count)
        count = perfmon_getGroups(&names, &summaries, &helps);
    for (int i = 0; group.plan && i < count; i++)
        if (!strcmp(names[i], group_name(group)) && !strcmp(summaries[i], group_summary(group)))
            return helps[i];
    return group_summary(group);
}
