#include "compat/likwid/thread_meter.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "compat/likwid/tasks.h"
#include "runtime/code_cache.h"
#include "runtime/sampler.h"

/* Helper threads of runtimes wake now and then. They may have this part of a CPU's work unseen. */
#define NEGLIGIBLE 100
/* The clocks of a census are read one after the other. */
#define CENSUS_SKEW (100 * MICROSECOND)

/* The process at one moment. */
struct census {
    struct totals {
        const void *key;
        struct counted_thread thread;
    } * totals;
    struct task *tasks;
    int64_t *cpu_times; /* of each task */
    size_t total_count, task_count;
    int64_t process_time;
    bool is_whole;
};

/* CPU time in an interval, and the part of it that the code cache did not see. */
struct coverage {
    int64_t all, unseen;
};

static struct census before;
static uint32_t wanted_measures, kept_measures;
static uint64_t counted_slots, clock_slots;

void thread_meter_prepare(const struct plan *plan)
{
    uint32_t measures = plan ? plan_measures(plan) : 0;
    if (!measures && !wanted_measures)
        return;
    const struct runtime_services *services = load_runtime();
    wanted_measures = measures;
    kept_measures = services && services->start("") ? services->keep_measures(measures) : 0;
    if (measures & ~kept_measures)
        TELL_ONCE("this run cannot count some of the group's events, which are NaN; start the "
                  "program without eaves, or with the same group in -g");
}

static void census_free(struct census *census)
{
    free(census->totals);
    free(census->tasks);
    free(census->cpu_times);
    *census = (struct census){0};
}

static const void *next_counted(const void *previous, struct counted_thread *thread)
{
    return counted_slots && kept_measures ? runtime_if_loaded()->next_counted(previous, thread)
                                          : NULL;
}

/* The kernel's name for the CPU clock of one of our threads. */
static clockid_t clock_of(pid_t tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

/* The totals come first, before the caller adds to its own. */
static struct census take_census(void)
{
    struct census census = {0};
    struct totals one = {0};
    while ((one.key = next_counted(one.key, &one.thread))) {
        struct totals *more = reallocarray(census.totals, census.total_count + 1, sizeof one);
        if (!more)
            return census;
        (census.totals = more)[census.total_count++] = one;
    }
    census.tasks = tasks_of(getpid(), &census.task_count);
    census.cpu_times = calloc(census.task_count + 1, sizeof *census.cpu_times);
    census.is_whole = census.tasks && census.cpu_times;
    for (size_t i = 0; census.is_whole && i < census.task_count; i++)
        census.cpu_times[i] = clock_read(clock_of(census.tasks[i].tid));
    census.process_time = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    return census;
}

static bool is_counted(const struct census *census, pid_t tid)
{
    for (size_t i = 0; i < census->total_count; i++)
        if (census->totals[i].thread.tid == tid)
            return census->totals[i].thread.is_counted;
    return false;
}

static void invite_uncounted_threads(void)
{
    struct census census = take_census();
    for (const struct task *task = census.tasks;
         census.is_whole && task < census.tasks + census.task_count; task++)
        if (!is_counted(&census, task->tid) &&
            (task->tid == syscall(SYS_gettid) || task_bears_signal(task->tid, SAMPLING_SIGNAL)))
            runtime_if_loaded()->invite(task->tid);
    census_free(&census);
}

void thread_meter_start(const struct metering *metering, bool serves_clocks)
{
    counted_slots = slots_of_kind(metering->plan, SLOT_COUNTED);
    clock_slots = serves_clocks ? slots_of_kind(metering->plan, SLOT_CPU_CLOCK) : 0;
    if (!(counted_slots | clock_slots))
        return;
    if (metering->pid != getpid()) {
        TELL_ONCE("LIKWID_PERF_PID names another process, whose counted events are NaN");
        return;
    }
    if (counted_slots && kept_measures)
        invite_uncounted_threads();
    before = take_census();
}

void thread_meter_stop(void)
{
    census_free(&before);
}

void thread_meter_skip_caller(void)
{
    struct totals now = {0};
    pid_t tid = (pid_t)syscall(SYS_gettid);
    while ((now.key = next_counted(now.key, &now.thread)))
        for (size_t i = 0; now.thread.tid == tid && i < before.total_count; i++)
            if (before.totals[i].key == now.key)
                before.totals[i] = now;
}

/* -1 if it has none. */
static ptrdiff_t find_task(const struct census *census, pid_t tid)
{
    for (size_t i = 0; i < census->task_count; i++)
        if (census->tasks[i].tid == tid)
            return (ptrdiff_t)i;
    return -1;
}

/* A thread that is free to move belongs to the list if it may run there. -1 if it does not. */
static int column_of(const struct metering *metering, struct task task)
{
    for (int column = 0; column < metering->column_count; column++)
        if (metering->columns[column].cpu == task.cpu)
            return column;
    struct mask allowed = task_allowed(task.tid);
    for (int column = 0; column < metering->column_count; column++)
        if (mask_has(&allowed, metering->columns[column].cpu))
            return column;
    return -1;
}

/* Returns whether it had any. Totals that another thread reads can step back for a moment. */
static bool credit_totals(const struct metering *metering, struct totals *now, int column)
{
    static const struct totals none;
    const struct totals *then = &none;
    bool has_worked = false;
    for (size_t i = 0; i < before.total_count; i++)
        then = before.totals[i].key == now->key ? &before.totals[i] : then;
    PLAN_EACH (slot, metering->plan->slots) {
        if (slot->kind != SLOT_COUNTED)
            continue;
        uint64_t *total = &now->thread.of[slot->measure], earlier = then->thread.of[slot->measure];
        *total = MAX(*total, earlier);
        if (column >= 0)
            metering->columns[column].words[slot->word] += *total - earlier;
    }
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        has_worked |= now->thread.of[measure] != then->thread.of[measure];
    return has_worked;
}

/* Returns whether a thread that has ended since was among them. */
static bool credit_counts(const struct metering *metering, struct census *now)
{
    bool has_ended_thread = false;
    for (struct totals *each = now->totals; each < now->totals + now->total_count; each++) {
        ptrdiff_t task = find_task(now, each->thread.tid);
        int column = column_of(
            metering, task < 0 ? (struct task){each->thread.tid, (int)each->thread.last_cpu}
                               : now->tasks[task]);
        has_ended_thread |= credit_totals(metering, each, column) && task < 0;
    }
    return has_ended_thread;
}

/* Returns the CPU time of the threads that are alive. */
static int64_t credit_times(const struct metering *metering, const struct census *now,
                            struct coverage *coverages)
{
    int64_t sum = 0;
    for (size_t i = 0; i < now->task_count; i++) {
        pid_t tid = now->tasks[i].tid;
        ptrdiff_t then = find_task(&before, tid);
        int64_t time = MAX(now->cpu_times[i] - (then < 0 ? 0 : before.cpu_times[then]), 0);
        int column = column_of(metering, now->tasks[i]);
        sum += time;
        if (column < 0)
            continue;
        coverages[column].all += time;
        if (!is_counted(now, tid) || (then >= 0 && !is_counted(&before, tid)))
            coverages[column].unseen += time;
        PLAN_EACH (slot, metering->plan->slots)
            if (slot->kind == SLOT_CPU_CLOCK && clock_slots)
                metering->columns[column].words[slot->word] += (uint64_t)time;
    }
    return sum;
}

static bool is_lacking(struct coverage coverage)
{
    return coverage.unseen > coverage.all / NEGLIGIBLE;
}

static void lose_counts(struct column *column)
{
    column->lost_slots |= counted_slots;
    if (counted_slots && kept_measures)
        TELL_ONCE("a thread that eaves could not count has worked, so counted events are NaN for "
                  "CPU %d; start the program with `eaves perfctr -g GROUP`",
                  column->cpu);
}

/* The kernel keeps only the sum of the times of threads that have ended. */
static bool credit_all(const struct metering *metering, struct census *now)
{
    struct coverage *coverages = calloc((size_t)metering->column_count, sizeof *coverages);
    if (!coverages)
        return false;
    bool has_ended_counts = credit_counts(metering, now);
    int64_t process_time = now->process_time - before.process_time;
    int64_t ended_time = process_time - credit_times(metering, now, coverages);
    bool has_ended_work = is_lacking((struct coverage){process_time, ended_time - CENSUS_SKEW});
    for (size_t i = 0; i < before.task_count; i++)
        if (find_task(now, before.tasks[i].tid) < 0 && !is_counted(&before, before.tasks[i].tid))
            has_ended_counts = false;
    for (int i = 0; i < metering->column_count; i++)
        if (is_lacking(coverages[i]) || (has_ended_work && !has_ended_counts))
            lose_counts(&metering->columns[i]);
    if (has_ended_work && clock_slots) {
        TELL_ONCE(
            "CPU_TIME is NaN: a thread has ended, and only perf_event_open could tell its CPU");
        lose_everywhere(metering, clock_slots);
    }
    free(coverages);
    return true;
}

void thread_meter_read(const struct metering *metering)
{
    struct census now = before.is_whole ? take_census() : (struct census){0};
    if (!now.is_whole || !credit_all(metering, &now))
        lose_everywhere(metering, counted_slots | clock_slots);
    PLAN_EACH (slot, metering->plan->slots)
        if (slot->kind == SLOT_COUNTED && !(kept_measures >> slot->measure & 1))
            lose_everywhere(metering, UINT64_C(1) << (slot - metering->plan->slots.items));
    census_free(&before);
    before = now;
}
