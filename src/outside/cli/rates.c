#include "cli/rates.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/two_runs.h"
#include "launch/environment.h"
#include "machine/machine.h"
#include "merge/join.h"

static bool ran_here(const struct result *result)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    LIST_EACH (process, result->processes)
        if (process_is_member(process) && !strcmp(result->nodes.items[process->node].name, host))
            return true;
    return false;
}

/* The login node is not the machine that ran the program, and a task may have only one of its
 * cores. A job that was cut short has no time to spare. */
static void add_roofs(struct result *result)
{
    bool is_here = ran_here(result), was_killed = false;
    LIST_EACH (process, result->processes)
        was_killed |= process_is_member(process) && process->fate == FATE_KILLED;
    if ((!is_here || was_killed || environment_task().size > 1) && join_kept_machine(result))
        return;
    struct result machine = {0};
    struct error error;
    if (!is_here || was_killed)
        result_warn(result, WARNING("no_roofs"),
                    "No roofs were measured, because the program %s. Run `eaves machine -o "
                    "FILE` on its node, and `eaves join` that.",
                    is_here ? "was killed" : "ran on other nodes");
    else if (machine_obtain(&machine, MACHINE_SOON, &error))
        join_machine(result, &machine);
    else
        result_warn(result, WARNING("no_roofs"), "No roofs were measured: %s.", error.message);
    result_free(&machine);
}

static void finish(struct result *result, const void *argument)
{
    const struct rates_request *request = argument;
    if (!result_has_counts(result))
        return;
    add_roofs(result);
    if (request->finish)
        request->finish(request->arguments, result);
}

static bool open_input(const char *path)
{
    int file = open(path, O_RDONLY);
    return file == STDIN_FILENO || (file >= 0 && dup2(file, STDIN_FILENO) >= 0 && !close(file));
}

int rates_run(const struct rates_request *request)
{
    const struct arguments *arguments = request->arguments;
    const char *input = arguments->values[RATES_INPUT];
    const struct finisher finisher = {finish, request};
    run_options_require_counting();
    if (input && !open_input(input)) {
        say("cannot read %s: %s; give --input a file", input, strerror(errno));
        return EXIT_FAILURE;
    }
    if (arguments->values[RATES_TWO_RUNS])
        return two_runs(arguments, request->analysed_rank, &finisher);
    run_options_export(arguments, COUNTING_FOR_RATES);
    if (request->analysed_rank)
        setenv(ANALYSE_VARIABLE, request->analysed_rank, true);
    return run_options_launch(arguments, &finisher);
}
