#include "runtime/regions/visits.h"

#include <string.h>

#include "eaves.h"
#include "runtime/counting.h"
#include "runtime/team.h"
#include "runtime/words.h"

/* The process's totals as of the last begin or end, and what shows that they still hold. */
static struct {
    uint64_t main_since;
    struct team_census census;
    bool was_quiet;
    uint64_t version;
    struct process_totals totals;
} latest = {.version = 1};

static bool are_shared;

void visits_share(void)
{
    STORE(are_shared, true);
}

void visits_forget(void)
{
    latest = (__typeof__(latest)){.version = 1};
}

static bool is_main(const struct thread *thread)
{
    return thread == process.main_thread;
}

/* The set has not changed since the last call, so it is the one in which this time was spent. */
static void credit_thread(struct thread *thread, uint64_t now)
{
    struct segment_thread *record = thread->record;
    struct thread_totals current = thread_totals_at(record, process.start_tick, now), added = {0};
    ADD_BETWEEN(added, record->credited, current);
    ADD_BETWEEN(record->credited, (struct thread_totals){0}, added);
    process_totals_add(&latest.totals, &added, is_main(thread));
    uint32_t set = LOAD(process.region_set);
    uint64_t times[CREDITED_STATES], any = 0;
    for (int state = 0; state < CREDITED_STATES; state++)
        any |= times[state] = state_is_credited(state) ? added.ticks[state] : 0;
    struct segment_credit *credit =
        any && set >= REGION_SET_COUNT ? region_credit(thread, set) : NULL;
    for (int state = 0; credit && state < CREDITED_STATES; state++)
        credit->ticks[state] += times[state];
}

static __attribute__((noinline)) void update_totals(uint64_t now)
{
    regions_lock();
    struct thread *main = process.main_thread;
    struct team_census census = {team_census.led_by_main, LOAD(team_census.others_begun),
                                 LOAD(team_census.others_ended)};
    bool is_quiet = !LOAD(main->record->in_team) && census.others_begun == census.others_ended;
    bool only_main =
        is_quiet && latest.was_quiet && !memcmp(&census, &latest.census, sizeof census);
    latest.main_since =
        is_quiet && LOAD(main->record->state) == STATE_USEFUL ? LOAD(main->since) : 0;
    latest.was_quiet = is_quiet;
    latest.census = census;
    if (only_main)
        credit_thread(main, now);
    for (struct thread *thread = threads_first(); thread && !only_main; thread = thread->next)
        credit_thread(thread, now);
    latest.version++;
    regions_unlock();
}

/* Useful cycles grow with no transition. */
static ALWAYS_INLINE void catch_up(uint64_t now)
{
    bool is_stale = LOAD(process.main_thread->since) != latest.main_since ||
                    LOAD(team_census.others_begun) != latest.census.others_begun;
    if (UNLIKELY(process.events_epoch) && this_thread) {
        words_settle(this_thread, is_stale);
        is_stale |= event_plan.header.cycles != MOST_SLOTS;
    }
    if (UNLIKELY(is_stale))
        update_totals(now);
}

static ALWAYS_INLINE uint64_t read_clock_and_events(struct thread *thread)
{
    if (UNLIKELY(process.events_epoch) && thread)
        words_read(thread);
    return process_ticks();
}

/* Totals alone do not depend on the regions. */
static inline void tell_code_cache(void)
{
    if (UNLIKELY(process.code_cache) && process.segment.header->count_plan.is_counted)
        counting_request(COUNTING_UPDATE);
}

static inline void set_process_set(uint32_t set)
{
    STORE(process.region_set, set);
    process.segment.header->region_set = set;
    if (UNLIKELY(LOAD(process.regions_are_watched)))
        PROBES_RUN(change_regions, set);
    tell_code_cache();
}

static ALWAYS_INLINE void open_for_process(struct eaves_region *region, uint64_t now)
{
    struct segment_region *record = region->record;
    catch_up(now);
    if (region->totals_seen != latest.version) {
        record->at_begin = latest.totals;
        region->totals_seen = latest.version;
    }
    record->calls++;
    STORE(record->began, now);
    set_process_set(set_with(process.region_set, region));
}

static ALWAYS_INLINE void close_for_process(struct eaves_region *region, uint64_t now)
{
    struct segment_region *record = region->record;
    uint64_t began = record->began;
    catch_up(now);
    STORE(record->began, 0);
    record->elapsed += ticks_between(began, now);
    record->threads = process.segment.header->peak_threads;
    if (region->totals_seen != latest.version)
        ADD_BETWEEN(record->totals, record->at_begin, latest.totals);
    set_process_set(set_without(process.region_set, region));
}

static void set_thread_set(struct thread *thread, uint32_t set)
{
    STORE(thread->record->region_set, set);
    tell_code_cache();
}

/* The ledger has what a team does inside a visit that covers the process. */
static void start_meter(struct thread *thread, struct segment_visits *visits,
                        const struct eaves_region *region)
{
    if (!visits->words)
        visits->words = storage_rows(&thread->storage, SHARE_regions, 1);
    visits->is_metered = !region->record->began || !(is_main(thread) || thread->made_by_openmp);
    if (visits->is_metered)
        words_add(visits->words, 0, thread->words, -1);
}

static __attribute__((noinline)) int enter_for_thread(struct thread *thread,
                                                      struct eaves_region *region, uint64_t now)
{
    struct segment_visits *visits = region_visits(thread, region);
    if (!visits)
        return EAVES_ERROR_LIMIT;
    if (!region->has_thread_visits)
        region->has_thread_visits = true;
    visits->calls++;
    if (!visits->depth) {
        if (process.events_epoch)
            start_meter(thread, visits, region);
        state_pass_time(thread, now);
        memcpy(visits->at_begin, thread->record->totals.ticks, sizeof visits->at_begin);
        set_thread_set(thread, set_with(thread->record->region_set, region));
    }
    STORE(visits->depth, visits->depth + 1);
    return EAVES_OK;
}

static void close_for_thread(struct thread *thread, struct segment_visits *visits, uint64_t now)
{
    if (visits->is_metered)
        words_add(visits->words, 0, thread->words, 1);
    visits->is_metered = false;
    state_pass_time(thread, now);
    STORE(visits->depth, 0);
    ADD_BETWEEN(visits->ticks, visits->at_begin, thread->record->totals.ticks);
}

static __attribute__((noinline)) int leave_for_thread(struct thread *thread,
                                                      struct eaves_region *region, uint64_t now)
{
    struct segment_visits *visits = region_visits(thread, region);
    if (!visits || !visits->depth)
        return EAVES_ERROR_NOT_OPEN;
    if (visits->depth > 1) {
        visits->depth--;
    } else {
        close_for_thread(thread, visits, now);
        set_thread_set(thread, set_without(thread->record->region_set, region));
    }
    return EAVES_OK;
}

static ALWAYS_INLINE void enter_for_process(struct eaves_region *region, uint64_t now)
{
    if (LIKELY(!region->depth++ && !region->record->began))
        open_for_process(region, now);
    else
        region->record->calls++;
}

static ALWAYS_INLINE void leave_for_process(struct eaves_region *region, uint64_t now)
{
    if (LIKELY(!--region->depth && region->record->began && !region->open_ranges))
        close_for_process(region, now);
}

static __attribute__((noinline)) void step_with_lock(bool enters, struct eaves_region *region,
                                                     uint64_t now)
{
    regions_lock();
    if (enters)
        enter_for_process(region, now);
    else
        leave_for_process(region, now);
    regions_unlock();
}

ALWAYS_INLINE int region_enter_at(struct thread *thread, struct eaves_region *region, uint64_t now)
{
    if (UNLIKELY(!is_main(thread) || thread->record->in_team))
        return enter_for_thread(thread, region, now);
    if (UNLIKELY(LOAD(are_shared)))
        step_with_lock(true, region, now);
    else
        enter_for_process(region, now);
    return EAVES_OK;
}

ALWAYS_INLINE int region_leave_at(struct thread *thread, struct eaves_region *region, uint64_t now)
{
    bool covers_process = is_main(thread) && region->depth;
    if (UNLIKELY(!covers_process || thread->record->in_team)) {
        if (leave_for_thread(thread, region, now) == EAVES_OK)
            return EAVES_OK;
        if (!covers_process) {
            region->record->has_stray_end = true;
            return EAVES_ERROR_NOT_OPEN;
        }
    }
    if (UNLIKELY(LOAD(are_shared)))
        step_with_lock(false, region, now);
    else
        leave_for_process(region, now);
    return EAVES_OK;
}

ALWAYS_INLINE int region_enter(struct thread *thread, struct eaves_region *region)
{
    return region_enter_at(thread, region, read_clock_and_events(thread));
}

ALWAYS_INLINE int region_leave(struct thread *thread, struct eaves_region *region)
{
    return region_leave_at(thread, region, read_clock_and_events(thread));
}

bool region_open(struct eaves_region *region)
{
    visits_share();
    if (region->record->began)
        return false;
    open_for_process(region, read_clock_and_events(this_thread));
    return true;
}

bool region_close(struct eaves_region *region)
{
    if (!region->record->began)
        return false;
    close_for_process(region, read_clock_and_events(this_thread));
    return true;
}

void visits_end_thread(struct thread *thread)
{
    for (uint32_t set = thread->record->region_set; set >= REGION_SET_COUNT;) {
        const struct segment_set *node = segment_at(&process.segment, set);
        struct segment_region *record = segment_at(&process.segment, node->region);
        record->was_left_open = true;
        close_for_thread(thread, region_visits_if_any(thread, record), process_ticks());
        set = node->parent;
    }
    set_thread_set(thread, 0);
}

static void reset_own_visits(struct thread *thread, struct eaves_region *region,
                             struct segment_visits *visits, uint64_t now)
{
    struct thread_totals current = thread_totals_at(thread->record, process.start_tick, now);
    memcpy(visits->at_begin, current.ticks, sizeof visits->at_begin);
    memset(visits->ticks, 0, sizeof visits->ticks);
    visits->calls = visits->depth > 0;
    if (visits->words)
        words_add(visits->words, 0, segment_at(&process.segment, visits->words), -1);
    if (visits->is_metered)
        words_add(visits->words, 0, thread->words, -1);
    if (visits->depth && thread == this_thread)
        set_thread_set(thread, set_with(set_without(thread->record->region_set, region), region));
}

void region_reset(struct eaves_region *region)
{
    struct segment_region *record = region->record;
    regions_lock();
    bool was_open = region_close(region);
    record->totals = (struct process_totals){0};
    record->calls = record->elapsed = record->threads = 0;
    record->resets++;
    STORE(region->last_step, 0);
    if (was_open)
        region_open(region);
    uint64_t now = process_ticks();
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        struct segment_visits *visits = region_visits_if_any(thread, region->record);
        if (visits)
            reset_own_visits(thread, region, visits, now);
    }
    regions_unlock();
}

static struct process_times global_times(uint64_t now)
{
    const struct segment_header *header = process.segment.header;
    struct process_totals totals = {0};
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        struct thread_totals inside = thread_totals_in_global(header, thread->record, now);
        process_totals_add(&totals, &inside, is_main(thread));
    }
    return process_times_of(&totals, global_elapsed(header, now), header->peak_threads);
}

/* With no visit that covers the process, the elapsed time is that of the longest thread. */
static void add_thread_visits(struct region_reading *reading, const struct eaves_region *region,
                              uint64_t now)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        const struct segment_visits *visits = region_visits_if_any(thread, region->record);
        if (!visits)
            continue;
        struct thread_totals inside = visits_at(visits, thread->record, process.start_tick, now);
        reading->calls += visits->calls;
        if (!reading->times.threads)
            reading->times.elapsed = MAX(reading->times.elapsed, thread_totals_sum(&inside));
    }
}

/* Measured again whenever the process has become twice as old. */
static double current_tick_length(uint64_t now)
{
    static double length;
    static uint64_t measured_at_age;
    if (now - process.start_tick >= 2 * measured_at_age) {
        measured_at_age = now - process.start_tick;
        length = tick_length(process.segment.header, instant_now(process.uses_cpu_ticks));
    }
    return length;
}

struct region_reading region_read(struct eaves_region *region)
{
    const struct segment_header *header = process.segment.header;
    const struct segment_region *record = region->record;
    struct region_reading reading = {.calls = record ? record->calls : 1};
    regions_lock();
    uint64_t now = read_clock_and_events(this_thread);
    catch_up(now);
    if (!record)
        reading.times = global_times(now);
    else if (record->calls)
        reading.times = region_times_at(record, &latest.totals, header->peak_threads, now);
    if (record && region->has_thread_visits)
        add_thread_visits(&reading, region, now);
    double tick = current_tick_length(now);
    regions_unlock();
    reading.times = process_times_scaled(reading.times, tick);
    reading.finished_elapsed = record ? scale_ticks(record->elapsed, tick) : 0;
    return reading;
}

void regions_change_phase(enum region_set phase)
{
    regions_lock();
    uint64_t now = read_clock_and_events(this_thread);
    if (process.events_epoch)
        words_settle(this_thread, true);
    update_totals(now);
    set_process_set(set_rerooted(process.region_set, phase));
    regions_unlock();
}
