/* Whether a loop's trips can be shared among threads, and whether that pays. */
#include "analysis/conclusions.h"
#include "passes/advice/dependences.h"
#include "passes/advice/directive.h"
#include "passes/advice/rules.h"

#define SHORTEST_VISIT 10e-6
#define FORKS_IN_VISIT 20
#define FEWEST_TRIPS 4
#define TRIPS_FOR_EACH_THREAD 8 /* with fewer, loops are collapsed */
#define LEAST_GAIN 1.15
#define THREAD_WORTH 0.85  /* of each one that is added */
#define FORKS_IN_RUNTIME 5 /* what a real runtime takes, against our spinning threads */

static double fork_time(const struct result *result)
{
    return result->machines.count ? seconds(result->machines.items->fork_time) : NAN;
}

struct nest {
    int depth;
    double trips;
};

/* The innermost loop is left as it is, for the sake of its vectors. */
static struct nest nest_of(const struct analysis *analysis, const struct facts *loop)
{
    struct nest nest = {1, round(loop->row->mean_trips)};
    while (nest.trips < TRIPS_FOR_EACH_THREAD * (double)cores_for_each_process(analysis) &&
           (loop = collapsible_inner(loop)) && loop->inner)
        nest = (struct nest){nest.depth + 1, nest.trips * round(loop->row->mean_trips)};
    return nest;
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
        {TRAIT(THREAD_LOCAL),
         {"thread-local data", .evidence = "It uses variables of which each thread has its own."}},
        {TRAIT(SYSTEM_CALL),
         {"calls the kernel", .evidence = "It calls the kernel, as for input or output."}},
    };
    const struct safety *safety = &loop->safety;
    for (size_t i = 0; i < LENGTH(obstacles); i++)
        if (loop->traits & obstacles[i].trait)
            return obstacles[i].judgement;
    if (safety->tie.summary || safety->doubt.summary || safety->withheld.summary)
        return safety->tie.summary     ? safety->tie
               : safety->doubt.summary ? safety->doubt
                                       : safety->withheld;
    if (note_of(loop, NOTE_THREAD_LOCAL))
        return note_judgement(analysis, loop, note_of(loop, NOTE_THREAD_LOCAL));
    if (!(nest_of(analysis, loop).trips >= FEWEST_TRIPS))
        return (struct judgement){
            "few trips", .evidence = analysis_text(analysis, "It makes only %s trips in a visit.",
                                                   number_text(analysis, loop->row->mean_trips))};
    return (struct judgement){0};
}

const struct facts *free_loop_around(const struct analysis *analysis, const struct facts *loop)
{
    const struct facts *outermost = NULL;
    for (const struct facts *outer = loop->outer; outer; outer = outer->outer)
        if (outer->cpu_s >= loop->cpu_s / 2 && !is_in_library(analysis, outer) &&
            !parallel_obstacle(analysis, outer).summary)
            outermost = outer;
    return outermost;
}

static bool is_threaded(const struct facts *loop)
{
    return loop->team_cpu_s > loop->cpu_s / 2 || loop->threads > loop->processes;
}

double threaded_speedup(const struct analysis *analysis, const struct facts *loop)
{
    int64_t cores = cores_for_each_process(analysis);
    if (cores < 2 || is_threaded(loop))
        return 1;
    double trips = nest_of(analysis, loop).trips, ideal = trips / ceil(trips / (double)cores);
    double fork = FORKS_IN_RUNTIME * fmax(fork_time(analysis->result), 0) / facts_visit_time(loop);
    enum roof slowest;
    double waiting = memory_time(analysis, loop, loop->threads * cores, &slowest);
    ideal = fmin(1 + THREAD_WORTH * (ideal - 1), (double)cores * loop->cpu_s / waiting);
    return 1 / (1 / ideal + fork);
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

static struct judgement judge_worth(const struct analysis *analysis, const struct facts *loop)
{
    if (cores_for_each_process(analysis) < 2)
        return (struct judgement){"no idle core",
                                  .evidence =
                                      "Its trips could be shared, but the run left no core idle."};
    if (!(facts_visit_time(loop) >=
          fmax(FORKS_IN_VISIT * fork_time(analysis->result), SHORTEST_VISIT)))
        return (struct judgement){"short visits", .evidence = visit_text(analysis, loop)};
    if (!(threaded_speedup(analysis, loop) >= LEAST_GAIN))
        return (struct judgement){
            "bound by memory",
            .evidence = "It already takes the bandwidth that all cores have together."};
    return (struct judgement){0};
}

static void add_directive(const struct analysis *analysis, const struct facts *loop,
                          struct judgement *judgement)
{
    struct judgement obstacle = directive_obstacle(analysis, loop, FOR_THREADS);
    const char *producer = loop->reading ? loop->reading->producer : NULL;
    if (obstacle.summary) {
        bool is_dormant = note_of(loop, NOTE_INNER_DIRECTIVE);
        judgement->action = analysis_text(
            analysis, "Share its trips among threads. The directive is withheld: %s%s",
            obstacle.evidence,
            is_dormant
                ? " If that is meant to do so, build with `-fopenmp` and set OMP_NUM_THREADS."
                : "");
        return;
    }
    /* Outlined, it would lose the vectors that the compiler gave it by itself. */
    bool keeps_vectors = runs_vectors(loop) && !(loop->traits & TRAIT(INNER_LOOP)) &&
                         !directive_obstacle(analysis, loop, FOR_BOTH).summary;
    judgement->flags = producer && text_matches(producer, "* -fopenmp?( *)", 0) ? 0 : FLAG(OPENMP);
    advise_directive(analysis, loop,
                     directive_of(analysis, loop, keeps_vectors ? FOR_BOTH : FOR_THREADS,
                                  nest_of(analysis, loop).depth),
                     judgement);
}

struct judgement judge_threads(const struct analysis *analysis, const struct facts *loop)
{
    if (is_threaded(loop))
        return (struct judgement){
            "is threaded",
            .evidence = "Its work runs in a parallel region, or on several threads, already."};
    struct judgement against = parallel_obstacle(analysis, loop);
    against = against.summary ? against : judge_worth(analysis, loop);
    if (against.summary)
        return against;
    int64_t threads = cores_for_each_process(analysis);
    struct judgement judgement = {
        analysis_text(analysis, "%ld threads", threads),
        analysis_text(
            analysis,
            "%s %s It has %s trips to share. The gain is for %ld threads in each process.",
            independence_text(analysis, loop), visit_text(analysis, loop),
            number_text(analysis, nest_of(analysis, loop).trips), threads),
        .speedup = threaded_speedup(analysis, loop)};
    add_directive(analysis, loop, &judgement);
    return judgement;
}
