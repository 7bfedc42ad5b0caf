/* Reads a marker file back, and answers questions about it. */
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compat/likwid/groups.h"

#define MOST_REGIONS 1000000

struct visits {
    int cpu, calls, event_count;
    double seconds, events[MOST_EVENTS];
};

static struct marked {
    char *tag;
    int group, thread_count;
    struct visits *threads;
} * regions;
static int region_count;

void perfmon_destroyMarkerResults(void)
{
    for (int i = 0; i < region_count; i++) {
        free(regions[i].tag);
        free(regions[i].threads);
    }
    free(regions);
    regions = NULL;
    region_count = 0;
}

/* "INDEX:TAG-GROUP" */
static bool read_tag(struct marked *region, const char *line)
{
    const char *colon = strchr(line, ':'), *dash = strrchr(line, '-');
    if (!colon || !dash || dash < colon)
        return false;
    region->group = (int)strtol(dash + 1, NULL, 10);
    return (region->tag = strndup(colon + 1, (size_t)(dash - colon - 1)));
}

static bool read_visits(char *line)
{
    double numbers[6 + MOST_EVENTS];
    int count = 0;
    for (char *end = NULL;
         count < 6 + MOST_EVENTS && (numbers[count] = strtod(line, &end), end != line); line = end)
        count++;
    if (!count)
        return true;
    if (count < 6 || !(numbers[0] >= 0 && numbers[0] < region_count) || numbers[5] != count - 6)
        return false;
    struct marked *region = &regions[(int)numbers[0]];
    struct visits *threads =
        reallocarray(region->threads, (size_t)region->thread_count + 1, sizeof *threads);
    if (!threads)
        return false;
    region->threads = threads;
    threads += region->thread_count++;
    *threads = (struct visits){(int)fmin(numbers[2], INT32_MAX), (int)fmin(numbers[3], INT32_MAX),
                               count - 6, .seconds = numbers[4]};
    memcpy(threads->events, numbers + 6, (size_t)threads->event_count * sizeof *numbers);
    return true;
}

static bool read_lines(FILE *file)
{
    char *line = NULL, *rest = NULL;
    size_t size = 0;
    long count = getline(&line, &size, file) > 0 && strtol(line, &rest, 10) >= 0
                     ? strtol(rest, NULL, 10)
                     : -1;
    bool is_sound = count >= 0 && count <= MOST_REGIONS &&
                    (regions = calloc((size_t)count + 1, sizeof *regions));
    while (is_sound && region_count < count)
        is_sound = getline(&line, &size, file) > 0 && read_tag(&regions[region_count++], line);
    while (is_sound && getline(&line, &size, file) > 0)
        is_sound = read_visits(line);
    free(line);
    return is_sound;
}

int perfmon_readMarkerFile(const char *path)
{
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file)
        return -EINVAL;
    perfmon_destroyMarkerResults();
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), own = uselocale(plain);
    bool is_sound = read_lines(file);
    uselocale(own);
    if (plain)
        freelocale(plain);
    fclose(file);
    if (!is_sound)
        perfmon_destroyMarkerResults();
    return is_sound ? region_count : -EINVAL;
}

static const struct marked *region_at(int region)
{
    static const struct marked none = {NULL, -EINVAL, 0, NULL};
    return region >= 0 && region < region_count ? &regions[region] : &none;
}

static const struct visits *visits_of(int region, int thread)
{
    static const struct visits none = {.seconds = NAN};
    return thread >= 0 && thread < region_at(region)->thread_count
               ? &region_at(region)->threads[thread]
               : &none;
}

int perfmon_getNumberOfRegions(void)
{
    return region_count;
}

char *perfmon_getTagOfRegion(int region)
{
    return region_at(region)->tag;
}

int perfmon_getGroupOfRegion(int region)
{
    return region_at(region)->group;
}

int perfmon_getThreadsOfRegion(int region)
{
    return region_at(region)->thread_count;
}

int perfmon_getCpulistOfRegion(int region, int count, int *cpus)
{
    int filled = 0;
    for (; filled < count && filled < region_at(region)->thread_count; filled++)
        cpus[filled] = visits_of(region, filled)->cpu;
    return filled;
}

int perfmon_getEventsOfRegion(int region)
{
    return visits_of(region, 0)->event_count;
}

int perfmon_getMetricsOfRegion(int region)
{
    return metric_count(marker_group(region_at(region)->group));
}

double perfmon_getTimeOfRegion(int region, int thread)
{
    return visits_of(region, thread)->seconds;
}

int perfmon_getCountOfRegion(int region, int thread)
{
    return visits_of(region, thread)->calls;
}

double perfmon_getResultOfRegionThread(int region, int event, int thread)
{
    const struct visits *visits = visits_of(region, thread);
    return event >= 0 && event < visits->event_count ? visits->events[event] : NAN;
}

double perfmon_getMetricOfRegionThread(int region, int index, int thread)
{
    double values[MOST_EVENTS];
    for (int event = 0; event < MOST_EVENTS; event++)
        values[event] = perfmon_getResultOfRegionThread(region, event, thread);
    return metric_value(marker_group(region_at(region)->group), index, values,
                        visits_of(region, thread)->seconds);
}
