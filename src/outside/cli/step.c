#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cli/run_options.h"
#include "launch/step.h"

enum { RATE, PRELOAD };

static const struct verb_option options[] = {
    [RATE] = {"rate", 0, "HZ", "Samples per CPU second (250, and fewer in a long run)"},
    [PRELOAD] = {"preload", 0, "LIST", "The task's own LD_PRELOAD, to which eaves adds itself"},
    {0},
};

static int run(const struct arguments *arguments)
{
    if (arguments->rest_count != 1)
        usage_error(arguments->verb, "name the site's folder for results");
    const char *context = getenv("SLURM_SCRIPT_CONTEXT");
    struct step_request request = {arguments->rest[0],
                                   SECOND / option_number(arguments, RATE, 1, 100000, DEFAULT_RATE),
                                   !arguments->values[RATE], arguments->values[PRELOAD]};
    struct error error;
    if (context && !strcmp(context, "epilog_task")) {
        step_end(&request);
    } else if (!context) {
        usage_error(arguments->verb, "Slurm runs this, from its TaskProlog and TaskEpilog");
    } else if (!step_begin(&request, stdout, &error)) {
        say("%s", error.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

const struct verb step_verb = {
    .name = "step",
    .usage = "[OPTIONS] FOLDER",
    .summary =
        "Profile every step of a Slurm cluster, for its staff\n\n"
        "The script share/eaves/eaves-slurm runs this before and after each task. The result\n"
        "is FOLDER/USER/JOB.STEP.eaves.",
    .examples = "  eaves step --rate 50 /shared/eaves\n",
    .options = options,
    .run = run,
};
