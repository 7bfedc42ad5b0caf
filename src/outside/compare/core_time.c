#include "compare/core_time.h"

#include <string.h>

#define IDLE_CORES "idle_cores"

static double cpus_of(const struct result *result)
{
    double cpus = 0;
    LIST_EACH (node, result->nodes)
        cpus += (double)MAX(node->cpus, 0);
    return cpus > 0 ? cpus : INFINITY;
}

/* The first of the findings that cost time, among those that are about idle cores or the others. */
static const struct finding *main_loss(const struct analysis *analysis, bool of_idle_cores)
{
    LIST_EACH (finding, conclusions_of(analysis)->findings)
        if (!strcmp(finding->key, IDLE_CORES) == of_idle_cores &&
            (of_idle_cores || finding->gain_s > 0))
            return finding;
    return NULL;
}

/* As in the verdict, all but computing is lost; and beside a GPU, only what that loses. Threads
 * beyond the CPUs add nothing that could be used. Computing can be a loss too, as in an
 * interpreter, which only a finding tells. */
static double lost_share(const struct analysis *analysis, const struct finding *finding)
{
    const struct region_row *region = analysis_region(analysis);
    double computing = isnan(region->causes[CAUSE_COMPUTING]) ? region->sums.useful
                                                              : region->causes[CAUSE_COMPUTING];
    double room = region->total_s * fmin(cpus_of(analysis->result) / (double)region->threads, 1);
    double kept = isfinite(region->efficiency.gpu_parallel) ? region->efficiency.gpu_parallel
                                                            : share_of(computing, room);
    double gain = finding ? share_of(finding->gain_s, region->elapsed_s) : 0;
    return fmin(fmax(fmax(1 - kept, gain), 0), 1);
}

struct core_use core_use_of(const struct analysis *analysis, bool is_judged)
{
    const struct run_row *run = run_of(analysis);
    const struct region_row *region = analysis_region(analysis);
    int64_t room = run->own_cores != NONE ? run->own_cores : run->cores;
    int64_t used = MIN(cores_in_use(analysis), room > 0 ? room : INT32_MAX);
    struct core_use use = {.started = analysis->result->runs.items->started,
                           .used = used,
                           .spare = CLAMP(run->own_cores - used, 0, INT32_MAX),
                           .allocated = MIN(run->allocated_cores, INT32_MAX),
                           .elapsed_s = run->elapsed_s,
                           .cpu_s = fmax(run->cpu_s, 0),
                           .wasted = NAN};
    if (!is_judged || run->unseen || isnan(region->efficiency.parallel))
        return use;

    /* The efficiencies say nothing of the time before MPI_Init, or around a script's programs. */
    const struct finding *finding = main_loss(analysis, false), *idling = main_loss(analysis, true);
    use.judged = (double)used * fmin(region->total_s / (double)region->threads, run->elapsed_s);
    use.wasted = use.judged * lost_share(analysis, finding);
    use.cause = finding ? finding->kind : NULL;
    use.idle_cause = idling ? idling->kind : NULL;

    /* Where many cores seem idle and yet there is no finding, its rule had a reason to doubt. */
    use.is_spare_idle = run->own_cores != NONE &&
                        (idling || (double)use.spare < NOTABLE_SHARE * (double)run->own_cores);
    return use;
}

/* What a run leaves to others is time in which it waited for them, or for their cores. So it comes
 * out of what was not judged, and then out of the loss. A finding about that waiting is no cause.
 */
struct core_time core_time_of(const struct core_use *use, struct core_claim claim)
{
    double held = claim.used + claim.spare;
    if (isnan(use->wasted))
        return (struct core_time){held, held, NAN, NAN, NULL};
    double judged = fmin(use->judged, claim.used);
    double wasted = fmax(use->wasted - (use->judged - judged), 0);
    double idle = use->is_spare_idle ? claim.spare : 0;
    const struct finding_kind *cause = wasted > use->wasted / 2 ? use->cause : NULL;
    return (struct core_time){.held = held,
                              .unjudged = claim.used - judged + claim.spare - idle,
                              .lost = wasted + idle,
                              .idle = use->is_spare_idle ? idle : NAN,
                              .cause = use->idle_cause && idle > 0 && (!cause || idle >= wasted)
                                           ? use->idle_cause
                                           : cause};
}
