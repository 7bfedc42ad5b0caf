#include "sources/timers/probe/queries.h"

#include <math.h>

#include "formats/tau.h"
#include "runtime/regions/registry.h"
#include "runtime/thread_life.h"
#include "segment/times.h"
#include "sources/timers/probe/paths.h"
#include "sources/timers/probe/timers.h"

/* From the second metric on. */
static size_t list_events(const struct plan_event *events[MOST_TIMER_METRICS])
{
    size_t count = 1;
    PLAN_EACH (event, event_plan.events)
        if (event->term_count && count < MOST_TIMER_METRICS)
            events[count++] = event;
    return count;
}

size_t timers_metrics(const char *names[MOST_TIMER_METRICS])
{
    const struct plan_event *events[MOST_TIMER_METRICS];
    size_t count = list_events(events);
    names[0] = "TIME";
    for (size_t i = 1; i < count; i++)
        names[i] = events[i]->name;
    return count;
}

/* A timer that took no time at all has counted nothing. */
static void read_events(const struct thread *thread, const struct segment_path *path, size_t row,
                        bool is_running, double *values)
{
    const struct plan_event *events[MOST_TIMER_METRICS];
    uint64_t words[MOST_WORDS], any = 0;
    bool is_known = path->words && thread->words;
    for (size_t i = 0; is_known && i < event_plan.word_count; i++)
        any |= words[i] = words_at(path->words, row)[i] + (is_running ? thread->words[i] : 0);
    for (size_t i = 1, count = list_events(events); i < count; i++)
        values[i] = any ? plan_value(&event_plan, events[i], words).count : is_known ? 0 : NAN;
}

static void give_name(struct timer_reading *reading, struct segment_text name)
{
    reading->name = segment_at(&process.segment, name.offset);
    reading->length = name.length;
}

static struct timer_reading read_path(const struct thread *thread, const struct segment_path *path,
                                      struct instant now)
{
    double microseconds = tick_length(process.segment.header, now) / MICROSECOND;
    bool is_current = path == timers_of(thread)->path;
    struct timer_reading reading = {
        .name = "", .order = path->timer, .calls = path->calls, .subroutines = path->subroutines};
    if (path_at(path->timer)->kind != TIMER_FUNCTION)
        give_name(&reading, path_at(path->timer)->name);
    reading.exclusive[0] = microseconds * (double)(path->exclusive + (is_current ? now.tick : 0));
    read_events(thread, path, ROW_EXCLUSIVE, is_current, reading.exclusive);
    if (path->prefix)
        return reading;
    reading.inclusive[0] = microseconds * (double)(path->inclusive + (path->active ? now.tick : 0));
    read_events(thread, path, ROW_INCLUSIVE, path->active, reading.inclusive);
    return reading;
}

static void add_part(struct timer_reading *sum, const struct timer_reading *part)
{
    sum->numbers = part->numbers;
    sum->calls += part->calls;
    sum->subroutines += part->subroutines;
    for (size_t i = 0; i < MOST_TIMER_METRICS; i++) {
        sum->exclusive[i] += part->exclusive[i];
        sum->inclusive[i] += part->inclusive[i];
    }
}

struct timer_reading timers_read(timer_filter *wants, void *context)
{
    struct timer_reading sum = {0};
    struct thread *thread = thread_current();
    if (!thread || timers_of(thread)->is_busy)
        return sum;
    /* The filter may call a malloc that has timers, which must not change what is being read. */
    timers_of(thread)->is_busy = true;
    WORDS_REFRESH(thread);
    struct instant now = instant_now(process.uses_cpu_ticks);
    for (size_t i = 0; i < own_record_places(thread); i++) {
        const struct segment_path *path = own_record_at(thread, i, BLOCK_PATHS);
        const struct segment_statistic *sums = own_record_at(thread, i, BLOCK_STATISTICS);
        struct timer_reading reading = {0};
        if (path) {
            reading = read_path(thread, path, now);
        } else if (sums && sums->count && !sums->path) {
            reading.order = segment_offset(&process.segment, sums);
            reading.numbers = sums;
            give_name(&reading, sums->name);
        }
        if (reading.name && wants(context, &reading))
            add_part(&sum, &reading);
    }
    timers_of(thread)->is_busy = false;
    return sum;
}

uint32_t timers_running(uint32_t level, struct running_timer *timer)
{
    const struct timers *timers = thread_current() ? timers_of(this_thread) : NULL;
    if (!timers || level >= timers->depth)
        return timers ? timers->depth : 0;
    const struct segment_path *alone = path_at(timers->stack[level].path->timer);
    void *key = (void *)timers->stack[level].key;
    *timer = (struct running_timer){.kind = alone->kind, .is_phase = alone->is_phase};
    if (alone->kind == TIMER_FUNCTION)
        timer->function = key;
    else if (alone->kind == TIMER_MPI)
        timer->name = key;
    else
        timer->name = key ? ((const struct eaves_region *)key)->name : ROOT_TIMER;
    timer->region = alone->kind == TIMER_NAMED ? key : NULL;
    return timers->depth;
}
