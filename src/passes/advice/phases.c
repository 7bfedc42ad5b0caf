#include "passes/advice/phases.h"

#define MAIN_SHARE 0.5
#define SET_UP_SHARE 0.4 /* of the main loop's time; with more, it is a phase of its own */
#define SET_UP_VISITS 4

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
    for (struct facts *loop = loops; loop < end; loop++) {
        const struct facts *top = outermost_of(loop);
        bool is_repeated = loop != top && repeats_work(top) && top->has_trips;
        loop->is_set_up = loop->row && top->cpu_s <= SET_UP_SHARE * main->cpu_s && !is_repeated &&
                          top->row->entries <= SET_UP_VISITS * MAX(top->threads, 1);
    }
    return main;
}
