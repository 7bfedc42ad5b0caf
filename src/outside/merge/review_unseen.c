/* Cross-checks between what was timed and the other evidence of a run. */
#include <stdlib.h>

#include "base/clock.h"
#include "merge/review.h"

/* A few samples may fall in calls that only ask a runtime something. */
#define NOTABLE_SHARE 0.01
#define NOTABLE_SAMPLES 3

/* Each process uses some CPU time after its last reading of the clock. */
#define UNEXPLAINED_SHARE 0.1
#define UNEXPLAINED_LEAST (30 * MILLISECOND)
#define UNEXPLAINED_BY_PROCESS (2 * MILLISECOND)

struct evidence {
    int64_t samples;
    double share;
};

/* MPI's own progress threads are in its internals, and in no call. A wait for a lock is timed. */
static struct evidence weigh(const struct result *result,
                             enum whereabouts (*place)(const struct result *,
                                                       const struct result_function *))
{
    uint8_t *of_function = NEW(uint8_t, result->functions.count);
    uint8_t *of_context = NEW(uint8_t, result->contexts.count);
    LIST_EACH (function, result->functions)
        of_function[function - result->functions.items] = (uint8_t)place(result, function);
    LIST_EACH (context, result->contexts) {
        uint8_t outer = context->parent == NONE ? ELSEWHERE : of_context[context->parent];
        of_context[context - result->contexts.items] =
            outer ? outer : of_function[context->function];
    }
    struct evidence found = {0, 0};
    double all = 1;
    LIST_EACH (sample, result->samples) {
        bool is_helper = !role_is_in_teams(result->threads.items[sample->thread].role);
        bool is_inside = sample->state != STATE_MPI && sample->state != STATE_GPU &&
                         sample->cause != CAUSE_LOCK &&
                         (of_context[sample->context] == IN_CALL ||
                          (of_context[sample->context] == IN_INTERNALS && !is_helper));
        found.samples += is_inside ? sample->count : 0;
        found.share += is_inside ? (double)sample->cpu : 0;
        all += (double)sample->cpu;
    }
    free(of_function);
    free(of_context);
    found.share /= all;
    return found;
}

static bool has_construct(const struct result *result, enum construct construct)
{
    LIST_EACH (site, result->sites)
        if (site->construct == construct)
            return true;
    return false;
}

void review_untimed_samples(struct result *result, const struct watched_library *library)
{
    struct evidence found = weigh(result, library->place);
    bool is_notable = found.samples >= NOTABLE_SAMPLES && found.share > NOTABLE_SHARE;
    if (is_notable || (found.samples && !has_construct(result, library->construct)))
        result_warn(result, library->warning,
                    "Samples fell in %s outside any call that was timed, with %.2g%% of the CPU "
                    "time, so waiting cannot be told from work. %s",
                    library->name, 100 * found.share, library->remedy);
}

void review_unseen_processes(struct result *result, int64_t user_cpu)
{
    double unexplained = (double)user_cpu;
    LIST_EACH (thread, result->threads)
        unexplained -= (double)thread->cpu;
    if (!result->processes.count || unexplained < UNEXPLAINED_SHARE * (double)user_cpu ||
        unexplained < UNEXPLAINED_LEAST + (double)result->processes.count * UNEXPLAINED_BY_PROCESS)
        return;
    result_warn(result, UNSEEN("unseen_processes", UNSEEN_PROCESSES),
                "At least %.2f s of the command's %.2f s of CPU time were in programs that eaves "
                "did not see: static or setuid ones, those of another libc than glibc, or those "
                "started without LD_PRELOAD and EAVES_RUN, as by `apptainer --cleanenv`.",
                unexplained / SECOND, (double)user_cpu / SECOND);
}
