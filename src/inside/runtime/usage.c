#include "runtime/usage.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/pages.h"
#include "runtime/arch/arch.h"
#include "runtime/process.h"
#include "segment/totals.h"

#define TYPICAL_TIME_SLICE (4 * MILLISECOND)
#define KIBIBYTE 1024

/* Kernel time that no sample has shown for so long goes to any, so that the sum stays right. */
#define OVERDUE_SAMPLES 3
#define OVERDUE_PART 32

/* The thread's time outside runtimes and blocking calls, and its time in runtimes. */
static void read_ticks(struct usage *usage, const struct segment_thread *record)
{
    usage->tick = process_ticks();
    struct thread_totals totals = thread_totals_at(record, process.start_tick, usage->tick);
    uint64_t own = ticks_with_share(totals.ticks, POP_USEFUL) +
                   team_ticks_with_share(totals.ticks, POP_USEFUL);
    usage->runtime_ticks = ticks_accounted(&totals) - own - totals.ticks[STATE_ABSENT];
    for (unsigned column = 0; column < BLOCKED_IN_MPI; column++)
        own = ticks_between(blocked_ticks_at(record, column, usage->tick), own);
    usage->own_ticks = MAX(usage->own_ticks, own);
}

/* Returns the process's peak memory. */
static int64_t read_accounts(struct usage *usage)
{
    struct rusage now = {0};
    getrusage(RUSAGE_THREAD, &now);
    usage->system = clock_usage_nanoseconds(now.ru_stime);
    usage->voluntary_switches = now.ru_nvcsw;
    usage->forced_switches = now.ru_nivcsw;
    usage->faults = now.ru_minflt + now.ru_majflt;
    usage->major_faults = now.ru_majflt;
    return now.ru_maxrss * KIBIBYTE;
}

void usage_start(struct usage *usage, const struct segment_thread *record, uint64_t blockings,
                 bool is_new)
{
    *usage = (struct usage){.cpu = record->cpu, .at = clock_now(), .blockings = blockings};
    read_ticks(usage, record);
    if (!is_new)
        read_accounts(usage);
}

/* Time off the CPU was spent asleep, or waiting for a core. With no voluntary switch it was the
 * latter, or a hypervisor took it. Else only the part outside calls and runtimes is in question. */
static void explain_absence(struct sample_account *account, const struct usage *before,
                            const struct usage *after, bool is_in_runtime)
{
    int64_t span = after->at - before->at, absence = MAX(span - account->cpu, 0);
    long slept = after->voluntary_switches - before->voluntary_switches;
    long forced = after->forced_switches - before->forced_switches;
    double own_share = (double)(after->own_ticks - before->own_ticks) /
                       (double)MAX(ticks_between(before->tick, after->tick), 1);
    int64_t open = CLAMP((int64_t)(own_share * (double)span) - account->cpu, 0, absence);
    bool is_explained = (uint64_t)slept <= after->blockings - before->blockings ||
                        (forced && after->runtime_ticks != before->runtime_ticks);
    int64_t guess = forced * TYPICAL_TIME_SLICE;
    account->preempted = !slept ? absence : is_explained ? open : MIN(open, guess);
    account->blocked = MAX(open - account->preempted, 0);
    if (is_in_runtime)
        account->preempted = MAX(account->preempted, MIN(absence - account->blocked, guess));
    account->was_paging =
        after->major_faults > before->major_faults && account->blocked > account->cpu / 2;
}

/* The growth of the peak goes to the first thread that has had faults and sees it. */
static int64_t claim_growth(int64_t peak)
{
    int64_t *known = &process.segment.header->peak_memory, before;
    while ((before = LOAD(*known)) < peak)
        if (COMPARE_EXCHANGE(*known, before, peak))
            return peak - before;
    return 0;
}

/* The kernel books each of its ticks as system or user time, and a sample rides on the last one. */
static void place_kernel_time(struct sample_account *account, struct usage *usage, int64_t system,
                              const ucontext_t *context, bool is_reading)
{
    bool left_call = context_left_system_call(context);
    bool is_seen = left_call || context_may_have_faulted(context) || 10 * system > 9 * account->cpu;
    usage->kernel_due += system;
    if (usage->kernel_due <= (is_seen
                                  ? account->cpu / 4
                                  : OVERDUE_SAMPLES * account->cpu + usage->system / OVERDUE_PART))
        return;
    usage->kernel_due -= account->kernel = account->cpu;
    if (is_seen && (!left_call || is_reading)) {
        account->faults = usage->faults_due;
        account->grown = usage->growth_due;
        usage->faults_due = usage->growth_due = 0;
    }
}

struct sample_account usage_settle(struct usage *usage, const struct segment_thread *record,
                                   int64_t cpu, uint64_t blockings, const ucontext_t *context)
{
    struct usage before = *usage;
    struct sample_account account = {.cpu = MAX(cpu - before.cpu, 0)};
    usage->cpu = cpu;
    usage->at = clock_now();
    usage->blockings = blockings;
    read_ticks(usage, record);
    int64_t peak = read_accounts(usage);
    explain_absence(&account, &before, usage, context && !state_is_useful(record->state));
    usage->faults_due += MAX(usage->faults - before.faults, 0);
    usage->growth_due += usage->faults > before.faults ? claim_growth(peak) : 0;
    if (context)
        place_kernel_time(&account, usage, usage->system - before.system, context,
                          record->blocking && record->blocking_column == 0);
    return account;
}

void usage_start_process(struct segment_header *header)
{
    struct stat space = {0};
    raw_stat(AT_FDCWD, "/proc/self/ns/pid", &space);
    header->pid_namespace = space.st_ino;
    header->peak_memory = read_accounts(&(struct usage){0});
    header->inherited_peak = header->forked ? 0 : header->peak_memory;
}

static int64_t user_time_with_children(void)
{
    struct rusage own = {0}, children = {0};
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    return clock_usage_nanoseconds(own.ru_utime) + clock_usage_nanoseconds(children.ru_utime);
}

/* A program that stays smaller than the one before its exec has its own peak only in /proc. */
void usage_end_process(struct segment_header *header)
{
    char status[2048];
    if (process.run.is_step)
        header->family_cpu = user_time_with_children();
    claim_growth(read_accounts(&(struct usage){0}));
    if (LOAD(header->peak_memory) > header->inherited_peak)
        return;
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    status[MAX(syscall(SYS_read, file, status, sizeof status - 1), 0)] = '\0';
    syscall(SYS_close, file);
    const char *line = strstr(status, "VmHWM:");
    if (line) {
        STORE(header->peak_memory, strtol(line + strlen("VmHWM:"), NULL, 10) * KIBIBYTE);
        header->inherited_peak = 0;
    }
}
