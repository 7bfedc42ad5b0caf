/* Cross-checks between what was timed and the other evidence of a run. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "merge/review.h"

/* A few samples may fall in calls that only ask a runtime something. */
#define NOTABLE_SHARE 0.01
#define NOTABLE_SAMPLES 3

/* Each process uses some CPU time after its last reading of the clock. */
#define UNEXPLAINED_SHARE 0.1
#define UNEXPLAINED_LEAST (30 * MILLISECOND)
#define UNEXPLAINED_BY_PROCESS (2 * MILLISECOND)

static void note_unseen(struct result *result, enum unseen what)
{
    result->runs.items->unseen |= what;
    result->runs.items->complete = false;
}

/* Of a context, by the outermost function on its path that tells. */
enum whereabouts { ELSEWHERE, IN_UNTIMED_CALL, IN_CALL, IN_INTERNALS };

static enum whereabouts place_in_mpi(const struct result *result,
                                     const struct result_function *function)
{
    const char *name = function->name;
    bool is_library =
        text_starts_with(path_base(result->modules.items[function->module].path), "libmpi");
    if (function->kind != FUNCTION_CODE)
        return ELSEWHERE;
    if (text_matches(name, is_library ? "?(p|o)mpi_*" : "pmpi_*", FNM_CASEFOLD) &&
        text_matches(name, "*_@(wti*|pcontrol*|aint_*|t_*|*f2c*|*c2f*)", FNM_CASEFOLD))
        return IN_UNTIMED_CALL;
    if (text_matches(name, is_library ? "?(p)mpi_*" : "pmpi_*", FNM_CASEFOLD))
        return IN_CALL;
    return text_matches(name, "@(MPIR_|ompi_coll|ompi_request_default)*", 0) ? IN_INTERNALS
                                                                             : ELSEWHERE;
}

static enum whereabouts place_in_openmp(const struct result *result,
                                        const struct result_function *function)
{
    (void)result;
    return text_matches(function->name, "@(gomp_|GOMP_parallel|__kmp_)*", 0) ? IN_CALL : ELSEWHERE;
}

struct evidence {
    int64_t samples;
    double share;
};

/* MPI's own progress threads are in its internals, and in no call. */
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
        bool is_helper = result->threads.items[sample->thread].role == ROLE_OTHER;
        bool is_inside = sample->state != STATE_MPI && sample->state != STATE_GPU &&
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

/* A runtime that is linked in statically cannot be interposed, but its symbols give it away. */
static void review_runtimes(struct result *result)
{
    static const struct {
        enum construct construct;
        enum unseen unseen;
        enum whereabouts (*place)(const struct result *, const struct result_function *);
        const char *name, *remedy;
    } runtimes[] = {
        {CONSTRUCT_MPI, UNSEEN_MPI, place_in_mpi, "MPI",
         "Link MPI dynamically, call it by its MPI_ names, and do not use --no-mpi."},
        {CONSTRUCT_PARALLEL, UNSEEN_OPENMP, place_in_openmp, "OpenMP",
         "Link its runtime dynamically."},
    };
    for (size_t i = 0; i < LENGTH(runtimes); i++) {
        struct evidence found = weigh(result, runtimes[i].place);
        bool is_notable = found.samples >= NOTABLE_SAMPLES && found.share > NOTABLE_SHARE;
        if (!is_notable && (!found.samples || has_construct(result, runtimes[i].construct)))
            continue;
        note_unseen(result, runtimes[i].unseen);
        result_warn(result,
                    "Samples fell in %s outside any call that was timed, with %.2g%% of the CPU "
                    "time, so waiting cannot be told from work. %s",
                    runtimes[i].name, 100 * found.share, runtimes[i].remedy);
    }
}

struct lifetime {
    int64_t start, end;
};

/* The clocks of two nodes may differ by a little. */
static int64_t count_overlapping_jobs(const struct result *result)
{
    LIST(struct lifetime) jobs = {0};
    LIST_EACH (process, result->processes)
        if (!process->rank)
            *LIST_ADD(jobs) =
                (struct lifetime){process->started, process->started + process->elapsed};
    LIST_SORT(jobs, list_compare_keys);
    int64_t overlaps = 0, latest_end = 0;
    LIST_EACH (job, jobs) {
        overlaps += latest_end - job->start > MIN((job->end - job->start) / 4, SECOND);
        latest_end = MAX(latest_end, job->end);
    }
    free(jobs.items);
    return overlaps ? overlaps + 1 : 0;
}

static void review_ties(struct result *result)
{
    bool spawns = false;
    LIST_EACH (site, result->sites)
        spawns |= text_starts_with(site->name, "MPI_Comm_spawn");
    int64_t jobs = count_overlapping_jobs(result);
    if (spawns)
        result_warn(result, "The job spawned ranks, and eaves does not see how parents and "
                            "children wait for each other.");
    else if (jobs)
        result_warn(result,
                    "%ld separate MPI jobs ran at once, each with its own rank 0. If they were "
                    "meant as one, use the launcher of the program's own MPI; else give each an "
                    "`eaves run`.",
                    jobs);
    if (spawns || jobs)
        note_unseen(result, UNSEEN_TIES);
}

static void review_cpu(struct result *result, int64_t user_cpu)
{
    double unexplained = (double)user_cpu;
    LIST_EACH (thread, result->threads)
        unexplained -= (double)thread->cpu;
    if (!result->processes.count || unexplained < UNEXPLAINED_SHARE * (double)user_cpu ||
        unexplained < UNEXPLAINED_LEAST + (double)result->processes.count * UNEXPLAINED_BY_PROCESS)
        return;
    note_unseen(result, UNSEEN_PROCESSES);
    result_warn(result,
                "At least %.2f s of the command's %.2f s of CPU time were in programs that eaves "
                "did not see: static or setuid ones, or those started without LD_PRELOAD and "
                "EAVES_RUN.",
                unexplained / SECOND, (double)user_cpu / SECOND);
}

void review_unseen(struct result *result, int64_t user_cpu)
{
    review_runtimes(result);
    review_ties(result);
    review_cpu(result, user_cpu);
}
