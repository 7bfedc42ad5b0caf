#include "compat/likwid/perf_meter.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "compat/likwid/tasks.h"
#include "compat/likwid/topology.h"
#include "events/perf.h"

/* The kernel gives events turns of a tick. A smaller gap only comes from reading them one by one.
 */
#define SHORTEST_TURN (MILLISECOND / 2)

/* An event of a thread on one CPU is enabled also while the thread is on another. This one gives
 * the time for which it could have run. */
static const struct plan_source time_on_cpu = {PERF_TYPE_SOFTWARE,
                                               .config = PERF_COUNT_SW_TASK_CLOCK};

/* An open event. Or, with a tid, a CPU that has none because that thread may not use it. */
struct tap {
    int column, descriptor;
    const struct plan_slot *slot; /* NULL for time_on_cpu */
    pid_t absent_tid;
    uint64_t id, seen[PERF_WORDS];
};

static struct tap *taps;
static size_t tap_count;
static bool is_for_whole_cpus;
static uint64_t clock_slots;

/* What is lacking from the start, in each column. */
static uint64_t lost_slots[MOST_CPUS];

static uint64_t slots_served_by(const struct metering *metering, const struct plan_slot *slot)
{
    return slot ? UINT64_C(1) << (slot - metering->plan->slots.items)
                : slots_of_kind(metering->plan, SLOT_THREAD) | clock_slots;
}

static bool add_tap(struct tap tap)
{
    struct tap *more = reallocarray(taps, tap_count + 1, sizeof *taps);
    if (more)
        (taps = more)[tap_count++] = tap;
    return more;
}

static void open_tap(const struct metering *metering, int column, const struct plan_slot *slot,
                     const struct plan_source *source, struct perf_target target)
{
    int descriptor =
        target.tid > 0 ? perf_open_with_children(source, target) : perf_open(source, target);
    if (descriptor < 0 && errno == ESRCH)
        return;
    if (descriptor >= 0)
        descriptor = perf_move_aside(descriptor);
    if (descriptor >= 0 &&
        add_tap((struct tap){column, descriptor, slot, .id = perf_id(descriptor)}))
        return;
    TELL_ONCE("a counter for CPU %d cannot be opened, and is NaN: %s%s", target.cpu,
              strerror(errno), errno == EMFILE ? "; pin the threads, or raise `ulimit -n`" : "");
    lost_slots[column] |= slots_served_by(metering, slot);
    if (descriptor >= 0)
        close(descriptor);
}

static void open_on_cpu(const struct metering *metering, int column, pid_t tid)
{
    const struct plan *plan = metering->plan;
    struct perf_target target = {tid, metering->columns[column].cpu, 0};
    PLAN_EACH (slot, plan->slots)
        if (slot->kind == SLOT_THREAD)
            open_tap(metering, column, slot, &plan->sources.items[slot->first_source], target);
    if (tid > 0)
        open_tap(metering, column, NULL, &time_on_cpu, target);
}

/* Every thread on every CPU would take too many descriptors. But the threads that start others, and
 * so pass their events on, are followed everywhere. */
static void open_for_threads(const struct metering *metering)
{
    size_t count;
    struct task *tasks = tasks_of(metering->pid, &count);
    if (!tasks) {
        TELL_ONCE("the threads of process %d cannot be listed, so its events are NaN",
                  metering->pid);
        for (int column = 0; column < metering->column_count; column++)
            lost_slots[column] |= slots_served_by(metering, NULL);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        pid_t tid = tasks[i].tid;
        struct mask allowed = task_allowed(tid);
        bool starts_others = tid == metering->pid || tid == syscall(SYS_gettid);
        for (int column = 0; column < metering->column_count; column++)
            if (starts_others || mask_has(&allowed, metering->columns[column].cpu))
                open_on_cpu(metering, column, tid);
            else if (!add_tap((struct tap){column, -1, .absent_tid = tid}))
                lost_slots[column] |= slots_served_by(metering, NULL);
    }
    free(tasks);
}

/* As in LIKWID, the first CPU of each socket in the list has the socket's events. */
static void open_for_sockets(const struct metering *metering, const struct plan_slot *slot)
{
    for (uint64_t i = 0; i < slot->source_count; i++) {
        const struct plan_source *source = &metering->plan->sources.items[slot->first_source + i];
        const HWThread *reader = topology_cpu((int)source->cpu);
        for (int column = 0; reader && column < metering->column_count; column++) {
            if (topology_cpu(metering->columns[column].cpu)->packageId == reader->packageId) {
                open_tap(metering, column, slot, source,
                         (struct perf_target){-1, (int)source->cpu, 0});
                break;
            }
        }
    }
}

static bool can_open(pid_t tid, int cpu)
{
    int descriptor = perf_open(&time_on_cpu, (struct perf_target){tid, cpu, 0});
    if (descriptor >= 0)
        close(descriptor);
    return descriptor >= 0;
}

/* The program may have closed it, and got its number for a file. */
static bool is_still_ours(const struct tap *tap)
{
    return !tap->absent_tid && perf_id(tap->descriptor) == tap->id;
}

/* All of a group's events are of the same things, so one that only threads have decides. */
static bool measures_whole_cpus(const struct metering *metering)
{
    if (getenv("LIKWID_PERF_PID") || slots_of_kind(metering->plan, SLOT_COUNTED) ||
        slots_of_kind(metering->plan, SLOT_CPU_CLOCK))
        return false;
    return can_open(-1, metering->columns[0].cpu);
}

bool perf_meter_start(const struct metering *metering)
{
    const struct plan *plan = metering->plan;
    memset(lost_slots, 0, sizeof lost_slots);
    is_for_whole_cpus = measures_whole_cpus(metering);
    clock_slots = slots_of_kind(plan, SLOT_CPU_CLOCK);
    clock_slots = clock_slots && can_open(metering->pid, -1) ? clock_slots : 0;
    if (!is_for_whole_cpus && !getenv("LIKWID_PERF_PID") &&
        __builtin_popcountll(slots_of_kind(plan, SLOT_SOCKET)) < (int)plan->slots.count)
        TELL_ONCE("each CPU's figures are of this process alone, without other programs' work");

    if (is_for_whole_cpus)
        for (int column = 0; column < metering->column_count; column++)
            open_on_cpu(metering, column, -1);
    else if (slots_served_by(metering, NULL))
        open_for_threads(metering);
    PLAN_EACH (slot, plan->slots)
        if (slot->kind == SLOT_SOCKET)
            open_for_sockets(metering, slot);
    for (struct tap *tap = taps; tap < taps + tap_count; tap++)
        if (!tap->absent_tid && !perf_read(tap->descriptor, tap->seen))
            lost_slots[tap->column] |= slots_served_by(metering, tap->slot);
    return clock_slots;
}

static bool read_tap(struct tap *tap, int cpu, uint64_t gain[PERF_WORDS])
{
    uint64_t now[PERF_WORDS];
    if (tap->absent_tid) {
        struct mask allowed = task_allowed(tap->absent_tid);
        if (mask_has(&allowed, cpu))
            TELL_ONCE("a thread was moved to CPU %d while the counters ran, so its figures are "
                      "NaN; pin the threads before perfmon_startCounters",
                      cpu);
        return !mask_has(&allowed, cpu);
    }
    if (!is_still_ours(tap) || !perf_read(tap->descriptor, now)) {
        TELL_ONCE("a counter for CPU %d was closed or taken away, and is NaN", cpu);
        return false;
    }
    for (int i = 0; i < PERF_WORDS; i++) {
        gain[i] = now[i] - tap->seen[i];
        tap->seen[i] = now[i];
    }
    return true;
}

/* Gives the events of threads the times that plan_value scales them by. On a CPU that the process
 * did not use, they are truly 0. */
static void settle_times(const struct plan *plan, struct column *column, uint64_t time)
{
    PLAN_EACH (slot, plan->slots) {
        uint64_t *words = column->words + slot->word;
        if (slot->kind == SLOT_CPU_CLOCK && clock_slots)
            words[WORD_COUNT] += time;
        if (slot->kind != SLOT_THREAD)
            continue;
        bool takes_turns = plan->sources.items[slot->first_source].type != PERF_TYPE_SOFTWARE;
        words[WORD_ENABLED] += time;
        if (!takes_turns || !words[WORD_ENABLED])
            words[WORD_ENABLED] = words[WORD_RUNNING] = MAX(words[WORD_RUNNING], 1);
        else if (words[WORD_RUNNING] && words[WORD_ENABLED] < words[WORD_RUNNING] + SHORTEST_TURN)
            words[WORD_ENABLED] = words[WORD_RUNNING];
    }
}

void perf_meter_read(const struct metering *metering)
{
    static uint64_t times[MOST_CPUS];
    memset(times, 0, (size_t)metering->column_count * sizeof *times);
    for (struct tap *tap = taps; tap < taps + tap_count; tap++) {
        struct column *column = &metering->columns[tap->column];
        uint64_t gain[PERF_WORDS] = {0};
        if (!read_tap(tap, column->cpu, gain))
            lost_slots[tap->column] |= slots_served_by(metering, tap->slot);
        if (!tap->slot) {
            times[tap->column] += gain[WORD_COUNT];
            continue;
        }
        if (!is_for_whole_cpus && tap->slot->kind == SLOT_THREAD)
            gain[WORD_ENABLED] = 0;
        for (int i = 0; i < PERF_WORDS; i++)
            column->words[tap->slot->word + i] += gain[i];
    }
    for (int i = 0; i < metering->column_count; i++) {
        metering->columns[i].lost_slots |= lost_slots[i];
        if (!is_for_whole_cpus)
            settle_times(metering->plan, &metering->columns[i], times[i]);
    }
}

void perf_meter_stop(void)
{
    for (struct tap *tap = taps; tap < taps + tap_count; tap++)
        if (is_still_ours(tap))
            close(tap->descriptor);
    free(taps);
    taps = NULL;
    tap_count = 0;
}
