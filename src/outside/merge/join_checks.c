/* A rate is one run's work over another's time, and is wrong if the two did different work. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "merge/join.h"

#define STRANGER_SHARE 0.05
#define STRANGER_SAMPLES 10
#define SLOWED_SHARE 0.12
#define SAME_TIME_SHARE 0.03
#define CLOCK_READINGS 10
#define NOTABLE_TIME (500 * MILLISECOND)
#define DIFFERENT "The two runs did different work, so there are no rates: "

static int64_t count_members(const struct result *result)
{
    int64_t count = 0;
    LIST_EACH (process, result->processes)
        count += process_is_member(process);
    return count;
}

static int64_t count_workers(const struct result *result)
{
    int64_t count = 0;
    LIST_EACH (thread, result->threads)
        count += thread->role == ROLE_WORKER;
    return count;
}

static int64_t count_visits(const struct result *result)
{
    int64_t count = 0;
    LIST_EACH (time, result->process_times)
        count = count_add(count, time->region == GLOBAL_REGION ? 0 : time->calls, 1);
    LIST_EACH (time, result->thread_times)
        count = count_add(count, MAX(time->calls, 0), 1);
    return count;
}

static int64_t exit_code(const struct result *result)
{
    return result->runs.items->exit_code;
}

static int64_t useful_time(const struct result *result)
{
    int64_t time = 0;
    LIST_EACH (sample, result->samples)
        time = count_add(time, sample->cpu, state_is_useful(sample->state));
    return time;
}

static int64_t count_clock_readings(const struct result *result)
{
    int64_t count = 0;
    LIST_EACH (row, result->work) {
        const struct result_context *context = &result->contexts.items[row->context];
        if (context->part == NONE &&
            text_matches(result->functions.items[context->function].name,
                         "*(_)@(clock|clock_gettime|gettimeofday|time|times|getrusage)", 0))
            count = count_add(count, row->entries, 1);
    }
    return count;
}

/* Such a program does less when it is slowed. */
static bool is_on_a_time_budget(const struct result *native, const struct result *counted)
{
    double time = (double)useful_time(native), added = 0;
    LIST_EACH (sample, counted->samples)
        added += state_is_useful(sample->state) ? (double)(sample->added - sample->stalled) : 0;
    return added > SLOWED_SHARE * time && count_clock_readings(counted) >= CLOCK_READINGS &&
           fabs((double)useful_time(counted) - time) < SAME_TIME_SHARE * time;
}

void join_compare_work(struct result *native, const struct result *counted)
{
    static const struct {
        const char *what;
        int64_t (*count)(const struct result *result);
    } signs[] = {
        {"exit code", exit_code},
        {"processes", count_members},
        {"OpenMP workers", count_workers},
        {"visits to regions", count_visits},
    };
    char *found = NULL;
    for (size_t i = 0; i < LENGTH(signs); i++) {
        int64_t a = signs[i].count(native), b = signs[i].count(counted);
        if (labs(a - b) > MAX(a, b) / 200)
            text_append(&found, "%s%s %ld against %ld", found ? "; " : "", signs[i].what, a, b);
    }
    /* Counting never speeds a program up. Noise can, but hardly this much. */
    int64_t time = useful_time(native), counted_time = useful_time(counted);
    if (time > NOTABLE_TIME && (counted_time < time / 3 || counted_time / 10 > time))
        text_append(&found, "%sCPU time %.1f s against %.1f s", found ? "; " : "",
                    (double)time / SECOND, (double)counted_time / SECOND);
    if (is_on_a_time_budget(native, counted))
        text_append(&found, "%sit watches the clock, and took no longer when counted",
                    found ? "; " : "");
    /* A launcher may have stood inside eaves in one run, and outside in the other. */
    const char *command = native->runs.items->command, *other = counted->runs.items->command;
    if (!text_ends_with(command, other) && !text_ends_with(other, command))
        text_append(&found, "%sthe counted run had a different command, %.300s", found ? "; " : "",
                    other);
    const char *culprit = NULL;
    enum difference in_calls = join_compare_calls(native, counted, &culprit);
    if (in_calls == DIFFERS_ANYWHERE)
        text_append(&found, "%sthe number of MPI calls or parallel regions%s%.200s",
                    found ? "; " : "", culprit ? " in " : "", culprit ? culprit : "");
    if (found)
        result_warn(native, WARNING("different_work"), DIFFERENT "%s.", found);
    else if (in_calls)
        result_warn(native, WARNING("different_work"),
                    "The two runs differ in the MPI calls or parallel regions of %.200s. Only the "
                    "parts of the program whose calls match have rates.",
                    culprit);
    native->runs.items->work_differs = found ? DIFFERS_ANYWHERE : in_calls;
    free(found);
}

void join_find_strangers(struct result *joined)
{
    int64_t *samples = NEW(int64_t, joined->functions.count), all = 0;
    LIST_EACH (sample, joined->samples) {
        if (joined->processes.items[joined->threads.items[sample->thread].process].is_counted) {
            int64_t *own = &samples[joined->contexts.items[sample->context].function];
            *own = count_add(*own, sample->count, 1);
            all = count_add(all, sample->count, 1);
        }
    }
    LIST_EACH (row, joined->work)
        samples[joined->contexts.items[row->context].function] = 0;
    LIST_EACH (function, joined->functions) {
        int64_t own = samples[function - joined->functions.items];
        if (function->kind == FUNCTION_CODE && !joined->runs.items->counted_region &&
            own >= STRANGER_SAMPLES && (double)own >= STRANGER_SHARE * (double)all) {
            joined->runs.items->work_differs = DIFFERS_ANYWHERE;
            result_warn(joined, WARNING("different_work"),
                        DIFFERENT "%.200s took %.0f%% of the time, and never ran when counted.",
                        function->name, 100 * (double)own / (double)all);
        }
    }
    free(samples);
}
