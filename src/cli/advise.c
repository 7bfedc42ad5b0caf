#include <stdlib.h>

#include "base/text.h"
#include "cli/advice_options.h"
#include "cli/two_runs.h"

enum { ANALYSE = TWO_RUNS_OPTION_COUNT, ADVICE };

static const struct verb_option options[] = {
    TWO_RUNS_OPTIONS,
    [ANALYSE] = {"analyse-rank", 0, "N",
                 "Trace this MPI rank, and not the one with the median work"},
    ADVICE_OPTIONS(ADVICE),
    {0},
};

struct load {
    int64_t useful, rank;
};

/* Of the ranks that are to be counted, the one with the median useful time. That passes over one
 * which only reads and writes for the others. */
static int64_t typical_rank(const struct arguments *arguments, const struct result *native)
{
    LIST(struct load) ranks = {0};
    LIST_EACH (time, native->process_times) {
        int64_t rank = native->processes.items[time->process].rank;
        if (time->region == GLOBAL_REGION && rank != NONE &&
            run_options_count_rank(arguments, rank))
            *LIST_ADD(ranks) = (struct load){time->useful, rank};
    }
    LIST_SORT(ranks, list_compare_keys);
    int64_t rank = ranks.items ? ranks.items[ranks.count / 2].rank : 0;
    free(ranks.items);
    return rank;
}

static bool has_rank(const struct result *result, int64_t rank)
{
    LIST_EACH (process, result->processes)
        if (MAX(process->rank, 0) == rank)
            return true;
    return false;
}

static char *counting_option(const struct arguments *arguments, const struct result *native)
{
    int64_t asked = run_options_analysed_rank(arguments, ANALYSE);
    int64_t rank =
        asked != NONE && has_rank(native, asked) ? asked : typical_rank(arguments, native);
    if (asked != NONE && rank != asked)
        say("the run has no rank %ld, so rank %ld is analysed", asked, rank);
    return text_format("--analyse-rank=%ld", rank);
}

static void finish(const struct arguments *arguments, struct result *joined)
{
    if (!result_analysed(joined))
        result_warn(joined, "There is no advice, because no loop ran long enough to be traced. Use "
                            "a larger input.");
    advice_options_apply(arguments, ADVICE, joined);
}

static int run(const struct arguments *arguments)
{
    run_options_check(arguments);
    run_options_analysed_rank(arguments, ANALYSE);
    advice_options_check(arguments, ADVICE);
    return two_runs(arguments, (struct two_runs_hooks){counting_option, finish});
}

const struct verb advise_verb = {
    .name = "advise",
    .usage = "[OPTIONS] -- COMMAND...",
    .summary =
        "Say which loops to vectorize, thread or offload\n\n"
        "COMMAND runs twice, as for `eaves roofline`. In the second run, one rank's hot loops\n"
        "are also traced in short windows, for their strides, dependences and cache misses.",
    .examples = "  eaves advise -- ./app input.dat\n"
                "  eaves advise --remarks build --device h100 -- mpirun -n 64 ./app\n"
                "  eaves report profile.eaves advice --limit 0\n",
    .options = options,
    .takes_command = true,
    .run = run,
};
