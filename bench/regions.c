/* regions CASE: nanoseconds for a begin and an end, or a ratio of two such costs, as the median of
 * many batches. "many" also prints the megabytes that its regions took. "steps N" only visits N
 * regions. */
#include <eaves.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "batches.h"

#define BATCHES 41
#define BATCH 100000
#define OPEN_REGIONS 100

static eaves_region *handles[BATCH], *same[BATCH];

static double visit_all(eaves_region **regions)
{
    double began = now();
    for (int i = 0; i < BATCH; i++) {
        eaves_region_enter(regions[i]);
        eaves_region_leave(regions[i]);
    }
    return (now() - began) / BATCH * 1e9;
}

static double by_handle(void)
{
    return visit_all(same);
}

static double by_name(void)
{
    double began = now();
    for (int i = 0; i < BATCH; i++) {
        eaves_region_begin("pressure solver");
        eaves_region_end("pressure solver");
    }
    return (now() - began) / BATCH * 1e9;
}

static double nested(void)
{
    double alone = by_handle();
    for (int i = 0; i < OPEN_REGIONS; i++)
        eaves_region_enter(handles[i]);
    double inside = by_handle();
    for (int i = OPEN_REGIONS; i--;)
        eaves_region_leave(handles[i]);
    return inside / alone;
}

static double many(void)
{
    return visit_all(handles) / by_handle();
}

static int visit_each_once(long count)
{
    for (long i = 0; i < count; i++) {
        char text[32];
        snprintf(text, sizeof text, "step %ld", i);
        eaves_region_begin(text);
        eaves_region_end(text);
    }
    return 0;
}

int main(int count, char **words)
{
    if (count == 3)
        return visit_each_once(strtol(words[2], NULL, 10));
    const char *name = count == 2 ? words[1] : "";
    double (*batch)(void) = !strcmp(name, "handle")   ? by_handle
                            : !strcmp(name, "name")   ? by_name
                            : !strcmp(name, "nested") ? nested
                                                      : many;
    double before = peak_megabytes();
    for (int i = 0; i < BATCH; i++) {
        char text[32];
        snprintf(text, sizeof text, "region number %d", batch == many ? i : i % OPEN_REGIONS);
        handles[i] = eaves_region_get(text);
        same[i] = eaves_region_get("one region");
    }
    double figure = median_of(batch, BATCHES);
    printf("%.3f %.1f\n", figure, peak_megabytes() - before);
    return 0;
}
