/* The public API under `eaves run`. These definitions hide those of api/libeaves.c. */
#include "api/metrics.h"
#include "base/pages.h"
#include "metrics/pop.h"
#include "runtime/process_life.h"
#include "runtime/regions/visits.h"
#include "runtime/team.h"
#include "runtime/thread_life.h"

EXPORT const int eaves_has_runtime = 1;

EXPORT int eaves_is_profiling(void)
{
    process_start();
    return process.active;
}

EXPORT eaves_region *eaves_region_get(const char *name)
{
    int status;
    process_start();
    return region_named(name, &status);
}

static __attribute__((noinline)) int status_of_unmeasured(const struct eaves_region *region)
{
    if (!process.active || (region && region->is_excluded))
        return EAVES_OK;
    if (region && !region->is_global)
        return EAVES_ERROR_LIMIT;
    process_count_loss(LOSS_REGION_NAME);
    return EAVES_ERROR_NAME;
}

EXPORT int eaves_region_enter(eaves_region *region)
{
    struct thread *thread = thread_current();
    return LIKELY(thread && region && region_record(region)) ? region_enter(thread, region)
                                                             : status_of_unmeasured(region);
}

EXPORT int eaves_region_leave(eaves_region *region)
{
    struct thread *thread = thread_current();
    return LIKELY(thread && region && region_record(region)) ? region_leave(thread, region)
                                                             : status_of_unmeasured(region);
}

static ALWAYS_INLINE int by_name(const char *name,
                                 int (*act)(struct thread *, struct eaves_region *))
{
    struct thread *thread = thread_current();
    if (UNLIKELY(!thread))
        return EAVES_OK;
    int status = EAVES_OK;
    struct eaves_region *region = region_recently_named(thread, name, &status);
    if (UNLIKELY(!region))
        return status;
    return LIKELY(region_record(region)) ? act(thread, region) : status_of_unmeasured(region);
}

EXPORT int eaves_region_begin(const char *name)
{
    return by_name(name, region_enter);
}

EXPORT int eaves_region_end(const char *name)
{
    return by_name(name, region_leave);
}

EXPORT int eaves_region_reset(eaves_region *region)
{
    if (!thread_current() || !region || !region_record(region))
        return status_of_unmeasured(region);
    region_reset(region);
    return EAVES_OK;
}

static eaves_region_metrics metrics_of(struct region_reading reading)
{
    const struct process_times *times = &reading.times;
    eaves_region_metrics metrics = unmeasured_metrics();
    metrics.calls = (int64_t)reading.calls;
    metrics.elapsed_s = (double)times->elapsed / SECOND;
    if (!times->threads)
        return metrics;
    struct pop_process own = pop_process_of(times, 0, 1.0 / SECOND);
    struct pop_sums sums = {0};
    pop_add_job(&sums, &own, 1, metrics.elapsed_s);
    struct pop_efficiency found = pop_efficiency(&sums);
    pop_clear_unused(&found, process.segment.header->world_size > 0,
                     team_census.led_by_main || LOAD(team_census.others_begun), false);
    return (eaves_region_metrics){0,
                                  metrics.calls,
                                  (int64_t)times->threads,
                                  metrics.elapsed_s,
                                  own.useful,
                                  own.mpi,
                                  own.imbalance,
                                  own.scheduling,
                                  own.serial - own.idle_during_mpi,
                                  own.idle_during_mpi,
                                  found.parallel,
                                  found.mpi_parallel,
                                  found.omp_parallel,
                                  found.omp_load_balance,
                                  found.omp_scheduling,
                                  found.omp_serialization};
}

EXPORT int eaves_region_query(eaves_region *region, eaves_region_metrics *metrics)
{
    if (!region)
        return give_metrics(metrics, unmeasured_metrics(), EAVES_ERROR_NAME);
    if (!thread_current() || (!region_record(region) && !region->is_global))
        return give_metrics(metrics, unmeasured_metrics(), EAVES_NOT_MEASURED);
    return give_metrics(metrics, metrics_of(region_read(region)), EAVES_OK);
}
