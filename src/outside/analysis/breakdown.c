#include "analysis/breakdown.h"

#define ROUNDING 1e-6

void breakdown_scale(struct breakdown *breakdown, double factor)
{
    struct pop_process *times = &breakdown->times;
    double *all[] = {&times->useful,     &times->mpi,    &times->imbalance,
                     &times->scheduling, &times->serial, &times->idle_during_mpi,
                     &times->gpu,        &times->waiting};
    for (size_t i = 0; i < LENGTH(all); i++)
        *all[i] *= factor;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        breakdown->causes[cause] *= factor;
}

void breakdown_add(struct breakdown *sum, const struct breakdown *part)
{
    sum->times.mpi += part->times.mpi;
    sum->times.gpu += part->times.gpu;
    sum->times.imbalance += part->times.imbalance;
    sum->times.scheduling += part->times.scheduling;
    sum->times.serial += part->times.serial;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        sum->causes[cause] += part->causes[cause];
}

/* Whatever the workers leave of their capacity is idle time, so one that does not exist yet counts
 * too. Where more threads want to run than have seats, that is what their waiting for a core is. */
void breakdown_fit(struct breakdown *breakdown, double threads, double elapsed)
{
    struct pop_process *times = &breakdown->times;
    double *causes = breakdown->causes, busy = 0;
    double room =
        fmax(threads * elapsed - times->mpi - times->gpu - times->imbalance - times->scheduling, 0);
    for (int cause = 0; cause < CAUSE_IDLE; cause++)
        busy += causes[cause];
    double crowded = CLAMP(busy - room, 0, causes[CAUSE_NO_CORE]);
    causes[CAUSE_NO_CORE] -= crowded;
    busy -= crowded;
    for (int cause = 0; busy > room && cause < CAUSE_IDLE; cause++)
        causes[cause] *= room / busy;
    double rest = fmax(room - busy, 0);
    times->threads = threads;
    times->serial = fmin(times->serial, rest);
    times->idle_during_mpi = fmin(times->idle_during_mpi, times->serial);
    causes[CAUSE_IDLE] = rest - times->serial < ROUNDING ? 0 : rest - times->serial;
    times->waiting = causes[CAUSE_LOCK] + causes[CAUSE_IDLE];
    times->useful = fmin(busy, room) - causes[CAUSE_LOCK];
}

/* As OpenMP's workers do, a pool that idles while the main thread is in MPI counts for MPI. */
static void charge_idling_to_mpi(struct breakdown *breakdown, double most)
{
    double moved = CLAMP(most, 0, breakdown->causes[CAUSE_IDLE]);
    breakdown->causes[CAUSE_IDLE] -= moved;
    breakdown->times.waiting -= moved;
    breakdown->times.serial += moved;
    breakdown->times.idle_during_mpi += moved;
}

struct breakdown breakdown_of(const struct result *result, const struct result_process_time *time)
{
    struct breakdown breakdown = {
        .times = {result->processes.items[time->process].node, (double)MAX(time->threads, 1),
                  seconds(time->useful), seconds(time->mpi), seconds(time->imbalance),
                  seconds(time->scheduling), seconds(time->serial), seconds(time->idle_during_mpi),
                  .gpu = seconds(time->gpu)}};
    struct pop_process *times = &breakdown.times;
    bool has_causes = result->runs.items->has_causes;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        breakdown.causes[cause] = !has_causes          ? NAN
                                  : cause < CAUSE_IDLE ? seconds(time->cause[cause])
                                                       : 0;
    if (!has_causes)
        return breakdown;
    double messages = fmax(times->mpi - seconds(time->mpi_io), 0);
    times->idle_during_mpi *= times->mpi > 0 ? messages / times->mpi : 1;
    times->mpi = messages + seconds(time->pool_mpi);
    times->gpu += seconds(time->pool_gpu);
    breakdown_fit(&breakdown, (double)MAX(time->workers, 1), seconds(time->elapsed));
    charge_idling_to_mpi(&breakdown, messages * (double)(time->workers - time->threads));
    return breakdown;
}
