#include "compat/likwid/interposed/marker_file.h"

#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/pages.h"
#include "segment/times.h"
#include "sources/counters/probe/events.h"
#include "sources/counters/probe/markers.h"

size_t marker_values(const struct segment_marker *marker, double values[MOST_EVENTS])
{
    bool is_counting = process.segment.header->count_plan.keeps_totals;
    size_t count = 0;
    PLAN_EACH (event, event_plan.events) {
        if (event->group != marker->group)
            continue;
        const struct plan_slot *slot = plan_first_slot(&event_plan, event);
        bool is_known = marker->words && (is_counting || !slot || slot->kind != SLOT_COUNTED);
        values[count++] = !marker->calls && !event->reason[0] ? 0
                          : is_known
                              ? plan_value(&event_plan, event, words_at(marker->words, 0)).count
                              : NAN;
    }
    return count;
}

double marker_seconds(const struct segment_marker *marker)
{
    return (double)marker->ticks *
           tick_length(process.segment.header, instant_now(process.uses_cpu_ticks)) / SECOND;
}

static uint64_t key_of(const struct segment_marker *marker)
{
    return (uint64_t)marker->region << 32 | marker->group;
}

static int compare_markers(const void *left, const void *right)
{
    const struct segment_marker *a = *(const struct segment_marker *const *)left,
                                *b = *(const struct segment_marker *const *)right;
    if (key_of(a) != key_of(b))
        return key_of(a) < key_of(b) ? -1 : 1;
    return (int)a->cpu - (int)b->cpu;
}

static void print_tag(int file, size_t index, const struct segment_marker *marker)
{
    const struct segment_region *region = segment_at(&process.segment, marker->region);
    const char *name = segment_at(&process.segment, region->name);
    const char *line_end = memchr(name, '\n', region->name_length);
    dprintf(file, "%zu:%.*s-%u\n", index, line_end ? (int)(line_end - name) : region->name_length,
            name, marker->group);
}

static void print_figures(int file, size_t index, const struct segment_marker *marker)
{
    double values[MOST_EVENTS];
    size_t count = marker_values(marker, values);
    dprintf(file, "%zu %u %u %lu %e %zu", index, marker->group, marker->cpu, marker->calls,
            marker_seconds(marker), count);
    for (size_t i = 0; i < count; i++)
        dprintf(file, " %.15e", values[i]);
    dprintf(file, "\n");
}

/* False if the file could not be written. */
static bool print_all(int file, const struct segment_marker **markers, size_t count)
{
    size_t regions = 0, most_threads = 0;
    for (size_t i = 0, threads = 0; i < count; i++) {
        threads = i && key_of(markers[i]) == key_of(markers[i - 1]) ? threads + 1 : 1;
        regions += threads == 1;
        most_threads = MAX(most_threads, threads);
    }
    bool is_written =
        dprintf(file, "%zu %zu %zu\n", most_threads, regions, MAX(event_plan.groups.count, 1)) > 0;
    for (int part = 0; part < 2; part++) {
        for (size_t i = 0, index = 0; i < count; i++) {
            bool is_new = !i || key_of(markers[i]) != key_of(markers[i - 1]);
            index += i && is_new;
            if (part || is_new)
                (part ? print_figures : print_tag)(file, index, markers[i]);
        }
    }
    return is_written;
}

int marker_file_write(const char *path)
{
    KEEP_ERRNO;
    size_t room = 1, count = 0;
    for (const struct segment_marker *marker = NULL; (marker = markers_next(marker));)
        room++;
    const struct segment_marker **markers = pages_new(room * sizeof *markers);
    if (!markers)
        return -ENOMEM;
    for (const struct segment_marker *marker = NULL;
         count < room && (marker = markers_next(marker));)
        if (marker->calls)
            markers[count++] = marker;
    qsort(markers, count, sizeof *markers, compare_markers);

    /* The program's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), own = uselocale(plain);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int status = file >= 0 && print_all(file, markers, count) ? 0 : -errno;
    if (file >= 0)
        close(file);
    uselocale(own);
    if (plain)
        freelocale(plain);
    pages_free(markers, room * sizeof *markers);
    return status;
}
