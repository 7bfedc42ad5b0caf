/* Time that goes to fresh pages, to the allocator, and to other system calls. */
#include <fnmatch.h>

#include "analysis/gains.h"
#include "base/pages.h"
#include "base/text.h"
#include "sources/memory/memory.h"

#define NEARLY_FULL 0.8
#define REUSED 2 /* pages were given back if faults cover so many times the peak */

static const struct finding_kind page_faults_kind = {"page_faults", "page faults"};
static const struct finding_kind allocation_kind = {"allocation", "allocation"};
static const struct finding_kind system_calls_kind = {"system_calls", "system calls"};

double time_on_pages(const struct analysis *analysis, const struct result_sample *sample,
                     const void *unused)
{
    (void)unused;
    const struct memory_calls *calls = memory_calls_of(analysis);
    return sample->cause == CAUSE_KERNEL && (sample->faults || calls->allocates[sample->context] ||
                                             calls->maps[sample->context])
               ? own_time_of(sample)
               : 0;
}

static double time_in_calls(const struct analysis *analysis, const struct result_sample *sample,
                            const void *unused)
{
    return sample->cause == CAUSE_KERNEL
               ? own_time_of(sample) - time_on_pages(analysis, sample, unused)
               : 0;
}

static double time_allocating(const struct analysis *analysis, const struct result_sample *sample,
                              const void *unused)
{
    (void)unused;
    return sample->cause == CAUSE_COMPUTING && memory_calls_of(analysis)->allocates[sample->context]
               ? own_time_of(sample)
               : 0;
}

static bool has_cost_of_growth(const struct conclusions *conclusions)
{
    LIST_EACH (finding, conclusions->findings)
        if (finding->kind == &memory_growth_kind && finding->gain_s > 0)
            return true;
    return false;
}

/* Huge pages make the number of faults say little, but they too stop once the memory is there. */
static bool goes_on_at_full_size(const struct analysis *analysis)
{
    double resident[TIMELINE_BUCKETS] = {0}, kernel[TIMELINE_BUCKETS] = {0}, peak = 0, margin = 0;
    LIST_EACH (bucket, analysis->result->timeline) {
        if (selects_thread(analysis, bucket->thread)) {
            peak = fmax(peak, resident[bucket->bucket] += (double)bucket->resident);
            kernel[bucket->bucket] += (double)bucket->cause[CAUSE_KERNEL];
        }
    }
    bool is_full = false;
    for (int step = 0; step < TIMELINE_BUCKETS; step++) {
        margin += is_full ? kernel[step] : -kernel[step];
        is_full |= resident[step] > NEARLY_FULL * peak;
    }
    return margin > 0;
}

static void check_pages(const struct analysis *analysis, struct conclusions *conclusions)
{
    struct cost cost = cost_of(analysis, time_on_pages, NULL);
    if (!cost.gain || has_cost_of_growth(conclusions))
        return;
    double faults = 0, grown = 0;
    LIST_EACH (sample, analysis->result->samples) {
        if (selects_thread(analysis, sample->thread) && is_in_focus(analysis, sample->region_set)) {
            faults += (double)sample->faults;
            grown += (double)sample->grown;
        }
    }
    bool is_reused = faults * SMALL_PAGE > REUSED * grown || goes_on_at_full_size(analysis);
    add_cost(
        conclusions, &cost,
        (struct finding){
            .kind = &page_faults_kind,
            .detail =
                analysis_text(analysis, ": the kernel spends %.0f%% of the time on fresh pages",
                              percent_of_workers(analysis, cost.time)),
            .evidence = analysis_text(
                analysis, "%s faults take %s, %s of it here. %s", number_text(analysis, faults),
                duration_text(analysis, cost.time), duration_text(analysis, cost.culprit.score),
                is_reused ? "Memory is given back and fetched again and again."
                          : "Most touch new memory for the first time."),
            .action = is_reused
                          ? "Allocate once and reuse, or keep freed memory: MALLOC_MMAP_MAX_=0 "
                            "MALLOC_TRIM_THRESHOLD_=4000000000."
                          : "Touch less memory, or use huge pages: "
                            "GLIBC_TUNABLES=glibc.malloc.hugetlb=1.",
        });
}

static void check_allocator(const struct analysis *analysis, struct conclusions *conclusions)
{
    struct cost cost = cost_of(analysis, time_allocating, NULL);
    if (!cost.gain)
        return;
    const char *file = cost.culprit.place.file;
    bool is_fortran = file && text_matches(file, "*.f?(or|90|95|03|08)", FNM_CASEFOLD);
    add_cost(
        conclusions, &cost,
        (struct finding){
            .kind = &allocation_kind,
            .detail = analysis_text(analysis, ": malloc and free take %.0f%% of the time",
                                    percent_of_workers(analysis, cost.time)),
            .evidence = analysis_text(
                analysis, "Of %s in the allocator, %s are for this function%s.",
                duration_text(analysis, cost.time), duration_text(analysis, cost.culprit.score),
                is_fortran ? ", perhaps for array temporaries" : ""),
            .action = is_fortran
                          ? "Allocate outside the loop. -Warray-temporaries shows hidden arrays, "
                            "and -fstack-arrays puts them on the stack."
                          : "Allocate outside the loop and reuse the memory; avoid temporary "
                            "containers and copies.",
        });
}

static void check_system_calls(const struct analysis *analysis, struct conclusions *conclusions)
{
    struct cost cost = cost_of(analysis, time_in_calls, NULL);
    const struct result_sample *most = NULL;
    LIST_EACH (sample, analysis->result->samples)
        if (cost.gain && selects(analysis, sample->thread, sample->region_set) &&
            time_in_calls(analysis, sample, NULL) > (most ? own_time_of(most) : 0))
            most = sample;
    if (!most)
        return;
    add_cost(
        conclusions, &cost,
        (struct finding){
            .kind = &system_calls_kind,
            .detail = analysis_text(analysis, ": the kernel takes %.0f%% of the time",
                                    percent_of_workers(analysis, cost.time)),
            .evidence = analysis_text(
                analysis, "Of %s in the kernel, %s are for this function. The most is in %s.",
                duration_text(analysis, cost.time), duration_text(analysis, cost.culprit.score),
                context_name(analysis->result, most->context)),
            .action = "Make the call less often: do more with each, or remember its answer.",
        });
}

void rule_kernel(const struct analysis *analysis, struct conclusions *conclusions)
{
    check_pages(analysis, conclusions);
    check_allocator(analysis, conclusions);
    check_system_calls(analysis, conclusions);
}
