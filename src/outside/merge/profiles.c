#include "merge/profiles.h"

#include <stdlib.h>

#include "result/known_code.h"

struct profile *profiles_of(const struct result *result, size_t first, int64_t first_thread,
                            const int64_t *unit_of, size_t count)
{
    struct profile *profiles = NEW(struct profile, count);
    struct {
        int64_t cpu, wall, context;
    } *most = memory_new(count, sizeof *most);
    struct map sums = {0};
    for (size_t i = 0; i < count; i++)
        profiles[i].hottest = most[i].context = NONE;
    for (size_t i = first; i < result->samples.count; i++) {
        const struct result_sample *row = &result->samples.items[i];
        int64_t unit = unit_of ? unit_of[row->thread - first_thread] : row->thread - first_thread;
        if (!state_is_useful(row->state) || code_context(result, row->context) == NONE)
            continue;
        if (row->wall > most[unit].wall) {
            most[unit].wall = row->wall;
            most[unit].context = row->context;
        }
        if (!row->count || row->cause != CAUSE_COMPUTING)
            continue;
        int64_t function = result->contexts.items[editable_context(result, row->context)].function;
        int64_t *sum = map_at(&sums, KEY(unit, function));
        *sum = count_add(MAX(*sum, 0), row->cpu, 1);
        /* All of an interpreter's programs have the same hottest function. */
        if (*sum > most[unit].cpu) {
            most[unit].cpu = *sum;
            profiles[unit].hottest = is_interpreter(result, function) ? NONE : function;
        }
    }
    for (size_t i = 0; i < count; i++)
        profiles[i].entry = entry_function(result, most[i].context);
    map_free(&sums);
    free(most);
    return profiles;
}
