/* TAU's numbering of nodes, contexts and threads. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/tau.h"
#include "sources/timers/timer_listing.h"

/* Each process's rank, or else what the program set. */
static struct thread_place *wishes_of(const struct result *result)
{
    struct thread_place *wishes = NEW(struct thread_place, result->processes.count);
    LIST_EACH (note, result->notes) {
        long number = strtol(note->value, NULL, 10);
        if (!strcmp(note->key, TAU_NODE_NOTE))
            wishes[note->process].node = CLAMP(number, 0, INT32_MAX);
        else if (!strcmp(note->key, TAU_CONTEXT_NOTE))
            wishes[note->process].context = CLAMP(number, 0, INT32_MAX);
    }
    LIST_EACH (process, result->processes)
        if (process->rank != NONE)
            wishes[process - result->processes.items].node = process->rank;
    return wishes;
}

static bool *find_threads(const struct analysis *analysis, bool by_samples)
{
    const struct result *result = analysis->result;
    bool *has_figures = NEW(bool, result->threads.count);
    LIST_EACH (path, result->timer_paths)
        has_figures[path->thread] = true;
    LIST_EACH (statistic, result->statistics)
        has_figures[statistic->thread] = true;
    LIST_EACH (thread, result->threads)
        has_figures[thread - result->threads.items] |=
            by_samples && result->processes.items[thread->process].job != NONE &&
            (role_is_in_teams(thread->role) || thread->cpu >= result->runs.items->sample_period);
    return has_figures;
}

/* Ranks come first, and so do main threads. */
struct thread_place *place_threads(const struct analysis *analysis, bool by_samples)
{
    const struct result *result = analysis->result;
    struct thread_place *places = analysis_new(analysis, result->threads.count, sizeof *places);
    struct thread_place *next = wishes_of(result);
    bool *has_figures = find_threads(analysis, by_samples);
    struct map taken = {0};
    for (int pass = 0; pass < 4; pass++) {
        for (size_t id = 0; id < result->threads.count; id++) {
            const struct result_thread *thread = &result->threads.items[id];
            if (pass != 2 * (result->processes.items[thread->process].rank == NONE) +
                            (thread->role != ROLE_MAIN))
                continue;
            places[id].thread = NONE;
            if (!has_figures[id])
                continue;
            /* Processes that would share a place, as those of two jobs do, get further contexts. */
            struct thread_place *own = &next[thread->process];
            if (!own->thread)
                own->context += ++*map_at(&taken, KEY(own->node, own->context));
            places[id] = *own;
            places[id].scope = analysis_text(analysis, "%ld,%ld,%ld", places[id].node,
                                             places[id].context, places[id].thread);
            own->thread++;
        }
    }
    map_free(&taken);
    free(has_figures);
    free(next);
    return places;
}
