#include "sources/timers/timer_listing.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct timer_row *add_timer_row(struct timer_listing *listing, int64_t thread, const char *name,
                                const char *groups)
{
    const struct thread_place *place = &listing->places[thread];
    struct timer_row *row = LIST_ADD(listing->rows);
    *row = (struct timer_row){name,
                              groups,
                              TIME_METRIC,
                              "s",
                              place->scope,
                              {.line = NONE},
                              thread,
                              place->node,
                              place->context,
                              .thread = place->thread,
                              .source = MEASURED};
    return row;
}

const char *timer_name(const struct analysis *analysis, int64_t id, bool is_for_files)
{
    const struct result *result = analysis->result;
    const struct result_timer *timer = &result->timers.items[id];
    const struct result_function *function =
        timer->function == NONE ? NULL : &result->functions.items[timer->function];
    if (is_for_files && function && function->file != NONE && function->line != NONE)
        return analysis_text(analysis, "%s [{%s} {%ld,0}]", timer->name,
                             result->files.items[function->file].path, function->line);
    return is_for_files && !strcmp(timer->groups, "MPI")
               ? analysis_text(analysis, "%s()  ", timer->name)
               : timer->name;
}

const char *path_name(const struct analysis *analysis, int64_t id, bool is_for_files)
{
    const struct result_timer_path *paths = analysis->result->timer_paths.items;
    char *name = NULL;
    for (; id != NONE; id = paths[id].parent) {
        char *longer = text_format("%s%s%s", timer_name(analysis, paths[id].timer, is_for_files),
                                   name ? " => " : "", name ? name : "");
        free(name);
        name = longer;
    }
    return analysis_keep(analysis, name);
}
