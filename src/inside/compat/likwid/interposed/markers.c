/* LIKWID's markers, as part of the runtime. */
#include "sources/counters/probe/markers.h"

#include <string.h>
#include <unistd.h>

#include "compat/likwid/interposed/marker_file.h"
#include "compat/likwid/marker_functions.h"
#include "runtime/process_life.h"
#include "runtime/thread_life.h"
#include "sources/counters/probe/events.h"
#include "sources/counters/probe/requests.h"

static bool is_open;

/* Without a launcher, a program may set the variables itself, and may do so again after closing. */
EXPORT void likwid_markerInit(void)
{
    KEEP_ERRNO;
    if (is_open)
        return;
    if (markers_are_asked_for() && process_start_alone("")) {
        events_ask_for((const char *[]){"likwid", getenv("LIKWID_EVENTS"), NULL});
        if (event_plan.header.flags & PLAN_MAY_CHANGE)
            markers_reset_all();
    }
    is_open = thread_current() != NULL;
    if (!is_open)
        (void)!write(STDERR_FILENO, NO_MARKERS_NOTICE, strlen(NO_MARKERS_NOTICE));
}

EXPORT void likwid_markerThreadInit(void)
{
    if (thread_current())
        WORDS_REFRESH(this_thread);
}

EXPORT void likwid_markerNextGroup(void)
{
    events_next_group();
}

EXPORT int likwid_markerWriteFile(const char *path)
{
    return process.active && path ? marker_file_write(path) : -EFAULT;
}

EXPORT void likwid_markerClose(void)
{
    if (!is_open)
        return;
    is_open = false;
    if (markers_are_asked_for() && process_is_measured())
        marker_file_write(getenv("LIKWID_FILEPATH"));
    events_pause();
}

EXPORT int likwid_markerRegisterRegion(const char *tag)
{
    return thread_current() ? marker_register(this_thread, tag) : -EFAULT;
}

EXPORT int likwid_markerStartRegion(const char *tag)
{
    struct thread *thread = thread_current();
    return LIKELY(thread) ? marker_start(thread, tag) : -EFAULT;
}

EXPORT int likwid_markerStopRegion(const char *tag)
{
    struct thread *thread = thread_current();
    return LIKELY(thread) ? marker_stop(thread, tag) : -EFAULT;
}

EXPORT int likwid_markerResetRegion(const char *tag)
{
    return thread_current() ? marker_reset(this_thread, tag) : -EFAULT;
}

EXPORT void likwid_markerGetRegion(const char *tag, int *count, double *events, double *seconds,
                                   int *calls)
{
    const struct segment_marker *marker = thread_current() ? marker_find(this_thread, tag) : NULL;
    double values[MOST_EVENTS];
    int filled = marker && count && events ? (int)marker_values(marker, values) : 0;
    if (count && (filled = CLAMP(filled, 0, *count)) > 0)
        memcpy(events, values, (size_t)filled * sizeof *events);
    if (count)
        *count = MAX(filled, 0);
    if (seconds)
        *seconds = marker ? marker_seconds(marker) : 0;
    if (calls)
        *calls = marker ? (int)MIN(marker->calls, INT32_MAX) : 0;
}
