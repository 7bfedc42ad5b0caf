/* Timers that the program starts and stops through TAU's calls, or that its compiler put in. */
#include <stdlib.h>

#include "analysis/hotspots.h"
#include "screen/screen.h"
#include "segment/layout.h"
#include "sources/timers/statistics.h"
#include "sources/timers/tables.h"
#include "sources/timers/timers.h"

/* Timers know no regions, and a counted run has better figures. */
static void add_calls(const struct analysis *analysis, struct hotspot_rows *rows)
{
    const struct result *result = analysis->result;
    if (!result->timer_paths.count || analysis->region != NONE || counts_of(analysis)->of)
        return;
    int64_t *calls = NEW(int64_t, result->functions.count);
    bool *is_called = NEW(bool, result->functions.count);
    LIST_EACH (path, result->timer_paths) {
        int64_t function = result->timers.items[path->timer].function;
        if (function != NONE && selects_thread(analysis, path->thread)) {
            calls[function] = count_add(calls[function], path->calls, 1);
            is_called[function] = calls[function] > 0;
        }
    }
    add_functions_without_time(analysis, rows, is_called);
    LIST_EACH (row, *rows)
        row->calls = is_called[row->function] ? calls[row->function] : row->calls;
    free(is_called);
    free(calls);
}

static void summarise(struct screen *screen, const struct analysis *analysis, size_t rows)
{
    (void)rows;
    if (analysis->result->timer_paths.count)
        screen_line(screen, "The timers view has the program's own timers.");
}

const struct source timers_source = {
    .losses = LOSSES(
        LOSS_KIND(TIMER_OVERLAP,
                  "Timers overlapped: one was stopped while a later one ran. Both have their "
                  "inclusive figures; the later one has the exclusive ones.",
                  .is_harmless = true),
        LOSS_KIND(TIMER_STRAY_STOP, "A timer was stopped that did not run; that call was ignored.",
                  .is_harmless = true),
        LOSS_KIND(TIMER_DEPTH, "Timers were nested over a million deep, and the deeper ones are "
                               "missing. Stop each timer that is started.")),
    .fold = fold_timers,
    .describe_functions = add_calls,
    .views = VIEWS(&timers_view, &mean_timers_view, &user_events_view),
    .summarise = summarise,
};
