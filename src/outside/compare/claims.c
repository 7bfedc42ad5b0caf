#include "compare/claims.h"

#include <stdlib.h>

/* A run's start or its end. */
struct moment {
    size_t run;
    double time; /* after the start of its job's first run */
    int sign;    /* 1 at the start, and -1 at the end */
};

/* Running totals over a job's time. A run's part is their difference between its two moments. */
struct totals {
    double granted;  /* seconds, each scaled down if the steps wanted more cores than there are */
    double one_step; /* seconds with a single step */
    double no_step;  /* seconds */
    double beside_steps; /* core-seconds that the steps left over */
};

/* The steps that are under way. */
struct load {
    int64_t steps, used, spare;
};

static void advance(struct totals *totals, const struct load *load, int64_t cores, double time)
{
    int64_t left = cores - load->used - (load->steps == 1 ? load->spare : 0);
    totals->granted += load->used > cores ? time * (double)cores / (double)load->used : time;
    totals->one_step += load->steps == 1 ? time : 0;
    totals->no_step += load->steps ? 0 : time;
    totals->beside_steps += load->steps ? time * (double)MAX(left, 0) : 0;
}

/* Beside its steps, a script has only the CPU time that cannot have fitted between them. A step has
 * spare cores only while it is alone. */
static struct core_claim claim_of(const struct claimant *claimant, const struct totals *from,
                                  const struct totals *to)
{
    double used = (double)claimant->use->used, spare = (double)claimant->use->spare;
    if (!claimant->is_script)
        return (struct core_claim){used * (to->granted - from->granted),
                                   spare * (to->one_step - from->one_step)};
    double alone = to->no_step - from->no_step;
    double beside =
        fmin(claimant->use->cpu_s - used * alone, to->beside_steps - from->beside_steps);
    return (struct core_claim){used * alone + fmax(beside, 0), spare * alone};
}

static int compare_moments(const void *left, const void *right)
{
    const struct moment *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(b->sign, a->sign);
}

/* Where the allocation is not known, every run gets what it used. */
static int64_t cores_of_job(struct claimant *const *runs, size_t count)
{
    int64_t allocated = NONE, widest = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        const struct core_use *use = runs[i]->use;
        allocated = MAX(allocated, use->allocated);
        widest = MAX(widest, use->used + use->spare);
        sum += use->used + use->spare;
    }
    return allocated > 0 ? MAX(allocated, widest) : sum;
}

/* The runs are in the order of their starts. */
static void settle_job(struct claimant *const *runs, size_t count)
{
    struct moment *moments = NEW(struct moment, 2 * count);
    for (size_t i = 0; i < count; i++) {
        double start = seconds(runs[i]->use->started - runs[0]->use->started);
        moments[2 * i] = (struct moment){i, start, 1};
        moments[2 * i + 1] = (struct moment){i, start + runs[i]->use->elapsed_s, -1};
    }
    list_sort(moments, 2 * count, sizeof *moments, compare_moments);
    struct totals totals = {0}, *at_start = NEW(struct totals, count);
    struct load load = {0};
    int64_t cores = cores_of_job(runs, count);
    for (const struct moment *moment = moments; moment < moments + 2 * count; moment++) {
        struct claimant *run = runs[moment->run];
        advance(&totals, &load, cores, moment == moments ? 0 : moment->time - moment[-1].time);
        if (moment->sign > 0)
            at_start[moment->run] = totals;
        else
            run->claim = claim_of(run, &at_start[moment->run], &totals);
        int64_t change = run->is_script ? 0 : moment->sign;
        load = (struct load){load.steps + change, load.used + change * run->use->used,
                             load.spare + change * run->use->spare};
    }
    free(at_start);
    free(moments);
}

static int compare_runs(const void *left, const void *right)
{
    const struct claimant *a = *(struct claimant *const *)left,
                          *b = *(struct claimant *const *)right;
    return a->job != b->job ? COMPARE(a->job, b->job) : COMPARE(a->use->started, b->use->started);
}

void claims_settle(claimant_list *claimants)
{
    size_t count = claimants->count;
    struct claimant **runs = NEW(struct claimant *, count);
    for (size_t i = 0; i < count; i++)
        runs[i] = &claimants->items[i];
    list_sort(runs, count, sizeof *runs, compare_runs);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && runs[end]->job == runs[first]->job)
            end++;
        settle_job(runs + first, end - first);
    }
    free(runs);
}
