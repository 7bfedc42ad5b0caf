#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/results.h"
#include "formats/tau.h"
#include "formats/tau_metrics.h"
#include "node/recover.h"
#include "report/export_talp.h"
#include "report/export_tau.h"
#include "sources/timers/timer_listing.h"

enum { TO, OUTPUT, METRICS, CALL_PATHS, REGION, RANK, LOOPS, WALL, OPTION_COUNT };

static const struct verb_option options[] = {
    [TO] = {"to", 0, "FORMAT", "talp, tau, folded, pprof or perfetto"},
    [OUTPUT] = {"output", 'o', "OUT",
                "A file, which for talp is .json, .csv or text; for tau a folder"},
    [METRICS] = {"metrics", 0, "LIST", "For tau: as TAU_METRICS (TIME)"},
    [CALL_PATHS] = {"call-paths", 0, NULL, "For tau: a line for each path of timers too"},
    [REGION] = {"region", 0, "NAME", "For folded and pprof: only this region"},
    [RANK] = {"rank", 0, "N", "For folded, pprof and perfetto: only this rank, or a range"},
    [LOOPS] = {"loops", 0, NULL, "For folded: loops are frames too"},
    [WALL] = {"wall", 0, NULL, "For folded: wall time, with blocked time, and not CPU time"},
    {0},
};

static bool write_talp(const struct result *result, const struct arguments *arguments,
                       struct error *error)
{
    if (!export_talp_check(result, error))
        return false;
    /* A CSV file holds one summary, and -o names one file. */
    const char *output = arguments->values[OUTPUT];
    bool is_csv = output && strlen(output) >= 4 && !strcasecmp(output + strlen(output) - 4, ".csv");
    struct talp_profile profile =
        export_talp(result, TALP_POP_METRICS | (is_csv ? 0 : TALP_PROCESS));
    if (!output)
        talp_write_json(&profile, stdout);
    bool written =
        (output ? talp_write_file(&profile, output) : !fflush(stdout) && !ferror(stdout)) ||
        fail(error, "cannot write %s: %s; choose another place with -o OUT",
             output ? output : "the export", strerror(errno));
    talp_profile_free(&profile);
    return written;
}

static bool write_tau(const struct result *result, const struct arguments *arguments,
                      struct error *error)
{
    const char *const *values = arguments->values;
    struct tau_export request = {
        values[OUTPUT], "profile", tau_metrics_in(values[METRICS] ? values[METRICS] : TIME_METRIC),
        values[CALL_PATHS] || result_note(result, TAU_PATHS_VARIABLE), .others_before = INT64_MAX};
    if (!request.metrics.count)
        usage_error(arguments->verb, "--metrics names none");
    bool written = export_tau(result, &request, error);
    text_list_free(&request.metrics);
    return written;
}

static const struct target {
    const char *name;
    bool (*write)(const struct result *result, const struct arguments *arguments,
                  struct error *error);
    renderer *render;  /* instead */
    const char *needs; /* what -o must name; NULL if stdout will do */
    unsigned takes;    /* of the options after -o */
} targets[] = {
    {"talp", write_talp, NULL, NULL, 0},
    {"tau", write_tau, NULL, "a folder", 1 << METRICS | 1 << CALL_PATHS},
    {"folded", NULL, report_folded, NULL, 1 << REGION | 1 << RANK | 1 << LOOPS | 1 << WALL},
    {"pprof", NULL, report_pprof, "a file", 1 << REGION | 1 << RANK},
    {"perfetto", NULL, report_perfetto, "a file", 1 << RANK},
};

static bool write_rendered(const struct result *result, const struct arguments *arguments,
                           renderer *render, struct error *error)
{
    struct analysis analysis;
    struct report report = {.analysis = &analysis};
    struct query query = selection_of(arguments, REGION, RANK);
    query.shows_loops = arguments->values[LOOPS];
    query.shows_wall_time = arguments->values[WALL];
    bool is_open = analysis_open(&analysis, result, query, error);
    bool written = is_open && write_report(&report, render, arguments->values[OUTPUT], error);
    if (written && !result->runs.items->complete)
        say("the profile is partial; its warnings view says why");
    analysis_free(&analysis);
    return written;
}

static const struct target *choose_target(const struct arguments *arguments)
{
    const struct target *target = targets;
    const char *name = arguments->values[TO];
    while (target < targets + LENGTH(targets) && (!name || strcasecmp(name, target->name) != 0))
        target++;
    if (target == targets + LENGTH(targets))
        usage_error(arguments->verb, "give --to %s", options[TO].help);
    if (target->needs && !arguments->values[OUTPUT])
        usage_error(arguments->verb, "--to %s needs %s; name it with -o", target->name,
                    target->needs);
    for (int option = METRICS; option < OPTION_COUNT; option++)
        if (arguments->values[option] && !(target->takes >> option & 1))
            usage_error(arguments->verb, "--%s is not for --to %s", options[option].name,
                        target->name);
    return target;
}

static int run(const struct arguments *arguments)
{
    if (arguments->rest_count != 1)
        usage_error(arguments->verb, "name one result");
    const struct target *target = choose_target(arguments);
    char *path = find_result(arguments->rest[0]);
    struct result result;
    struct error error;
    signal(SIGXFSZ, SIG_IGN);
    bool done = recover_and_read(path, &result, &error) &&
                check_output(arguments->values[OUTPUT], path, &error) &&
                (target->write ? target->write(&result, arguments, &error)
                               : write_rendered(&result, arguments, target->render, &error));
    if (!done)
        say("%s", error.message);
    result_free(&result);
    free(path);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb export_verb = {
    .name = "export",
    .usage = "FILE --to FORMAT [-o OUT]",
    .summary = "Write a result in another tool's format",
    .examples = "  eaves export profile.eaves --to talp -o runs/solver/4x2.json\n"
                "  eaves export profile.eaves --to tau --metrics TIME,PAPI_FP_INS -o profiles\n"
                "  eaves export profile.eaves --to folded | flamegraph.pl > flame.svg\n"
                "  eaves export profile.eaves --to pprof --rank 0 -o cpu.pb.gz\n"
                "  eaves export profile.eaves --to perfetto -o run.pftrace\n",
    .options = options,
    .run = run,
};
