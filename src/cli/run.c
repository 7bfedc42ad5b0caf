#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/verb.h"
#include "collect/launch.h"
#include "collect/supervise.h"
#include "report/report.h"

#define DEFAULT_RATE 250

enum { OUTPUT, RATE, QUIET, NO_MPI, INCLUDE, EXCLUDE };

static const struct verb_option options[] = {
    [OUTPUT] = {"output", 'o', "FILE", "Where to put the result (profile.eaves)"},
    [RATE] = {"rate", 0, "HZ", "Samples per CPU second (250; at most the kernel's tick)"},
    [QUIET] = {"quiet", 'q', NULL, "Print no summary"},
    [NO_MPI] = {"no-mpi", 0, NULL, "Hide eaves's MPI symbols from a program that probes for them"},
    [INCLUDE] = {"include-regions", 0, "LIST",
                 "Measure only these regions; NAME* matches a prefix"},
    [EXCLUDE] = {"exclude-regions", 0, "LIST", "Do not measure these regions"},
    {0},
};

/* As the user would type it from here. */
static const char *shortened(const char *path)
{
    char folder[PATH_MAX];
    bool is_inside = getcwd(folder, sizeof folder) && text_starts_with(path, folder) &&
                     path[strlen(folder)] == '/';
    return is_inside ? path + strlen(folder) + 1 : path;
}

static void print_summary(const char *path)
{
    struct result result;
    struct analysis analysis = {0};
    struct error error;
    if (result_read(&result, path, &error) &&
        analysis_open(&analysis, &result, (struct selection){NULL, NONE}, &error))
        report_text(
            &(struct report){.stream = stderr, .analysis = &analysis, .path = shortened(path)});
    else
        say("%s", error.message);
    analysis_free(&analysis);
    result_free(&result);
}

static int run(const struct arguments *arguments)
{
    if (!arguments->rest_count)
        usage_error(arguments->verb, "no program to run; put it after --");
    struct launch_request request = {
        .command = arguments->rest,
        .output = arguments->values[OUTPUT] ? arguments->values[OUTPUT] : "profile",
        .sample_period = SECOND / option_number(arguments, RATE, 1, 100000, DEFAULT_RATE),
        .with_mpi = !arguments->values[NO_MPI],
    };
    if (arguments->values[INCLUDE])
        setenv(INCLUDE_VARIABLE, arguments->values[INCLUDE], true);
    if (arguments->values[EXCLUDE])
        setenv(EXCLUDE_VARIABLE, arguments->values[EXCLUDE], true);
    struct launch_outcome outcome;
    struct error error;
    if (!launch(&request, &outcome, &error)) {
        say("%s", error.message);
        return EXIT_FAILURE;
    }
    if (outcome.publication.path[0] && !arguments->values[QUIET])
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
                "  srun eaves run -- ./app\n",
    .options = options,
    .takes_command = true,
    .run = run,
};
