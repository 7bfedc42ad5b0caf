/* From the calls in the logs to the whole run. A site's time is always exact; a cut log says how it
 * divides. The long calls are all there, and count once. The others in the windows are a sample,
 * and stand for the rest of the site's time. */
#include <stdlib.h>

#include "base/text.h"
#include "passes/waits/trace.h"

#define MOST_UNKNOWN 0.05 /* of the ranks' time, for a replay to mean anything */

enum { LIGHT, HEAVY, STRATA };

struct sums {
    double all[STRATA], seen[STRATA]; /* time spent */
    double weights[STRATA];
    double times[STRATA][WAIT_KIND_COUNT]; /* of the calls that were seen */
    double variances[WAIT_KIND_COUNT];
    double unweighed, saving;
};

struct estimate {
    struct trace *trace;
    struct map rows, savings; /* the latter by process and region, in `saved` */
    LIST(double) saved;
    double unknown, of_other_threads;
};

static int stratum_of(const struct trace *trace, const struct call *call)
{
    return call->spent >= lane_of(trace, call)->heavy || call_is_finalize(trace, call);
}

static bool is_seen(const struct trace *trace, const struct call *call)
{
    return call->kind != WAIT_UNSEEN && (call->is_in_window || stratum_of(trace, call) == HEAVY);
}

static double time_of(const struct call *call, enum wait_kind kind)
{
    if (call->kind == WAIT_UNKNOWN)
        return kind == WAIT_UNKNOWN ? call->spent : 0;
    return kind == WAIT_TRANSFER ? MAX(call->spent - call->wait, 0)
           : kind == call->kind  ? call->wait
                                 : 0;
}

static void weigh_spot(const struct trace *trace, const struct spot *spot, struct sums *sums)
{
    bool sets_up = trace->result->sites.items[spot->site].role == SITE_SETS_UP;
    sums->all[LIGHT] = sets_up ? 0 : MAX(spot->time - sums->all[HEAVY], 0);
    for (int stratum = 0; stratum < STRATA; stratum++) {
        bool is_census = !trace->is_cut || (sets_up && stratum == HEAVY);
        sums->weights[stratum] = is_census ? 1
                                 : sums->seen[stratum] > 0
                                     ? sums->all[stratum] / sums->seen[stratum]
                                     : 0;
        sums->unweighed += sums->all[stratum] - sums->weights[stratum] * sums->seen[stratum];
    }
}

/* As for a sample in which each call had one chance in its weight. */
static void weigh_call(const struct trace *trace, struct call *call, struct sums *sums)
{
    int stratum = stratum_of(trace, call);
    double weight = call->weight = is_seen(trace, call) ? (float)sums->weights[stratum] : 0;
    sums->saving +=
        call->kind == WAIT_UNKNOWN ? 0 : weight * (MAX(call->spent, call->wait) - call->ideal);
    for (int kind = 0; weight > 1 && kind < WAIT_KIND_COUNT; kind++) {
        double surprise =
            time_of(call, kind) - call->spent * sums->times[stratum][kind] / sums->seen[stratum];
        sums->variances[kind] += weight * (weight - 1) * surprise * surprise / 1e18;
    }
}

static void add_wait(struct estimate *estimate, const struct lane *lane, const struct spot *spot,
                     enum wait_kind kind, double time, double variance)
{
    struct result *result = estimate->trace->result;
    int64_t pool = result->processes.items[lane->process].pool;
    int64_t process = pool == NONE ? lane->process : result->pools.items[pool].process;
    if (time < 1)
        return;
    struct result_wait *row =
        LIST_AT(result->waits, &estimate->rows, KEY(process, spot->site, spot->region_set, kind),
                {process, spot->site, spot->region_set, kind, 0, 0});
    row->time = count_add(row->time, whole_time(time), 1);
    row->variance += variance;
    estimate->unknown += kind == WAIT_UNKNOWN ? time : 0;
    estimate->of_other_threads += lane->is_main ? 0 : time;
}

/* Time that no call of a whole log has went to polls that led nowhere, or to local calls. */
static void add_spot(struct estimate *estimate, const struct lane *lane, const struct spot *spot,
                     struct sums *sums, double rest)
{
    const struct result *result = estimate->trace->result;
    enum site_role role = result->sites.items[spot->site].role;
    if (role == SITE_FILE_IO)
        return;
    bool is_unknown = (role != SITE_ORDINARY && role != SITE_SETS_UP) ||
                      (estimate->trace->is_cut && spot->was_logged);
    for (int kind = 0; kind < WAIT_KIND_COUNT; kind++) {
        double time = kind == (is_unknown ? WAIT_UNKNOWN : WAIT_TRANSFER) ? rest : 0;
        time += kind == WAIT_UNKNOWN && role != SITE_SETS_UP ? spot->unfinished : 0;
        for (int stratum = 0; stratum < STRATA; stratum++)
            time += sums->weights[stratum] * sums->times[stratum][kind];
        add_wait(estimate, lane, spot, kind, time, sums->variances[kind]);
    }
    if (lane->is_main)
        EACH_MEMBER (member, result->region_members, spot->region_set)
            *LIST_AT(estimate->saved, &estimate->savings, KEY(lane->process, member->region), 0) +=
                sums->saving + (is_unknown ? 0 : rest);
}

static void estimate_lane(struct estimate *estimate, const struct lane *lane)
{
    const struct trace *trace = estimate->trace;
    size_t count = lane->end_spot - lane->first_spot;
    const struct spot *spots = trace->spots.items + lane->first_spot;
    struct sums *all = NEW(struct sums, count);
    EACH_CALL (call, trace, lane) {
        struct sums *sums = &all[call->spot - lane->first_spot];
        int stratum = stratum_of(trace, call);
        sums->all[stratum] += call->spent;
        sums->seen[stratum] += is_seen(trace, call) ? call->spent : 0;
        for (int kind = 0; is_seen(trace, call) && kind < WAIT_KIND_COUNT; kind++)
            sums->times[stratum][kind] += time_of(call, kind);
    }
    /* A run of polls is logged at its last site, so there that is too much, and too little
     * elsewhere. */
    double short_of = 0, over = 0;
    for (size_t i = 0; i < count; i++) {
        weigh_spot(trace, &spots[i], &all[i]);
        short_of += MAX(all[i].unweighed, 0);
        over += trace->result->sites.items[spots[i].site].role == SITE_SETS_UP
                    ? 0
                    : MAX(all[i].all[HEAVY] - spots[i].time, 0);
    }
    EACH_CALL (call, trace, lane)
        weigh_call(trace, call, &all[call->spot - lane->first_spot]);
    for (size_t i = 0; i < count; i++)
        add_spot(estimate, lane, &spots[i], &all[i],
                 MAX(all[i].unweighed, 0) * MAX(1 - over / MAX(short_of, 1), 0));
    free(all);
}

static void store_savings(const struct estimate *estimate)
{
    struct result *result = estimate->trace->result;
    double capacity = 0;
    LIST_EACH (time, result->process_times) {
        int64_t known = map_get(&estimate->savings, KEY(time->process, time->region));
        time->ideal_saving =
            known == NONE || !estimate->saved.items ? 0 : estimate->saved.items[known];
        capacity +=
            time->region == GLOBAL_REGION && result->processes.items[time->process].rank != NONE
                ? (double)time->elapsed
                : 0;
    }
    struct result_run *run = result->runs.items;
    run->waits = estimate->trace->is_cut ? ESTIMATED : EXACT;
    bool is_partial = estimate->unknown + estimate->of_other_threads > MOST_UNKNOWN * capacity;
    run->replay = is_partial || estimate->trace->lacks_ranks ? NOT_KNOWN : run->waits;
}

void trace_estimate(struct trace *trace)
{
    struct estimate estimate = {.trace = trace};
    LIST_EACH (lane, trace->lanes)
        estimate_lane(&estimate, lane);
    store_savings(&estimate);
    free(estimate.saved.items);
    map_free(&estimate.rows);
    map_free(&estimate.savings);
}
