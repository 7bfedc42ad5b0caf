#include "runtime/sampler.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/call_path.h"
#include "segment/totals.h"

#define SAMPLES_BETWEEN_AFFINITY_CHECKS 64
#define TYPICAL_TIME_SLICE (4 * MILLISECOND)
#define LEAST_PENDING_SIGNALS 256

static const char our_timer;

static const struct probe *sender_of(const siginfo_t *info)
{
    for (int id = 0; id < PROBE_COUNT; id++)
        if (probe_at(id)->sent_signal && probe_at(id)->sent_signal(info))
            return probe_at(id);
    return NULL;
}

bool sampler_sent(const siginfo_t *info)
{
    return (info->si_code == SI_TIMER && info->si_value.sival_ptr == &our_timer) || sender_of(info);
}

/* The first sample comes at the first tick, so that threads too short for a whole period are still
 * seen. */
void sampler_pause(struct thread *thread, bool pauses)
{
    int64_t period = process.run.sample_period;
    struct itimerspec times = {.it_interval = {period / SECOND, period % SECOND},
                               .it_value = {0, pauses ? 0 : 20 * MICROSECOND}};
    if (thread->sampler.has_timer)
        syscall(SYS_timer_settime, thread->sampler.timer, 0, &times, NULL);
}

/* Each timer holds one of the user's pending signals. Without any, pthread_cancel and sigqueue
 * fail. Sandboxes that have no such limit give 0. */
static bool can_spare_a_signal(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_SIGPENDING, &limit);
    return !limit.rlim_cur || limit.rlim_cur >= LEAST_PENDING_SIGNALS;
}

/* Raw system calls, because older glibc has these in librt. */
static bool create_timer(struct sampler *sampler, int32_t tid)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = sampler->signal,
                             .sigev_value.sival_ptr = (void *)&our_timer,
                             ._sigev_un._tid = tid};
    return can_spare_a_signal() &&
           !syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampler->timer);
}

void sampler_start(struct thread *thread, bool count_earlier_cpu)
{
    struct sampler *sampler = &thread->sampler;
    struct segment_thread *record = thread->record;
    sampler->cpu_offset =
        record->cpu - (count_earlier_cpu ? 0 : process.segment.header->loading_cpu);
    sampler->sampled_cpu = record->cpu;
    sampler->sampled_at = clock_now();
    sampler->samples = 0;
    sampler->tree.share = SHARE_cpu;
    sampler->voluntary_switches = sampler->forced_switches = 0;
    STORE(record->last_tally, 0);
    utilisation_read_affinity(record);
    sampler->signal = signal_for_samples();
    sampler->has_timer = process.run.sample_period && create_timer(sampler, record->tid);
    sampler_pause(thread, false);
    if (!sampler->has_timer && process.run.sample_period)
        process_count_loss(LOSS_TIMER);
}

void sampler_use_signal(struct thread *thread, int signal)
{
    struct sampler *sampler = &thread->sampler;
    if (sampler->signal == signal || !sampler->has_timer)
        return;
    syscall(SYS_timer_delete, sampler->timer);
    sampler->signal = signal;
    sampler->has_timer = create_timer(sampler, thread->record->tid);
    sampler_pause(thread, false);
    PROBES_RUN(use_signal, thread, signal);
}

void sampler_record_cpu(struct thread *thread, int64_t clock)
{
    int64_t cpu = clock + thread->sampler.cpu_offset;
    if (cpu > LOAD(thread->record->cpu))
        STORE(thread->record->cpu, cpu);
}

/* Time off the CPU between two samples was spent asleep, or waiting for a core. The kinds of
 * context switch tell which; with neither, a hypervisor took it. */
struct absence {
    int64_t blocked, preempted;
};

static struct absence explain_absence(struct sampler *sampler, int64_t length)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    bool slept = usage.ru_nvcsw != sampler->voluntary_switches;
    long forced = usage.ru_nivcsw - sampler->forced_switches;
    sampler->voluntary_switches = usage.ru_nvcsw;
    sampler->forced_switches = usage.ru_nivcsw;
    int64_t preempted = slept ? MIN(length, forced * TYPICAL_TIME_SLICE) : length;
    return (struct absence){length - preempted, preempted};
}

/* The CPU time since the last sample is placed just before `now`, stretched over `span`. */
static void extend_cpu_timeline(struct segment_thread *record, int64_t total, int64_t cpu,
                                int64_t span, int64_t now)
{
    int64_t age = now - process.segment.header->start.monotonic, boundary;
    while ((boundary = (int64_t)time_axis_next_boundary(&record->cpu_axis)) <= age) {
        uint64_t *row = time_axis_add_row(&record->cpu_axis, record->cpu_rows, 1);
        double after = age - boundary < span ? (double)(age - boundary) / (double)span : 1;
        if (row)
            *row = (uint64_t)(total - (int64_t)(after * (double)cpu));
    }
}

static void add_to_tally(struct segment_tally *tally, int64_t cpu, struct absence absence,
                         struct counted_sample counted)
{
    tally->samples++;
    tally->cpu += cpu;
    if (process.code_cache && !counted.is_counted)
        tally->uncounted += cpu;
    tally->added += MIN(counted.added, cpu);
    tally->added_samples += counted.added > cpu - cpu / 8;
    tally->blocked += absence.blocked;
}

static void take_timed_sample(struct thread *thread, const ucontext_t *context,
                              struct counted_sample counted)
{
    struct sampler *sampler = &thread->sampler;
    struct segment_thread *record = thread->record;
    int64_t now = clock_now(), clock = clock_read(CLOCK_THREAD_CPUTIME_ID);
    int64_t total = clock + sampler->cpu_offset, cpu = MAX(total - sampler->sampled_cpu, 0);
    struct absence absence = explain_absence(sampler, MAX(now - sampler->sampled_at - cpu, 0));
    int64_t runnable = cpu + absence.preempted;
    sampler->sampled_cpu = total;
    sampler->sampled_at = now;
    sampler_record_cpu(thread, clock);
    record->preempted += absence.preempted;
    extend_cpu_timeline(record, total, cpu, runnable, now);
    /* Programs often pin their threads soon after they start. */
    if (sampler->samples % SAMPLES_BETWEEN_AFFINITY_CHECKS == 0 || sampler->samples == 8)
        utilisation_note_affinity(&sampler->utilisation, record);
    sampler->samples++;

    call_path_capture(&sampler->path, thread, context);
    if (state_is_useful(sampler->path.state))
        utilisation_mark_busy(record->tid, now - runnable, now);
    struct segment_tally *tally = call_tree_tally(&sampler->tree, record, &sampler->path);
    STORE(record->last_tally, tally ? segment_offset(&process.segment, tally) : 0);
    if (tally) {
        add_to_tally(tally, cpu, absence, counted);
        record->sampled_up_to = total;
        utilisation_add(&sampler->utilisation, tally, cpu, now);
    }
    PROBES_RUN(sample, thread, context, tally, cpu);
}

void sampler_take_sample(struct thread *thread, const siginfo_t *info, const ucontext_t *context,
                         struct counted_sample counted)
{
    const struct probe *sender = sender_of(info);
    if (sender) {
        sender->take_signal(thread, info, context);
    } else {
        take_timed_sample(thread, context, counted);
        sampler_use_signal(thread, signal_for_samples());
    }
}

void sampler_stop(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    struct segment_thread *record = thread->record;
    if (sampler->has_timer)
        syscall(SYS_timer_delete, sampler->timer);
    sampler->has_timer = false;
    sampler_record_cpu(thread, clock_read(CLOCK_THREAD_CPUTIME_ID));
    int64_t tail = record->cpu - sampler->sampled_cpu;
    extend_cpu_timeline(record, record->cpu, tail, tail, clock_now());
    /* The reader does this for a thread that is still alive. */
    if (record->last_tally)
        ((struct segment_tally *)segment_at(&process.segment, record->last_tally))->cpu += tail;
    STORE(record->last_tally, 0);
    utilisation_flush(&sampler->utilisation);
}
