#include <stdlib.h>

#include "base/text.h"
#include "cli/advice_options.h"
#include "cli/rates.h"
#include "sources/accesses/tables.h"

enum { ANALYSE = RATES_OPTION_COUNT, ADVICE };

static const struct verb_option options[] = {
    RATES_OPTIONS,
    [ANALYSE] = {"analyse-rank", 0, "N", "Trace this MPI rank, and not one that eaves chooses"},
    ADVICE_OPTIONS(ADVICE),
    {0},
};

static void finish(const struct arguments *arguments, struct result *result)
{
    const struct result_trace *trace = result_analysed(result);
    const char *asked = run_options_analysed_rank(arguments, ANALYSE);
    const struct result_process *traced =
        trace ? &result->processes.items[result->threads.items[trace->thread].process] : NULL;
    if (!traced)
        result_warn(result, WARNING("not_traced"),
                    "There is no advice, because no loop ran long enough to be traced. Use "
                    "a larger input.");
    else if (strtol(asked, NULL, 10) >= MAX(traced->world_size, 1))
        result_warn(result, WARNING("not_traced"),
                    "The run has no rank %s, so rank %ld was analysed.", asked,
                    MAX(traced->rank, 0));
    advice_options_apply(arguments, ADVICE, result);
}

static int run(const struct arguments *arguments)
{
    run_options_check(arguments);
    const char *rank = run_options_analysed_rank(arguments, ANALYSE);
    advice_options_check(arguments, ADVICE);
    return rates_run(&(struct rates_request){arguments, rank, finish});
}

const struct verb advise_verb = {
    .name = "advise",
    .usage = "[OPTIONS] -- COMMAND...",
    .summary = "Say which loops to vectorize, thread or offload\n\n"
               "COMMAND runs once, as for `eaves roofline`. One rank's hot loops are also traced\n"
               "in short windows, for their strides, dependences and cache misses.",
    .examples = "  eaves advise -- ./app input.dat\n"
                "  eaves advise --remarks build --device h100 -- mpirun -n 64 ./app\n"
                "  eaves report profile.eaves advice --limit 0\n",
    .options = options,
    .takes_command = true,
    .run = run,
};
