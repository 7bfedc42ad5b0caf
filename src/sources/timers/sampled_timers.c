/* What stands in for timers in a run that has none. */
#include <stdlib.h>

#include "formats/tau.h"
#include "sources/timers/timer_listing.h"

struct building {
    const struct analysis *analysis;
    struct timer_listing *listing;
    struct map rows;
};

static bool is_shown(const struct building *building, int64_t thread)
{
    return building->listing->places[thread].thread != NONE &&
           selects_thread(building->analysis, thread);
}

/* Valid until the next call. */
static struct timer_row *row_of(struct building *building, int64_t thread, const char *groups,
                                const char *prefix, const char *name, const char *suffix)
{
    const struct analysis *analysis = building->analysis;
    int64_t *known = map_at(&building->rows, TEXT_KEY(name, thread, (int64_t)groups));
    if (*known == NONE) {
        *known = (int64_t)building->listing->rows.count;
        add_timer_row(building->listing, thread,
                      analysis_text(analysis, "%s%s%s", prefix, name, suffix), groups);
    }
    return &building->listing->rows.items[*known];
}

static struct timer_row *root_of(struct building *building, int64_t thread)
{
    static const char groups[] = "TAU_UTILITY";
    return row_of(building, thread, groups, "", ROOT_TIMER, "");
}

static void add_lives(struct building *building)
{
    LIST_EACH (time, building->analysis->result->thread_times) {
        if (time->region != NONE || !is_shown(building, time->thread))
            continue;
        struct timer_row *root = root_of(building, time->thread);
        root->calls = 1;
        root->inclusive = root->exclusive = length_of(time);
    }
}

static void add_mpi(struct building *building)
{
    const struct result *result = building->analysis->result;
    LIST_EACH (time, result->site_times) {
        const struct result_site *site = &result->sites.items[time->site];
        if (site->construct != CONSTRUCT_MPI || !is_shown(building, time->thread))
            continue;
        struct timer_row *row = row_of(building, time->thread, "MPI", "", site->name,
                                       building->listing->query->is_for_files ? "()  " : "");
        row->calls += (double)time->calls;
        row->inclusive = row->exclusive += seconds(time->time);
        row = root_of(building, time->thread);
        row->subroutines += (double)time->calls;
        row->exclusive = fmax(row->exclusive - seconds(time->time), 0);
    }
}

/* A function that is on a path twice, as in recursion, gets the sample once. */
static void add_samples(struct building *building)
{
    const struct result *result = building->analysis->result;
    const struct result_sample **last_sample =
        NEW(const struct result_sample *, result->functions.count);
    LIST_EACH (sample, result->samples) {
        if (!sample->count || !is_shown(building, sample->thread))
            continue;
        bool is_own = sample->state != STATE_MPI;
        for (int64_t at = sample->context; at != NONE; at = result->contexts.items[at].parent) {
            int64_t function = result->contexts.items[at].function;
            if (last_sample[function] == sample ||
                result->functions.items[function].kind == FUNCTION_MPI)
                continue;
            last_sample[function] = sample;
            struct timer_row *row = row_of(building, sample->thread, "TAU_SAMPLE", "[SAMPLE] ",
                                           result->functions.items[function].name, "");
            row->source = SAMPLED;
            row->calls += (double)sample->count;
            row->inclusive += seconds(sample->cpu);
            row->exclusive += is_own && at == sample->context ? seconds(sample->cpu) : 0;
        }
        struct timer_row *root = root_of(building, sample->thread);
        root->exclusive = fmax(root->exclusive - (is_own ? seconds(sample->cpu) : 0), 0);
    }
    free(last_sample);
}

static void add_region(struct building *building, int64_t thread, int64_t region, int64_t calls,
                       double time)
{
    if (region == GLOBAL_REGION || thread == NONE || !is_shown(building, thread))
        return;
    struct timer_row *row = row_of(building, thread, "TAU_REGION", "[REGION] ",
                                   building->analysis->result->regions.items[region].name, "");
    row->calls += (double)calls;
    row->inclusive += time;
}

static void add_regions(struct building *building)
{
    const struct result *result = building->analysis->result;
    struct map main_threads = {0};
    LIST_EACH (thread, result->threads)
        if (thread->role == ROLE_MAIN)
            *map_at(&main_threads, KEY(thread->process)) = thread - result->threads.items;
    LIST_EACH (time, result->process_times)
        add_region(building, map_get(&main_threads, KEY(time->process)), time->region, time->calls,
                   seconds(time->elapsed));
    LIST_EACH (time, result->thread_times)
        if (time->region != NONE && time->calls != NONE)
            add_region(building, time->thread, time->region, time->calls, length_of(time));
    map_free(&main_threads);
}

void add_sampled_timers(struct timer_listing *listing)
{
    struct building building = {listing->analysis, listing, {0}};
    add_lives(&building);
    add_mpi(&building);
    add_regions(&building);
    add_samples(&building);
    map_free(&building.rows);
}

/* The rows of roots that this adds have no calls, and so are dropped. */
void add_samples_beside_timers(struct timer_listing *listing)
{
    struct building building = {listing->analysis, listing, {0}};
    add_samples(&building);
    map_free(&building.rows);
}
