#include "runtime/sampler.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/blocking.h"
#include "runtime/call_path.h"
#include "runtime/moments.h"
#include "segment/totals.h"

#define SAMPLES_BETWEEN_AFFINITY_CHECKS 64
#define SAMPLES_BEFORE_SLOWING 1000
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

static void set_timer(const struct thread *thread, int64_t first)
{
    int64_t period = process.run.sample_period << thread->record->slowings;
    struct itimerspec times = {.it_interval = {period / SECOND, period % SECOND},
                               .it_value = {first / SECOND, first % SECOND}};
    if (thread->sampler.has_timer)
        syscall(SYS_timer_settime, thread->sampler.timer, 0, &times, NULL);
}

/* The first sample comes at the first tick, so that threads too short for a whole period are still
 * seen. */
void sampler_pause(struct thread *thread, bool pauses)
{
    set_timer(thread, pauses ? 0 : 20 * MICROSECOND);
}

static void slow_if_due(struct thread *thread)
{
    struct segment_thread *record = thread->record;
    if (!process.run.may_slow || process.code_cache || record->slowings == MOST_SLOWINGS ||
        thread->sampler.samples < SAMPLES_BEFORE_SLOWING * (record->slowings + 1))
        return;
    set_timer(thread, process.run.sample_period << ++record->slowings);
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
    usage_start(&sampler->usage, record, thread->blocking.begun, count_earlier_cpu);
    sampler->samples = 0;
    sampler->tree.share = SHARE_cpu;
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

/* The CPU time since the last sample is placed just before `now`, stretched over the time in which
 * the thread could run. */
static void add_to_thread(struct segment_thread *record, const struct usage *usage,
                          const struct sample_account *account)
{
    int64_t age = usage->at - process.segment.header->start.monotonic, boundary;
    int64_t span = account->cpu + account->preempted;
    record->preempted += account->preempted;
    record->kernel += account->kernel;
    while ((boundary = (int64_t)time_axis_next_boundary(&record->cpu_axis)) <= age) {
        uint64_t *row = time_axis_add_row(&record->cpu_axis, record->cpu_rows[0], CPU_COLUMNS);
        double after = age - boundary < span ? (double)(age - boundary) / (double)span : 1;
        if (!row)
            continue;
        row[CPU_ALL] = (uint64_t)(usage->cpu - (int64_t)(after * (double)account->cpu));
        row[CPU_KERNEL] = (uint64_t)(record->kernel - (int64_t)(after * (double)account->kernel));
    }
}

static void add_to_tally(struct segment_tally *tally, const struct sample_account *account,
                         struct counted_sample counted)
{
    int64_t cpu = account->cpu;
    tally->samples++;
    tally->cpu += cpu;
    if (process.code_cache && !counted.is_counted)
        tally->uncounted += cpu;
    tally->added += MIN(counted.added, cpu);
    tally->added_samples += counted.added > cpu - cpu / 8;
    tally->blocked += account->blocked;
    tally->preempted += account->preempted;
    tally->kernel += account->kernel;
    tally->faults += account->faults;
    tally->grown += account->grown;
}

/* What the code cache asks of the kernel is not the program's. */
static enum cause cause_of(const struct thread *thread, const ucontext_t *context,
                           const struct sample_account *account, struct counted_sample counted)
{
    const struct call_path *path = &thread->sampler.path;
    const struct segment_blocking *call = segment_at(&process.segment, thread->record->blocking);
    if (path->is_timed)
        return operation_cause(call->operation);
    if (!state_is_useful(path->state) || counted.added >= account->cpu)
        return CAUSE_COMPUTING;
    return account->was_paging            ? CAUSE_IO
           : account->kernel              ? CAUSE_KERNEL
           : context_is_spinning(context) ? CAUSE_IDLE
                                          : CAUSE_COMPUTING;
}

static void take_timed_sample(struct thread *thread, const ucontext_t *context,
                              struct counted_sample counted)
{
    struct sampler *sampler = &thread->sampler;
    struct segment_thread *record = thread->record;
    struct usage *usage = &sampler->usage;
    int64_t clock = clock_read(CLOCK_THREAD_CPUTIME_ID);
    struct sample_account account =
        usage_settle(usage, record, clock + sampler->cpu_offset, thread->blocking.begun, context);
    sampler_record_cpu(thread, clock);
    add_to_thread(record, usage, &account);
    /* Programs often pin their threads soon after they start. */
    if (sampler->samples % SAMPLES_BETWEEN_AFFINITY_CHECKS == 0 || sampler->samples == 8)
        utilisation_note_affinity(&sampler->utilisation, record);
    sampler->samples++;

    call_path_capture(&sampler->path, thread, context);
    sampler->path.cause = cause_of(thread, context, &account, counted);
    if (!sampler->path.is_timed)
        blocking_abandon(thread, context_register(context, DWARF_SP));
    if (state_is_useful(sampler->path.state) && cause_is_useful(sampler->path.cause))
        utilisation_mark_busy(record->tid, usage->at - account.cpu - account.preempted, usage->at);
    struct segment_tally *tally = call_tree_tally(&sampler->tree, record, &sampler->path);
    STORE(record->last_tally, tally ? segment_offset(&process.segment, tally) : 0);
    if (tally) {
        add_to_tally(tally, &account, counted);
        record->sampled_up_to = usage->cpu;
        moments_add(&sampler->moments, thread->storage.owner, record->last_tally, usage->at,
                    account.cpu);
        utilisation_add(&sampler->utilisation, tally, account.cpu, usage->at);
    }
    PROBES_RUN(sample, thread, context, tally, &account);
}

void sampler_take_sample(struct thread *thread, const siginfo_t *info, const ucontext_t *context,
                         struct counted_sample counted)
{
    const struct probe *sender = sender_of(info);
    if (sender) {
        sender->take_signal(thread, info, context);
    } else {
        take_timed_sample(thread, context, counted);
        slow_if_due(thread);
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
    struct sample_account tail =
        usage_settle(&sampler->usage, record, record->cpu, thread->blocking.begun, NULL);
    add_to_thread(record, &sampler->usage, &tail);
    /* The reader does this for a thread that is still alive. */
    if (record->last_tally)
        ((struct segment_tally *)segment_at(&process.segment, record->last_tally))->cpu += tail.cpu;
    STORE(record->last_tally, 0);
    utilisation_flush(&sampler->utilisation);
}
