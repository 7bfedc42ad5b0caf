/* Whether a loop's trips can be shared among threads, and whether that pays. */
#include "analysis/conclusions.h"
#include "passes/advice/rules.h"

#define SHORTEST_VISIT 10e-6
#define FORKS_IN_VISIT 20
#define FEWEST_TRIPS 4
#define USUAL_THREADS 4 /* where the run left no core idle */
#define LEAST_GAIN 1.1
/* The low end of the range: each added thread's worth, and a real runtime's cost to fork. */
#define LOW_PART 0.4
#define SLOW_FORK 10
#define HIGH_PART 1.1 /* more threads have more cache */

static double fork_time(const struct result *result)
{
    return result->machines.count ? seconds(result->machines.items->fork_time) : NAN;
}

struct judgement parallel_obstacle(const struct analysis *analysis, const struct facts *loop)
{
    static const struct {
        unsigned trait;
        struct judgement judgement;
    } obstacles[] = {
        {TRAIT(MPI), {"calls MPI", .evidence = "It calls MPI."}},
        {TRAIT(GPU), {"drives a GPU", .evidence = "It calls a GPU's runtime."}},
        {TRAIT(OPENMP), {"has threads inside", .evidence = "It uses OpenMP inside."}},
        {TRAIT(SYSTEM_CALL),
         {"calls the kernel", .evidence = "It calls the kernel, as for input or output."}},
    };
    const struct result_dependence *blocking = blocking_dependence(loop, 0);
    for (size_t i = 0; i < LENGTH(obstacles); i++)
        if (loop->traits & obstacles[i].trait)
            return obstacles[i].judgement;
    if (blocking)
        return dependence_judgement(analysis, blocking);
    if (!loop->is_analysed)
        return unseen_judgement(analysis, loop);
    if (!(loop->row->mean_trips >= FEWEST_TRIPS))
        return (struct judgement){
            "few trips", .evidence = analysis_text(analysis, "It makes only %s trips in a visit.",
                                                   number_text(analysis, loop->row->mean_trips))};
    return (struct judgement){0};
}

static int64_t cores_for_each_process(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    int64_t cores = result->machines.count ? result->machines.items->cores : 0;
    return cores * run_of(analysis)->nodes /
           MAX(MAX(run_of(analysis)->ranks, 1), run_of(analysis)->nodes);
}

struct threading threading_of(const struct analysis *analysis, const struct facts *loop)
{
    int64_t cores = cores_for_each_process(analysis);
    struct threading threading = {cores > 1 ? cores : USUAL_THREADS, .has_cores = cores > 1};
    double trips = round(loop->row->mean_trips), threads = (double)threading.threads;
    double ideal = trips / ceil(trips / threads), visit = facts_visit_time(loop);
    double fork = fmax(fork_time(analysis->result), 0) / visit;
    enum roof slowest;
    /* More cores are taken to come with more memory channels. */
    double waiting =
        memory_time(analysis, loop, loop->threads * (threading.has_cores ? cores : 1), &slowest);
    ideal = fmin(ideal, threads * loop->cpu_s / waiting);
    threading.speedup =
        (struct range){fmax(1 / (1 / (1 + LOW_PART * (ideal - 1)) + SLOW_FORK * fork), 1),
                       HIGH_PART / (1 / ideal + fork)};
    return threading;
}

static bool is_threaded(const struct facts *loop)
{
    return loop->team_cpu_s > loop->cpu_s / 2 || loop->threads > loop->processes;
}

static const char *visit_text(const struct analysis *analysis, const struct facts *loop)
{
    double fork = fork_time(analysis->result);
    const char *visit = duration_text(analysis, facts_visit_time(loop));
    return isfinite(fork)
               ? analysis_text(analysis, "A visit takes %s, and starting threads at least %s.",
                               visit, duration_text(analysis, fork))
               : analysis_text(analysis, "A visit takes %s.", visit);
}

struct judgement judge_threads(const struct analysis *analysis, const struct facts *loop)
{
    struct judgement against = parallel_obstacle(analysis, loop);
    if (is_threaded(loop))
        return (struct judgement){
            "is threaded",
            .evidence = "It runs in a parallel region, or on several threads, already."};
    if (against.summary)
        return against;
    if (!(facts_visit_time(loop) >=
          fmax(FORKS_IN_VISIT * fork_time(analysis->result), SHORTEST_VISIT)))
        return (struct judgement){"short visits", .evidence = visit_text(analysis, loop)};
    struct threading threading = threading_of(analysis, loop);
    if (threading.speedup.high < LEAST_GAIN * HIGH_PART)
        return (struct judgement){
            "bound by memory",
            .evidence = "It already takes the bandwidth that all cores have together."};
    return (struct judgement){
        analysis_text(analysis, "%ld threads", threading.threads),
        analysis_text(
            analysis,
            "%s %s It has %s trips to share. The gain is for %ld threads in each process%s.",
            independence_text(analysis, loop), visit_text(analysis, loop),
            number_text(analysis, loop->row->mean_trips), threading.threads,
            threading.has_cores ? "" : ", which needs more cores than this run left idle"),
        analysis_text(
            analysis,
            "If that holds for every input, put %s before it, and build with `-fopenmp`.%s",
            directive_text(analysis, loop, "parallel for", "parallel do"),
            clauses_text(analysis, loop)),
        threading.speedup};
}
