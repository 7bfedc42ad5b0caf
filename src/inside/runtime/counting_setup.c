#include "runtime/counting_setup.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "runtime/counting.h"
#include "runtime/limits.h"
#include "runtime/modules.h"
#include "runtime/sampler.h"
#include "runtime/signals.h"
#include "runtime/traced_rank.h"
#include "segment/launchers.h"
#include "segment/totals.h"

/* The code cache maps 2 or 3 GB, which must be a small part of a limit that cannot be raised. */
#define LEAST_LIMIT (32UL << 30)

#define LONGEST_ARRIVAL SECOND

static bool is_maths_library(const char *path)
{
    const char *name = basename(path);
    return !strncmp(name, "libm.", strlen("libm.")) || !strncmp(name, "libm-", strlen("libm-")) ||
           !strncmp(name, "libmvec", strlen("libmvec"));
}

static bool find_code(uintptr_t address, struct loaded_code *code)
{
    struct object object;
    const ElfW(Phdr) *header = object_find(address, &object) ? object_part(&object, address) : NULL;
    if (!header || !(header->p_flags & PF_X) || !(header->p_flags & PF_R))
        return false;
    const struct segment_module *module = process.active ? module_of(&object) : NULL;
    uintptr_t bias = object.map->l_addr, start = bias + header->p_vaddr;
    *code = (struct loaded_code){{start, start + header->p_memsz},
                                 bias,
                                 object_segment(&object, PT_GNU_EH_FRAME),
                                 module ? segment_offset(&process.segment, module) : 0,
                                 module_role_of(&object),
                                 header->p_flags & PF_W,
                                 is_maths_library(object.map->l_name)};
    return true;
}

static struct count_plan plan;
static bool is_paused;
static int32_t invited;
static uint32_t measures_of_plan, measures_of_library; /* that are wanted now */

static bool shares_tracing;
static void sample(const siginfo_t *info, const ucontext_t *context, struct counted_sample counted);
static struct code_cache_host host = {
    .segment = &process.segment,
    .region_set = &process.region_set,
    .life = &process.life,
    .is_paused = &is_paused,
    .invited = &invited,
    .is_measured = process_is_measured,
    .find_code = find_code,
    .find_function = cfi_find_range,
    .allocate = segment_allocate,
    .new_pages = pages_at,
    .free_pages = pages_free,
    .count_loss = process_count_loss,
    .is_sample = sampler_sent,
    .sample = sample,
};

static void sample(const siginfo_t *info, const ucontext_t *context, struct counted_sample counted)
{
    struct thread *thread = this_thread;
    if (!thread)
        return;
    counted.is_counted |= thread->is_mpi_setup;
    sampler_take_sample(thread, info, context, counted);
    if (!shares_tracing || thread->is_mpi_setup || !state_is_useful(thread->record->state))
        return;
    STORE(host.tracing, traced_rank_after_sample() ? TRACING_WINDOWS : TRACING_NONE);
    process.segment.header->count_plan.tracing = plan.tracing |= host.tracing;
}

/* A multiplication takes three cycles on every CPU that can be counted. */
static uint16_t measure_cycle(void)
{
    enum { STEPS = 4000 };
    int64_t best = INT64_MAX;
    for (int trial = 0; trial < 5; trial++) {
        int64_t began = clock_now();
        for (uint64_t step = 0, value = 3; step < STEPS; step++, value *= value)
            __asm__ volatile("" : "+r"(value));
        int64_t time = clock_now() - began;
        best = MIN(best, time);
    }
    return (uint16_t)MIN(best * 1000 / (3 * (int64_t)STEPS), UINT16_MAX);
}

/* These sanitizers watch the code cache's own calls of libc, and find races and unset bytes there.
 */
static bool has_watchful_sanitizer(void)
{
    return symbol_in(RTLD_DEFAULT, "__tsan_init") || symbol_in(RTLD_DEFAULT, "__msan_init");
}

static code_cache_entry *load_code_cache(void)
{
    static char path[PATH_MAX];
    if (has_watchful_sanitizer() || !limits_allow(LEAST_LIMIT))
        return NULL;
    const char *runtime = process.library_path;
    snprintf(path, sizeof path, "%.*s" CODE_CACHE_LIBRARY, (int)(basename(runtime) - runtime),
             runtime);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        dlerror();
        return NULL;
    }
    void *entry = symbol_in(library, CODE_CACHE_ENTRY);
    objects_note_ours((uintptr_t)entry);
    objects_note_ours((uintptr_t)symbol_in(library, "ZydisGetVersion"));
    return (code_cache_entry *)entry;
}

static void pin_for_fork(void)
{
    counting_request(COUNTING_PIN);
}

static void unpin_after_fork(void)
{
    counting_request(COUNTING_UNPIN);
}

static void simulate_for(uint32_t measures)
{
    if (host.tracing == TRACING_WINDOWS)
        return;
    host.measures |= measures & ~EXACT_MEASURES;
    STORE(host.tracing, measures & ~EXACT_MEASURES ? TRACING_ALL : TRACING_NONE);
    plan.tracing |= host.tracing;
    process.simulates_caches = host.tracing == TRACING_ALL;
}

static void start_code_cache(uint32_t measures)
{
    host.measures = measures;
    simulate_for(host.measures);
    host.cpu_count = (uint32_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
    host.counts_blocks = plan.is_asked;
    plan.cycle = plan.is_asked ? measure_cycle() : 0;
    code_cache_entry *entry = load_code_cache();
    process.code_cache = entry ? entry(&host) : NULL;
    plan.is_counted = process.code_cache && plan.is_asked;
    plan.keeps_totals = process.code_cache && host.measures;
    if (process.code_cache)
        pthread_atfork(pin_for_fork, unpin_after_fork, unpin_after_fork);
    else if (host.measures)
        process_count_loss(LOSS_EVENT_NOT_COUNTED);
}

void counting_start(void)
{
    const char *mode = getenv(COUNT_VARIABLE), *ranks = getenv(COUNT_RANKS_VARIABLE);
    if (process.life == 1 && mode && process.run.sample_period) {
        const char *region = getenv(COUNT_REGION_VARIABLE);
        bool is_chosen = !ranks || rank_is_listed(ranks, launched_task().rank);
        plan.is_asked = strcmp(mode, COUNT_TOTALS) != 0;
        plan.is_chosen = plan.is_asked && is_chosen;
        plan.samples_masks = host.samples_masks = !strcmp(mode, COUNT_FOR_RATES);
        plan.corrects_times = plan.samples_masks || !strcmp(mode, COUNT_EXACTLY_FOR_RATES);
        strncpy(plan.region, region ? region : "", sizeof plan.region - 1);
        host.only_region = plan.region[0] ? plan.region : NULL;
        enum candidacy candidacy = plan.is_chosen ? traced_rank_start(ranks) : NEVER_TRACED;
        shares_tracing = candidacy == MAY_BE_TRACED;
        if (candidacy == ALWAYS_TRACED)
            plan.tracing = host.tracing = TRACING_WINDOWS;
        if (is_chosen)
            start_code_cache(measures_of_plan = plan_measures(&event_plan));
    }
    process.segment.header->count_plan = plan;
}

/* Code that has been translated cannot learn of more measures. */
static void keep_totals(void)
{
    uint32_t measures = measures_of_plan | measures_of_library;
    simulate_for(measures);
    if (measures && !process.code_cache && !plan.is_asked)
        start_code_cache(measures);
    else if (measures & ~host.measures)
        process_count_loss(LOSS_EVENT_NOT_COUNTED);
    STORE(is_paused, is_paused && !measures);
    if (plan.tracing == TRACING_ALL)
        counting_request(COUNTING_ALERT);
    process.segment.header->count_plan = plan;
}

void counting_keep_totals(void)
{
    measures_of_plan = plan_measures(&event_plan);
    keep_totals();
}

struct counted_totals *const *counting_totals(void)
{
    return plan.keeps_totals ? process.code_cache->totals() : NULL;
}

void counting_pause(void)
{
    measures_of_plan = 0;
    STORE(is_paused, !plan.is_asked && !measures_of_library);
    counting_request(COUNTING_ALERT);
}

/* A run's own hardware events would see the code cache's instructions, so it is not started then.
 */
uint32_t counting_keep_measures(uint32_t measures)
{
    bool is_fixed = process.events_epoch && !(event_plan.header.flags & PLAN_MAY_CHANGE);
    if (!process.active || host.only_region)
        return 0;
    if (!is_fixed && !plan.is_asked) {
        measures_of_library = measures ? measures | EXACT_MEASURES : 0;
        if (measures_of_library || measures_of_plan)
            keep_totals();
        else
            counting_pause();
    }
    counting_request(COUNTING_UPDATE);
    return plan.keeps_totals ? host.measures : 0;
}

static void send_invitation(void)
{
    pid_t tid = invited;
    siginfo_t info = {.si_signo = SAMPLING_SIGNAL, .si_code = SI_QUEUE};
    info.si_value.sival_ptr = &invited;
    if (syscall(SYS_rt_tgsigqueueinfo, process.pid, tid, SAMPLING_SIGNAL, &info))
        return;
    int64_t deadline = clock_now() + LONGEST_ARRIVAL;
    while (LOAD(invited) && clock_now() < deadline && !syscall(SYS_tgkill, process.pid, tid, 0))
        syscall(SYS_nanosleep, &(struct timespec){0, 20 * MICROSECOND}, NULL);
}

void counting_invite(pid_t tid)
{
    KEEP_ERRNO;
    counting_request(COUNTING_UPDATE);
    STORE(invited, tid);
    if (process.code_cache && tid != syscall(SYS_gettid))
        signals_borrow(send_invitation);
}
