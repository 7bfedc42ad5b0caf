/* From threads' totals to the times of a process in a region. The runtime's queries, the merge and
 * live readers all use these, so they always agree. Pure and async-signal-safe. */
#pragma once

#include "events/plan.h"
#include "metrics/pop.h"
#include "segment/totals.h"

/* One process in one region, summed over its threads; in ticks until scaled. */
struct process_times {
    uint64_t elapsed, threads;
    uint64_t useful, mpi, imbalance, scheduling, serial, idle_during_mpi;
    uint64_t gpu;                /* in a GPU's runtime */
    uint64_t team_mpi, team_gpu; /* the parts that were inside teams */
    uint64_t calls[SITE_KIND_COUNT];
    uint64_t cycles, instructions; /* of the useful time; 0 if they were not measured */
};

/* Outside teams only the main thread counts. */
static inline void process_totals_add(struct process_totals *sum,
                                      const struct thread_totals *thread, bool is_main)
{
    const uint64_t *ticks = thread->ticks;
    if (is_main) {
        uint64_t mpi = ticks_with_share(ticks, POP_MPI), gpu = ticks_with_share(ticks, POP_GPU);
        sum->main_mpi += mpi;
        sum->main_gpu += gpu;
        sum->main_otherwise +=
            ticks_accounted(thread) - ticks_with_share(ticks, POP_USEFUL) - mpi - gpu;
    }
    sum->team_useful += team_ticks_with_share(ticks, POP_USEFUL);
    sum->team_mpi += team_ticks_with_share(ticks, POP_MPI);
    sum->team_gpu += team_ticks_with_share(ticks, POP_GPU);
    sum->wait += ticks_with_share(ticks, POP_TEAM_WAIT);
    sum->scheduling += ticks_with_share(ticks, POP_SCHEDULING);
    sum->common_wait += thread->common_wait;
    sum->cycles += thread->cycles;
    sum->instructions += thread->instructions;
    for (int kind = 0; kind < SITE_KIND_COUNT; kind++)
        sum->calls[kind] += thread->calls[kind];
}

/* sum += later - earlier, for a struct of running uint64_t totals. */
static inline void add_words_between(void *sum, const void *earlier, const void *later, size_t size)
{
    typedef uint64_t __attribute__((may_alias)) any_word;
    for (size_t i = 0; i < size / sizeof(any_word); i++)
        ((any_word *)sum)[i] +=
            ticks_between(((const any_word *)earlier)[i], ((const any_word *)later)[i]);
}
#define ADD_BETWEEN(sum, earlier, later) \
    add_words_between(&(sum), &(earlier), &(later), sizeof(sum))

/* Whatever the threads leave of their capacity is serial time, so a worker that did not exist yet
 * counts as idle. */
static inline struct process_times process_times_of(const struct process_totals *totals,
                                                    uint64_t elapsed, uint64_t threads)
{
    uint64_t common = MIN(totals->wait, totals->common_wait);
    struct process_times times = {
        .elapsed = elapsed,
        .threads = CLAMP(threads, 1, 1U << 20),
        .useful =
            totals->team_useful +
            ticks_between(totals->main_mpi + totals->main_gpu + totals->main_otherwise, elapsed),
        .mpi = totals->team_mpi + totals->main_mpi,
        .imbalance = totals->wait - common,
        .scheduling = totals->scheduling + common,
        .gpu = totals->team_gpu + totals->main_gpu,
        .team_mpi = totals->team_mpi,
        .team_gpu = totals->team_gpu,
    };
    if (ipc_is_possible((double)totals->instructions, (double)totals->cycles)) {
        times.cycles = totals->cycles;
        times.instructions = totals->instructions;
    }
    if (times.threads > 1)
        times.serial =
            ticks_between(times.useful + times.mpi + times.gpu + totals->wait + totals->scheduling,
                          times.threads * elapsed);
    times.idle_during_mpi = MIN(times.serial, totals->main_mpi * (times.threads - 1));
    for (int kind = 0; kind < SITE_KIND_COUNT; kind++)
        times.calls[kind] = totals->calls[kind];
    return times;
}

/* With a visit that is open closed at tick `now`, when the process's totals were `current`. */
static inline struct process_times region_times_at(const struct segment_region *region,
                                                   const struct process_totals *current,
                                                   uint64_t peak_threads, uint64_t now)
{
    struct process_totals totals = region->totals;
    uint64_t began = LOAD(region->began);
    if (!began)
        return process_times_of(&totals, region->elapsed, region->threads);
    ADD_BETWEEN(totals, region->at_begin, *current);
    return process_times_of(&totals, region->elapsed + ticks_between(began, now), peak_threads);
}

/* A thread's totals within Global, up to tick `now`. */
static inline struct thread_totals thread_totals_in_global(const struct segment_header *header,
                                                           const struct segment_thread *thread,
                                                           uint64_t now)
{
    struct thread_totals inside = {0};
    struct thread_totals end = header->global_end
                                   ? thread->at_global_end
                                   : thread_totals_at(thread, header->start.tick, now);
    ADD_BETWEEN(inside, thread->at_global_begin, end);
    return inside;
}

static inline uint64_t global_elapsed(const struct segment_header *header, uint64_t now)
{
    return ticks_between(header->global_begin ? header->global_begin : header->start.tick,
                         header->global_end ? header->global_end : now);
}

/* In nanoseconds, from two readings of both clocks. */
static inline double tick_length(const struct segment_header *header, struct instant later)
{
    uint64_t ticks = ticks_between(header->start.tick, later.tick);
    int64_t time = later.monotonic - header->start.monotonic;
    return header->uses_cpu_ticks && ticks && time > 0 ? (double)time / (double)ticks : 1;
}

static inline uint64_t scale_ticks(uint64_t ticks, double tick)
{
    return (uint64_t)MIN((double)ticks * tick, 0x1p58);
}

static inline struct process_times process_times_scaled(struct process_times times, double tick)
{
    uint64_t *durations[] = {&times.elapsed,         &times.useful,     &times.mpi,
                             &times.imbalance,       &times.scheduling, &times.serial,
                             &times.idle_during_mpi, &times.team_mpi,   &times.gpu,
                             &times.team_gpu};
    for (size_t i = 0; i < LENGTH(durations); i++)
        *durations[i] = scale_ticks(*durations[i], tick);
    return times;
}

static inline uint64_t thread_totals_sum(const struct thread_totals *totals)
{
    uint64_t sum = 0;
    for (int state = 0; state < STATE_ABSENT; state++)
        sum += totals->ticks[state];
    return sum;
}

/* A thread's time in its own visits, with one that is open closed at tick `now`. */
static inline struct thread_totals visits_at(const struct segment_visits *visits,
                                             const struct segment_thread *thread,
                                             uint64_t process_start, uint64_t now)
{
    struct thread_totals inside = {0}, current = thread_totals_at(thread, process_start, now);
    for (int state = 0; state < STATE_COUNT; state++)
        inside.ticks[state] =
            visits->ticks[state] +
            (visits->depth ? ticks_between(visits->at_begin[state], current.ticks[state]) : 0);
    return inside;
}

/* `unit` turns the times into the caller's unit. */
static inline struct pop_process pop_process_of(const struct process_times *times, long node,
                                                double unit)
{
    return (struct pop_process){node,
                                (double)times->threads,
                                unit * (double)times->useful,
                                unit * (double)times->mpi,
                                unit * (double)times->imbalance,
                                unit * (double)times->scheduling,
                                unit * (double)times->serial,
                                unit * (double)times->idle_during_mpi,
                                unit * (double)times->gpu,
                                .waiting = 0};
}
