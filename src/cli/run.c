#include <stdlib.h>

#include "cli/results.h"
#include "cli/run_options.h"
#include "collect/launch.h"
#include "collect/supervise.h"

enum { COUNT = RUN_OPTION_COUNT };

static const struct verb_option options[] = {
    RUN_OPTIONS,
    [COUNT] = {"count", 0, NULL, "Count operations, bytes, trips and calls; perturbs the times"},
    {0},
};

static int run(const struct arguments *arguments)
{
    bool counts = false;
    for (int option = RUN_COUNT_REGION; option <= COUNT; option++)
        counts |= arguments->values[option] != NULL;
    run_options_check(arguments);
    run_options_export(arguments, counts);
    struct launch_request request = {
        .command = arguments->rest,
        .output = run_options_output(arguments),
        .sample_period = run_options_sample_period(arguments),
        .with_mpi = !arguments->values[RUN_NO_MPI],
    };
    struct launch_outcome outcome;
    struct error error;
    if (!launch(&request, &outcome, &error)) {
        say("%s", error.message);
        return EXIT_FAILURE;
    }
    if (outcome.publication.path[0] && !arguments->values[RUN_QUIET])
        print_summary(outcome.publication.path);
    if (outcome.publication.trouble.message[0])
        say("%s", outcome.publication.trouble.message);
    supervise_exit_like(outcome.status);
}

const struct verb run_verb = {
    .name = "run",
    .usage = "[OPTIONS] -- COMMAND...",
    .summary =
        "Profile a command and print a summary\n\n"
        "The summary goes to stderr, and eaves exits as COMMAND did. An earlier result is kept\n"
        "under a numbered name. COMMAND may be a launcher, or eaves may be under one.",
    .examples = "  eaves run -- ./app input.dat\n"
                "  eaves run -o big.eaves -- mpirun -n 64 ./app\n"
                "  eaves run --count -- ./app\n"
                "  srun eaves run -- ./app\n",
    .options = options,
    .takes_command = true,
    .run = run,
};
