#include "count/trace/windows.h"

#include "base/clock.h"
#include "count/areas.h"
#include "count/publish.h"
#include "count/trace/dependences.h"
#include "count/trace/levels.h"

/* A place gets its first window at this many samples, and another whenever they have tripled. */
#define FIRST_SAMPLES 2
#define GROWTH 3
#define INSTRUCTIONS_PER_SAMPLE ((uint64_t)1 << 17)
#define SHORTEST_WINDOW (FIRST_SAMPLES * INSTRUCTIONS_PER_SAMPLE)
/* The caches see this much even of what is skimmed: a gap at a visit's start hides its misses. */
#define UNBROKEN_INSTRUCTIONS ((uint64_t)1 << 21)
#define MOST_INSTRUCTIONS ((uint64_t)1 << 25)

/* Windows may take this much, and a part of the time that the program has had. Those of loops
 * that are not yet known may go beyond that, or a short run would leave hot ones unseen. Past the
 * overdraft only the shortest are opened, so that one costly loop cannot crowd out the rest. */
#define ADVANCE (100 * MILLISECOND)
#define TIME_PARTS 6
#define OVERDRAFT (300 * MILLISECOND)
/* A loop that is still unknown after so many samples has paid for a shortest window, on any CPU. */
#define PAYING_SAMPLES 4

/* A window goes on to settle a loop that it has met. Each such attempt needs twice the time of the
 * last, and gets half of what the budget has. */
#define FIRST_EFFORT (60 * MILLISECOND)
#define LEAST_EFFORT (10 * MILLISECOND) /* in place of that, past the overdraft */
#define MOST_EFFORT (8 * SECOND)

extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier) */

static struct {
    struct index samples, due; /* by place */
    int64_t elapsed, spent;    /* on CPU clocks, which stand still while a job is suspended */
    int64_t search_effort;     /* as a loop's, for the attempts to find callers' loops */
    uint32_t life;
    bool is_open;
} schedule;

static struct {
    struct simulation *simulation;
    uint64_t instructions, followed; /* the latter leaves out what was skimmed */
    uint64_t allowance, least_followed;
    struct traced_loop *wanted; /* by the attempt; NULL while it looks for a caller's loop */
    int64_t deadline;           /* of the attempt, in time spent */
    int64_t since;              /* 0 while it is paused */
    bool follows_values, has_gap;
} window;

bool windows_start(void)
{
    schedule.life = *host->life;
    return nests_start() && dependences_start() && (window.simulation = simulation_new(true));
}

static int64_t thread_time(void)
{
    return clock_read(CLOCK_THREAD_CPUTIME_ID);
}

static int64_t budget(void)
{
    return ADVANCE + (schedule.elapsed - schedule.spent) / TIME_PARTS - schedule.spent;
}

/* The process's clock is for threads that live only briefly. */
static void note_elapsed(void)
{
    int64_t own = thread_time(), mean = clock_read(CLOCK_PROCESS_CPUTIME_ID) / host->cpu_count;
    schedule.elapsed = MAX(schedule.elapsed, MAX(own, mean));
}

/* A sample outside any loop may be in a caller's that has not been seen. */
static int64_t overdraft_for(const struct traced_loop *loop)
{
    if (!loop || !loop_is_known(loop))
        return 2 * OVERDRAFT;
    while (loop && loop_is_known(loop))
        loop = loop->parent;
    return loop ? OVERDRAFT / 2 : 0;
}

/* The instructions of the window that is due there, or 0. */
static uint64_t allowance_at(const struct area *area, uintptr_t address)
{
    const struct traced_loop *loop = nest_find(area, address).loop;
    uint64_t place = loop ? loop->head : area_function_around(area, address).low;
    uint32_t *samples = index_at(&schedule.samples, place), *due = index_at(&schedule.due, place);
    if (!samples || !due || ++*samples < MAX(*due, FIRST_SAMPLES) || LOAD(schedule.is_open))
        return 0;
    note_elapsed();
    int64_t left = budget();
    bool has_paid = loop && !loop_is_known(loop) && *samples >= PAYING_SAMPLES;
    if (left < -overdraft_for(loop) && !has_paid)
        return 0;
    uint64_t size = left < 0 && !loop ? FIRST_SAMPLES : MAX(*due, FIRST_SAMPLES);
    *due = *samples * GROWTH;
    return MIN(size * INSTRUCTIONS_PER_SAMPLE, MOST_INSTRUCTIONS);
}

bool window_open_if_due(const struct area *area, uintptr_t address, bool is_main_thread)
{
    uint64_t allowance = schedule.life == *host->life ? allowance_at(area, address) : 0;
    if (!allowance)
        return false;
    schedule.is_open = true;
    const struct traced_loop *loop = nest_find(area, address).loop;
    window = (__typeof__(window)){window.simulation,
                                  .allowance = allowance,
                                  .least_followed =
                                      loop && loop_is_known(loop) ? SHORTEST_WINDOW : allowance,
                                  .since = thread_time(),
                                  .follows_values = true,
                                  .has_gap = true};
    uintptr_t thread = system_thread_pointer();
    dependences_begin(
        (struct thread_bounds){thread, is_main_thread ? (uintptr_t)__libc_stack_end : thread});
    host->segment->header->traces.windows++;
    return true;
}

void window_prepare(const struct bank *bank)
{
    simulation_prepare(window.simulation, bank);
}

static void stop_following_values(void)
{
    if (window.follows_values) {
        dependences_end();
        host->segment->header->traces.instructions += window.followed;
    }
    window.follows_values = false;
}

void window_follow(uint32_t block, const uint64_t *words)
{
    const struct script *script = &scripts[block];
    /* Code that is not followed must use the window up too. */
    uint64_t instructions = MAX(script->step_count, 1);
    if (script->headed)
        script->headed->passes++;
    bool is_skimming = window.follows_values && levels.is_skimming;
    if (is_skimming && window.instructions >= UNBROKEN_INSTRUCTIONS) {
        window.has_gap = true;
    } else {
        if (window.has_gap)
            caches_note_gap(&window.simulation->caches);
        window.has_gap = false;
        simulation_follow(window.simulation, block, words);
        window.instructions += instructions;
    }
    window.followed += window.follows_values && !is_skimming ? instructions : 0;
    if (window.follows_values && !dependences_follow(block, words))
        stop_following_values();
}

void window_pay(void)
{
    int64_t now = thread_time(), time = window.since ? now - window.since : 0;
    schedule.spent += time;
    this_guest->unsampled += time;
    window.since = window.since ? now : 0;
}

/* Whether some level has many misses, and most are only those of an empty cache. */
static bool caches_are_filling(void)
{
    const struct traffic *total = &window.simulation->caches.total;
    for (int level = 1; level < CACHE_LEVELS; level++) {
        uint64_t lookups = total->misses[level - 1] + total->unsure[level - 1];
        if (2 * total->unsure[level] > lookups && total->unsure[level] > window.instructions / 512)
            return true;
    }
    return false;
}

static bool begin_attempt(struct traced_loop *loop, int64_t *last_effort)
{
    int64_t first = budget() > -OVERDRAFT ? FIRST_EFFORT : loop ? LEAST_EFFORT : 0;
    int64_t effort = MIN(MAX(budget() / 2, first), MOST_EFFORT);
    if (effort <= 0 || effort < 2 * *last_effort)
        return false;
    *last_effort = effort;
    window.wanted = loop;
    window.deadline = schedule.spent + effort;
    return true;
}

/* Whether following on would show the whole of the visit, or the trips that make the loop known. */
static bool is_worth_following(const struct level *level)
{
    if (levels.is_skimming)
        return false;
    bool has_enough = level_whole_trips(level) >= FEWEST_TRACED_TRIPS;
    if (!level->is_whole)
        return !has_enough && level->trips > 1 && !loop_is_known(level->loop);
    return !has_enough || level->loop->has_branches || level->loop->is_irregular ||
           level->traits & (TRAIT(INNER_LOOP) | TRAIT(OWN_CALL));
}

/* An attempt that had time for one whole trip is not given up just short of those that make the
 * loop known: all of its effort would be lost, and a short run cannot afford another. */
static int64_t deadline_for(const struct traced_loop *loop, const struct level *level)
{
    bool has_enough =
        loop_is_known(loop) || (level && level_whole_trips(level) >= FEWEST_TRACED_TRIPS);
    if (has_enough || !loop->record->trips)
        return window.deadline;
    return window.deadline + (FEWEST_TRACED_TRIPS - 1) * MIN(loop->effort, FIRST_EFFORT);
}

/* Returns whether the attempt goes on. */
static bool pursue(struct traced_loop *loop)
{
    const struct level *level = levels_find(loop);
    if (loop_is_settled(loop) || schedule.spent > deadline_for(loop, level))
        return false;
    if (level && is_worth_following(level))
        return true;
    /* What has been seen of the visit may be enough. */
    dependences_await(loop);
    return !loop_is_settled(loop);
}

/* The innermost open loop that needs more comes first. After them, those of the callers. */
static bool pursue_any(void)
{
    const uint32_t outermost = TRAIT(MPI) | TRAIT(OPENMP) | TRAIT(GPU) | TRAIT(SYSTEM_CALL);
    if (window.wanted && pursue(window.wanted))
        return true;
    bool is_searching = !window.wanted && schedule.spent < window.deadline;
    for (uint32_t depth = levels.depth; depth--;) {
        struct traced_loop *loop = levels.of[depth].loop;
        if (levels.of[depth].traits & outermost)
            return false;
        if (!loop_is_settled(loop) && begin_attempt(loop, &loop->effort) && pursue(loop))
            return true;
    }
    if (!is_searching && (window.deadline || !begin_attempt(NULL, &schedule.search_effort)))
        return false;
    dependences_await(NULL);
    return true;
}

bool window_review(void)
{
    window_pay();
    bool is_owed = window.followed < SHORTEST_WINDOW ||
                   (window.followed < window.least_followed && budget() > -OVERDRAFT);
    if (window.follows_values && (is_owed || pursue_any()))
        return true;
    if (window.follows_values && levels.is_skimming)
        return false;
    stop_following_values();
    return window.instructions < MOST_INSTRUCTIONS && budget() > -OVERDRAFT / 2 &&
           (window.instructions < window.allowance || caches_are_filling());
}

static bool needs_count(const struct level *level)
{
    return !level->is_whole && !level->is_counted && !level->loop->was_entered &&
           !level->loop->whole_visits;
}

bool window_needs_counts(void)
{
    for (uint32_t depth = 0; window.follows_values && depth < levels.depth; depth++)
        if (needs_count(&levels.of[depth]))
            return !levels.is_skimming;
    return false;
}

void window_take_counts(struct bank *bank)
{
    for (struct level *level = levels.of; level < levels.of + levels.depth; level++) {
        const struct traced_loop *loop = level->loop;
        if (!needs_count(level))
            continue;
        uint32_t routine =
            graph_routine_at(loop->area->original, loop->head - loop->code.into_function);
        level->passes_before += publish_runs_of(bank, routine, loop->head);
        level->is_counted = true;
    }
}

void window_pause(uint32_t traits)
{
    window_pay();
    window.since = 0;
    if (window.follows_values)
        dependences_skip(traits);
}

void window_resume(void)
{
    if (!window.since)
        window.since = thread_time();
}

void window_close(void)
{
    stop_following_values();
    window_pay();
    STORE(schedule.is_open, false);
}
