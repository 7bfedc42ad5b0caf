#include <stdlib.h>

#include "cli/run_options.h"
#include "planner/planner.h"

enum { COUNT = RUN_OPTION_COUNT, ANALYSE, GROUP };

static const struct verb_option options[] = {
    RUN_OPTIONS,
    [COUNT] = {"count", 0, NULL, "Count operations, bytes, trips and calls; perturbs the times"},
    [ANALYSE] = {"analyse-rank", 0, "N",
                 "Count, and trace this rank's addresses for advice; or `any`"},
    [GROUP] = {"group", 'g', "GROUP",
               "Also measure a group of events, or a list of them; may be repeated"},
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
    bool counts = planner.is_counted || (arguments->values[GROUP] && plan_measures(&planner.plan));
    run_options_export(arguments, counts ? COUNTING_ONLY : COUNTING_NONE);
    if (plan && arguments->values[ANALYSE])
        usage_error(arguments->verb,
                    "--analyse-rank cannot measure events too; use a run of its own for them");
    if (arguments->values[ANALYSE])
        setenv(ANALYSE_VARIABLE, run_options_analysed_rank(arguments, ANALYSE), true);
    if (plan)
        run_options_export_plan(&planner.plan, plan);
    planner_free(&planner);
}

static int run(const struct arguments *arguments)
{
    run_options_check(arguments);
    export_options(arguments);
    return run_options_launch(arguments, NULL);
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
