/* Finds the threads that share a process's work beside OpenMP's, and adds up the causes of all its
 * workers' time in each region. */
#include <stdlib.h>
#include <string.h>

#include "merge/fold.h"
#include "merge/profiles.h"
#include "merge/workers.h"
#include "result/known_code.h"

/* Their threads do a runtime's own work, or that of a device. */
#define RUNTIME_LIBRARIES                                                                      \
    "lib@(mpi|open-pal|open-rte|pmix|uc[pst]|fabric|psm|nccl|rccl|cuda|cupti|hsa|amdhip|pocl|" \
    "omptarget|OpenCL|eaves)*"

static struct result_thread *row_of(const struct fold *fold, size_t thread)
{
    return &fold->result->threads.items[fold->first_thread + (int64_t)thread];
}

static double time_of(const struct thread_causes *times, enum cause cause)
{
    double time = times->sampled[cause];
    for (unsigned column = 0; column < BLOCKED_IN_MPI; column++)
        time += times->timed[column][cause];
    return time;
}

static struct candidate candidate_of(const struct fold *fold, size_t index)
{
    const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, index);
    uint64_t start = fold->reader->header->start.tick;
    struct thread_totals totals = thread_totals_at(thread, start, fold->end_tick);
    const struct thread_causes *times = &fold->times[index];
    struct candidate candidate = {
        .width = 1,
        .from = (double)fold_nanoseconds(fold, ticks_between(start, thread->born)),
        .to = (double)fold_nanoseconds(
            fold, ticks_between(start, thread->died ? thread->died : fold->end_tick)),
        .sleep = time_of(times, CAUSE_SLEEP) + time_of(times, CAUSE_LOCK),
        .wake_ups = (double)row_of(fold, index)->blockings / (double)MAX(thread->lives, 1)};
    double not_idle = (double)fold_nanoseconds(fold, thread_totals_sum(&totals)) -
                      (double)fold_nanoseconds(fold, totals.ticks[STATE_IDLE]) -
                      time_of(times, CAUSE_IDLE);
    candidate.busy = MAX(not_idle - candidate.sleep, 0);
    return candidate;
}

static int64_t routine_of(struct fold *fold, const struct segment_thread *thread)
{
    return thread->start_routine.module
               ? catalogue_function(fold->catalogue, fold_location(fold, &thread->start_routine))
               : NONE;
}

static bool leads_teams(const struct segment_thread *thread)
{
    return thread->totals.calls[SITE_PARALLEL];
}

/* Most ranks have only their MPI's threads, and this spares them the rest. */
static bool may_be_worker(struct fold *fold, size_t index)
{
    const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, index);
    if (row_of(fold, index)->role != ROLE_OTHER || thread->is_helper ||
        thread_totals_at(thread, fold->reader->header->start.tick, fold->end_tick)
            .ticks[STATE_IDLE])
        return false;
    int64_t routine = routine_of(fold, thread);
    return routine == NONE || !module_matches(fold->result, routine, RUNTIME_LIBRARIES);
}

struct crew {
    LIST(struct candidate) candidates;
    id_list threads; /* of each, or NONE */
};

/* C++ starts all threads in one routine, so the first function of the user's tells them apart. One
 * that never showed any goes with the first of its routine. */
static void add_thread(struct fold *fold, struct crew *crew, struct map *families, size_t index,
                       struct profile profile)
{
    const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, index);
    bool is_main = thread == fold_main_thread(fold);
    int64_t routine = is_main ? NONE : routine_of(fold, thread);
    bool is_shared = routine != NONE && module_matches(fold->result, routine, "lib@(std|)c++*");
    int64_t *family = map_at(families, KEY(is_main, routine, is_shared ? profile.entry : NONE));
    struct candidate candidate = candidate_of(fold, index);
    candidate.family = *family = *family == NONE ? (int64_t)crew->candidates.count : *family;
    int64_t *first = map_at(families, KEY(is_main, routine, NONE));
    *first = *first == NONE ? candidate.family : *first;
    candidate.function = profile.hottest;
    candidate.is_loose = routine == NONE || is_interpreter(fold->result, routine);
    candidate.is_certain = is_main || leads_teams(thread);
    candidate.is_supervisor = is_main && !leads_teams(thread);
    *LIST_ADD(crew->candidates) = candidate;
    *LIST_ADD(crew->threads) = (int64_t)index;
}

/* OpenMP's own workers, as one. Their leaders are candidates by themselves. */
static void add_teams(const struct fold *fold, struct crew *crew)
{
    struct candidate teams = {(int64_t)crew->candidates.count, .is_certain = true, .function = NONE,
                              .to = (double)fold->result->processes.items[fold->process].elapsed};
    int64_t leaders = 0;
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, i);
        teams.busy += row_of(fold, i)->role == ROLE_WORKER ? candidate_of(fold, i).busy : 0;
        leaders += row_of(fold, i)->role == ROLE_OTHER && leads_teams(thread);
    }
    teams.width = (int64_t)fold->reader->header->peak_threads - 1 - leaders;
    if (teams.width > 0) {
        *LIST_ADD(crew->candidates) = teams;
        *LIST_ADD(crew->threads) = NONE;
    }
}

static int64_t count_cpus(const struct fold *fold)
{
    int64_t count = 0;
    for (size_t word = 0; word < CPU_MASK_WORDS; word++) {
        uint64_t any = 0;
        for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++)
            any |= ((const struct segment_thread *)fold_record(fold, BLOCK_THREAD, i))->cpus[word];
        count += __builtin_popcountll(any);
    }
    return count;
}

static void turn_sleep_into_idling(struct fold *fold, size_t thread)
{
    struct thread_causes *times = &fold->times[thread];
    for (size_t i = fold->first_sample; i < fold->result->samples.count; i++) {
        struct result_sample *row = &fold->result->samples.items[i];
        if (row->thread == fold->first_thread + (int64_t)thread && row->cause == CAUSE_SLEEP)
            row->cause = CAUSE_IDLE;
    }
    for (unsigned column = 0; column <= BLOCKED_COLUMNS; column++) {
        double *sums = column < BLOCKED_COLUMNS ? times->timed[column] : times->sampled;
        sums[CAUSE_IDLE] += sums[CAUSE_SLEEP];
        sums[CAUSE_SLEEP] = 0;
    }
}

/* Returns how many more seats the process has than TALP gives it; that may be one less. */
static int64_t seat_threads(struct fold *fold, struct crew *crew)
{
    int64_t threads = MAX(fold->reader->header->peak_threads, 1);
    struct seating seating = choose_workers(crew->candidates.items, crew->candidates.count,
                                            MAX(count_cpus(fold), threads));
    bool has_pool = false, main_supervises = false;
    LIST_EACH (candidate, crew->candidates) {
        int64_t index = crew->threads.items[candidate - crew->candidates.items];
        struct result_thread *row = index == NONE ? NULL : row_of(fold, (size_t)index);
        if (!row || !candidate->is_worker)
            continue;
        has_pool |= row->role == ROLE_OTHER;
        row->role = row->role == ROLE_OTHER ? ROLE_POOL : row->role;
        main_supervises |= row->supervises = !candidate->has_seat;
        if (candidate->only_polls)
            turn_sleep_into_idling(fold, (size_t)index);
    }
    return has_pool ? MAX(seating.seats - threads, -main_supervises) : 0;
}

static int64_t find_workers(struct fold *fold)
{
    size_t count = fold_count(fold, BLOCK_THREAD);
    id_list others = {0};
    for (size_t i = 0; i < count; i++)
        if (may_be_worker(fold, i))
            *LIST_ADD(others) = (int64_t)i;
    long main = segment_reader_index(fold->reader, BLOCK_THREAD, fold->reader->header->main_thread);
    if (!others.count || main < 0) {
        free(others.items);
        return 0;
    }
    struct crew crew = {0};
    struct map families = {0};
    struct profile *profiles =
        profiles_of(fold->result, fold->first_sample, fold->first_thread, NULL, count);
    add_thread(fold, &crew, &families, (size_t)main, profiles[main]);
    for (int has_entry = true; has_entry >= 0; has_entry--)
        LIST_EACH (index, others)
            if ((profiles[*index].entry != NONE) == has_entry)
                add_thread(fold, &crew, &families, (size_t)*index, profiles[*index]);
    add_teams(fold, &crew);
    int64_t more = seat_threads(fold, &crew);
    map_free(&families);
    free(profiles);
    free(others.items);
    free(crew.candidates.items);
    free(crew.threads.items);
    return more;
}

/* Of one region. The first two are of the time that TALP calls useful. */
struct sums {
    double timed[CAUSE_COUNT], sampled[CAUSE_COUNT], of_pool[CAUSE_COUNT];
    double mpi_io, pool_mpi, pool_gpu;
    bool has_pool;
};

static void add_row(struct sums *sums, const struct result_sample *row, int64_t role, bool is_timed)
{
    bool is_file = row->state == STATE_MPI && row->cause == CAUSE_IO;
    if (row->state == STATE_TEAM_USEFUL || (row->state == STATE_USEFUL && role == ROLE_MAIN))
        sample_add_causes(row, 1, is_timed ? sums->timed : sums->sampled);
    else if (role == ROLE_POOL && (row->state == STATE_USEFUL || is_file))
        sample_add_causes(row, 1, sums->of_pool);
    else if (role == ROLE_POOL && (row->state == STATE_MPI || row->state == STATE_GPU))
        *(row->state == STATE_MPI ? &sums->pool_mpi : &sums->pool_gpu) += (double)row->wall;
    else if (is_file && role != ROLE_OTHER)
        sums->mpi_io += (double)row->wall;
    sums->has_pool |= role == ROLE_POOL && row->cause != CAUSE_IDLE;
}

static double sum_of(const double times[CAUSE_COUNT])
{
    double sum = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        sum += times[cause];
    return sum;
}

/* A region with no sample is taken for computing. The pool counts where it did anything. */
static void divide_time(struct result_process_time *time, struct sums *sums, int64_t more_seats)
{
    double useful = (double)time->useful, timed = sum_of(sums->timed);
    double of_timed = timed > useful ? useful / timed : 1;
    if (sum_of(sums->sampled) <= 0)
        sums->sampled[CAUSE_COMPUTING] = 1;
    double of_sampled = (useful - of_timed * timed) / sum_of(sums->sampled);
    time->mpi_io = (int64_t)MIN(sums->mpi_io, (double)time->mpi);
    sums->of_pool[CAUSE_IO] += (double)time->mpi_io;
    for (int cause = 0; cause < CAUSE_IDLE; cause++)
        time->cause[cause] =
            (int64_t)CLAMP(of_timed * sums->timed[cause] + of_sampled * sums->sampled[cause] +
                               sums->of_pool[cause],
                           0, 0x1p62);
    /* The moments before the first thread has a record are no wait for anyone. */
    if (time->threads <= 1 && !sums->has_pool)
        time->cause[CAUSE_COMPUTING] += MAX(time->elapsed - time->useful - time->mpi - time->gpu -
                                                time->imbalance - time->scheduling,
                                            0);
    time->pool_mpi = (int64_t)MIN(sums->pool_mpi, 0x1p62);
    time->pool_gpu = (int64_t)MIN(sums->pool_gpu, 0x1p62);
    time->workers = MAX(time->threads + (sums->has_pool ? more_seats : 0), 1);
}

void fold_workers(struct fold *fold)
{
    struct result *result = fold->result;
    int64_t more_seats = find_workers(fold);
    size_t count = result->process_times.count - fold->first_time;
    struct sums *sums = NEW(struct sums, count);
    struct map places = {0};
    for (size_t i = 0; i < count; i++)
        *map_at(&places, KEY(result->process_times.items[fold->first_time + i].region)) =
            (int64_t)i;
    for (size_t i = fold->first_sample; i < result->samples.count; i++) {
        const struct result_sample *row = &result->samples.items[i];
        EACH_MEMBER (member, result->region_members, row->region_set) {
            int64_t place =
                member->region == GLOBAL_REGION ? 0 : map_get(&places, KEY(member->region));
            if (place != NONE)
                add_row(&sums[place], row, result->threads.items[row->thread].role,
                        i >= fold->first_timed);
        }
    }
    for (size_t i = 0; i < count; i++)
        divide_time(&result->process_times.items[fold->first_time + i], &sums[i], more_seats);
    map_free(&places);
    free(sums);
}
