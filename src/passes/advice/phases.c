#include "passes/advice/phases.h"

#include <stdlib.h>

#define MAIN_SHARE 0.5

static struct facts *outermost_of(struct facts *loop)
{
    while (loop->outer)
        loop = loop->outer;
    return loop;
}

/* As a time step does, where a nest that fills an array does not. */
static bool repeats_work(const struct facts *loop)
{
    const unsigned steps = TRAIT(MPI) | TRAIT(OPENMP) | TRAIT(GPU);
    return loop->inner &&
           (loop->traits & steps || loop->safety.tie.summary || loop->safety.doubt.summary);
}

struct stretch {
    int64_t first, last; /* steps of the run */
};

/* Of each outermost loop. */
static struct stretch *find_stretches(const struct result *result, struct facts *loops)
{
    struct stretch *stretches = NEW(struct stretch, result->loops.count);
    for (size_t i = 0; i < result->loops.count; i++)
        stretches[i] = (struct stretch){INT64_MAX, NONE};
    LIST_EACH (moment, result->moments)
        for (int64_t at = moment->context; at != NONE; at = result->contexts.items[at].parent) {
            int64_t loop = loop_of_context(result, at);
            struct stretch *own =
                loop == NONE ? NULL : &stretches[outermost_of(&loops[loop]) - loops];
            if (own)
                *own =
                    (struct stretch){MIN(own->first, moment->step), MAX(own->last, moment->step)};
        }
    return stretches;
}

const struct facts *phases_find(const struct analysis *analysis, struct facts *loops)
{
    const struct result *result = analysis->result;
    struct facts *end = loops + result->loops.count, *main = NULL;
    for (struct facts *loop = loops; loop < end; loop++)
        if (loop->row && !loop->outer && (!main || loop->cpu_s > main->cpu_s))
            main = loop;
    if (!main || main->cpu_s < MAIN_SHARE * weights_of(analysis)->total.covered ||
        !repeats_work(main))
        return NULL;
    struct stretch *stretches = find_stretches(result, loops);
    for (struct facts *loop = loops; loop < end; loop++) {
        const struct facts *top = outermost_of(loop);
        struct stretch own = stretches[top - loops];
        bool is_repeated = loop != top && repeats_work(top) && top->has_trips;
        loop->is_set_up = loop->row && top != main &&
                          top->row->entries <= 4 * MAX(top->threads, 1) && !is_repeated &&
                          own.last != NONE && own.last <= stretches[main - loops].first;
    }
    free(stretches);
    return main;
}
