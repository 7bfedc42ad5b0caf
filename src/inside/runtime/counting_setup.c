#include "runtime/counting_setup.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "runtime/counting.h"
#include "runtime/limits.h"
#include "runtime/modules.h"
#include "runtime/sampler.h"
#include "runtime/traced_rank.h"
#include "segment/launchers.h"
#include "segment/totals.h"

/* The code cache maps 2 or 3 GB, which must be a small part of a limit that cannot be raised. */
#define LEAST_LIMIT (32UL << 30)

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

static bool shares_tracing;
static void sample(const siginfo_t *info, const ucontext_t *context, struct counted_sample counted);
static struct code_cache_host host = {
    .segment = &process.segment,
    .region_set = &process.region_set,
    .life = &process.life,
    .is_paused = &is_paused,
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

static void start_code_cache(void)
{
    host.measures = plan_measures(&event_plan);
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
            start_code_cache();
    }
    process.segment.header->count_plan = plan;
}

/* Code that has been translated cannot learn of more measures. */
void counting_keep_totals(void)
{
    uint32_t measures = plan_measures(&event_plan);
    simulate_for(measures);
    if (measures && !process.code_cache && !plan.is_asked)
        start_code_cache();
    else if (measures & ~host.measures)
        process_count_loss(LOSS_EVENT_NOT_COUNTED);
    STORE(is_paused, is_paused && !measures);
    if (plan.tracing == TRACING_ALL)
        counting_request(COUNTING_ALERT);
    process.segment.header->count_plan = plan;
}

struct counted_totals *const *counting_totals(void)
{
    return plan.keeps_totals ? process.code_cache->totals() : NULL;
}

void counting_pause(void)
{
    STORE(is_paused, !plan.is_asked);
    counting_request(COUNTING_ALERT);
}
