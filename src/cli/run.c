#include <stdlib.h>

#include "cli/results.h"
#include "cli/run_options.h"
#include "collect/launch.h"
#include "collect/supervise.h"
#include "events/planner.h"

enum { COUNT = RUN_OPTION_COUNT, ANALYSE, GROUP };

static const struct verb_option options[] = {
    RUN_OPTIONS,
    [COUNT] = {"count", 0, NULL, "Count operations, bytes, trips and calls; perturbs the times"},
    [ANALYSE] = {"analyse-rank", 0, "N",
                 "Count, and trace this rank's addresses for advice (0 without MPI)"},
    [GROUP] = {"group", 'g', "GROUP",
               "Also measure a group of counters, or a list of events; may be repeated"},
    {0},
};

/* Returns the plan's text, or NULL if nothing was asked for. */
static const char *plan_events(const struct arguments *arguments, struct planner *planner)
{
    struct error error;
    LIST_EACH (given, arguments->given)
        if (given->option == GROUP && !planner_add(planner, given->value, &error))
            usage_error(arguments->verb, "%s", error.message);
    if (!planner_add_tau(planner, &error))
        usage_error(arguments->verb, "in TAU's environment, %s", error.message);
    const char *text = planner->groups.count ? planner_finish(planner, &error) : NULL;
    if (planner->groups.count && !text)
        usage_error(arguments->verb, "%s", error.message);
    return text;
}

/* -g also asks for events by function, and counting knows those only if it counts every block. */
static void export_options(const struct arguments *arguments)
{
    static struct planner planner = {PLAN_SAMPLES, .is_counted = false};
    for (int option = RUN_COUNT_REGION; option <= ANALYSE; option++)
        planner.is_counted |= arguments->values[option] != NULL;
    if (planner.is_counted)
        run_options_require_counting();
    const char *plan = plan_events(arguments, &planner);
    run_options_export(arguments, planner.is_counted ||
                                      (arguments->values[GROUP] && plan_measures(&planner.plan)));
    if (plan && arguments->values[ANALYSE])
        usage_error(arguments->verb,
                    "--analyse-rank cannot measure events too; use a run of its own for them");
    if (arguments->values[ANALYSE])
        run_options_export_analysed(run_options_analysed_rank(arguments, ANALYSE));
    if (plan)
        run_options_export_plan(&planner.plan, plan);
    planner_free(&planner);
}

static int run(const struct arguments *arguments)
{
    run_options_check(arguments);
    export_options(arguments);
    char *tags = run_options_tags(arguments);
    struct launch_request request = {
        .tags = tags,
        .command = arguments->rest,
        .output = run_options_output(arguments),
        .sample_period = run_options_sample_period(arguments),
        .with_mpi = !arguments->values[RUN_NO_MPI],
    };
    struct launch_outcome outcome;
    struct error error;
    bool was_started = launch(&request, &outcome, &error);
    free(tags);
    if (!was_started) {
        say("%s", error.message);
        return EXIT_FAILURE;
    }
    if (outcome.publication.path[0] && !arguments->values[RUN_QUIET])
        print_summary(&outcome.publication);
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
                "  eaves run -g FLOPS_DP -- ./app\n"
                "  srun eaves run -- ./app\n",
    .options = options,
    .takes_command = true,
    .run = run,
};
