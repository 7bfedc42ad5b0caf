/* What the code cache took for itself is measured. What its inserted instructions cost is estimated
 * for each loop, or each function outside its loops, over all threads and ranks. */
#include "passes/correction/added_time.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What an inserted micro-operation costs at most, in code that keeps the core busy, */
#define CYCLES_PER_INSERTED 0.7
/* and the share of that which is taken out. The doubt reaches from there down to nothing. */
#define LIKELY_SHARE 0.65
/* A count word that is passed in each trip can hold a loop to this many cycles, and without it the
 * loop might run at any speed up to the core's limit. */
#define COUNTER_LATENCY 11.0
#define MOST_PER_CYCLE 4.0
/* A call of a runtime switches the count words, and drains the core. The caller then waits alone
 * for what would have overlapped with the call, for about this share of the switch's own time. */
#define REFILL_SHARE 0.15

struct unit {
    double time;      /* without what was measured */
    double switching; /* measured in the runtimes that it calls */
    double instructions, inserted, traced, trips;
    double added, doubt; /* as shares of the time */
};

struct units {
    struct map places;
    LIST(struct unit) list;
};

static struct unit *unit_of(struct units *units, const struct result *result, int64_t context)
{
    const struct result_context *at = &result->contexts.items[context];
    while (at->part == NONE && at->inlined && at->parent != NONE)
        at = &result->contexts.items[at->parent];
    return LIST_AT(units->list, &units->places,
                   at->part == NONE ? KEY(NONE, at->function)
                                    : KEY(result->loop_parts.items[at->part].loop),
                   {0});
}

static void add_work(struct units *units, const struct result *result)
{
    LIST_EACH (row, result->work) {
        struct unit *unit = unit_of(units, result, row->context);
        unit->instructions += (double)row->work.of[WORK_INSTRUCTIONS];
        unit->inserted += (double)row->work.of[WORK_INSERTED];
        unit->traced += (double)row->work.of[WORK_TRACED];
        unit->trips += (double)row->trips;
    }
}

/* The true time lies between the shortest and the counted one. Work that was traced has lost its
 * time with that of the windows, and gets it back. */
static void estimate(struct unit *unit, double cycle)
{
    if (!(unit->time > 0) || !(unit->instructions > 0))
        return;
    double cycles = unit->time / cycle, untraced = fmax(1 - unit->traced / unit->instructions, 0.1);
    double own = untraced * unit->instructions;
    double most = fmin(unit->inserted / (own + unit->inserted),
                       unit->inserted * CYCLES_PER_INSERTED / cycles);
    double refill = fmin(REFILL_SHARE * unit->switching / unit->time, 0.25);
    double shortest = (1 - 2 * LIKELY_SHARE * most) * (1 - 2 * refill);
    if (unit->inserted >= unit->trips && cycles < COUNTER_LATENCY * unit->trips)
        shortest = fmin(shortest, own / MOST_PER_CYCLE / cycles);
    double kept = (1 + fmax(shortest, 0)) / 2;
    unit->added = 1 - kept / untraced;
    unit->doubt = 1 - kept + kept * (1 / untraced - 1) / 2;
}

static bool ran_in_cache(const struct result *result, const id_list *scope,
                         const struct result_sample *sample)
{
    return result->processes.items[result->threads.items[sample->thread].process].is_counted &&
           (!result->runs.items->counted_region || id_list_has(scope, sample->region_set));
}

static bool is_ours(const struct result *result, const struct result_sample *sample)
{
    int64_t function = result->contexts.items[sample->context].function;
    return !strcmp(result->functions.items[function].name, OWN_TIME_NAME);
}

void added_time_estimate(struct result *result, double cycle)
{
    struct units units = {0};
    id_list scope = result_counted_sets(result);
    add_work(&units, result);
    LIST_EACH (sample, result->samples) {
        sample->stalled = is_ours(result, sample) ? sample->cpu : sample->stalled;
        const struct result_context *context = &result->contexts.items[sample->context];
        if (result->functions.items[context->function].kind != FUNCTION_CODE &&
            context->parent != NONE)
            unit_of(&units, result, context->parent)->switching += (double)sample->stalled;
        if (state_is_useful(sample->state) && ran_in_cache(result, &scope, sample))
            unit_of(&units, result, sample->context)->time +=
                (double)(sample->cpu - sample->stalled);
    }
    LIST_EACH (unit, units.list)
        estimate(unit, cycle);
    LIST_EACH (sample, result->samples) {
        sample->added = sample->stalled;
        if (!state_is_useful(sample->state) || !ran_in_cache(result, &scope, sample))
            continue;
        const struct unit *unit = unit_of(&units, result, sample->context);
        double time = (double)(sample->cpu - sample->stalled);
        sample->added += (int64_t)(unit->added * time);
        sample->doubt = (int64_t)(unit->doubt * time);
    }
    free(scope.items);
    free(units.list.items);
    map_free(&units.places);
}
