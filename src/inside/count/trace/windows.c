#include "count/trace/windows.h"

#include "base/clock.h"
#include "count/areas.h"
#include "count/trace/dependences.h"
#include "count/trace/levels.h"

/* A place gets its first window at this many samples, and another whenever they have tripled. */
#define FIRST_SAMPLES 2
#define GROWTH 3
#define INSTRUCTIONS_PER_SAMPLE ((uint64_t)1 << 17)
#define LONGEST_WAIT 8 /* allowances, for the last trips that a loop needs */
#define MOST_INSTRUCTIONS ((uint64_t)1 << 25)

/* Windows may take this much, and a part of the time that the program has had. Those of loops
 * that are not yet known may go beyond that, or a short run would leave hot ones unseen. Past the
 * overdraft only the shortest are opened, so that one costly loop cannot crowd out the rest. */
#define ADVANCE (100 * MILLISECOND)
#define TIME_PARTS 6
#define OVERDRAFT (300 * MILLISECOND)
/* A loop that is still unknown after so many samples has paid for a shortest window, on any CPU. */
#define PAYING_SAMPLES 4

extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier) */

static struct {
    struct index samples, due; /* by place */
    int64_t elapsed, spent;    /* on CPU clocks, which stand still while a job is suspended */
    uint32_t life;
    bool is_open;
} schedule;

static struct {
    struct simulation *simulation;
    uint64_t instructions, allowance;
    int64_t since; /* 0 while it is paused */
    bool follows_values;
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
    window = (__typeof__(window)){window.simulation, 0, allowance, thread_time(), true};
    caches_note_gap(&window.simulation->caches);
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
        host->segment->header->traces.instructions += window.instructions;
    }
    window.follows_values = false;
}

void window_follow(uint32_t block, const uint64_t *words)
{
    simulation_follow(window.simulation, block, words);
    /* Code that is not followed must use the window up too. */
    window.instructions += MAX(scripts[block].step_count, 1);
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

bool window_review(void)
{
    window_pay();
    if (window.instructions > window.allowance &&
        (window.instructions > LONGEST_WAIT * window.allowance || !levels_await_trips()))
        stop_following_values();
    if (window.follows_values)
        return window.instructions < FIRST_SAMPLES * INSTRUCTIONS_PER_SAMPLE ||
               budget() > -OVERDRAFT;
    return window.instructions < MOST_INSTRUCTIONS && caches_are_filling() &&
           budget() > -OVERDRAFT / 2;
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
