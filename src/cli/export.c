#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/results.h"
#include "collect/recover.h"
#include "events/tau_metrics.h"
#include "formats/tau.h"
#include "report/export_talp.h"
#include "report/export_tau.h"

enum { TO, OUTPUT, METRICS, CALL_PATHS };

static const struct verb_option options[] = {
    [TO] = {"to", 0, "FORMAT", "talp or tau"},
    [OUTPUT] = {"output", 'o', "OUT",
                "For talp a .json, .csv or text file (JSON on stdout); for tau a folder"},
    [METRICS] = {"metrics", 0, "LIST", "For tau: as TAU_METRICS (TIME)"},
    [CALL_PATHS] = {"call-paths", 0, NULL, "For tau: a line for each path of timers too"},
    {0},
};

static bool write_talp(const struct result *result, const struct arguments *arguments,
                       struct error *error)
{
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
        values[CALL_PATHS] || result_note(result, NONE, TAU_PATHS_VARIABLE)};
    size_t files = 0;
    if (!request.metrics.count)
        usage_error(arguments->verb, "--metrics names none");
    bool written = export_tau(result, &request, &files, error);
    text_list present = folder_names(request.folder, "profile.");
    if (written && present.count > (request.metrics.count == 1 ? files : 0))
        say("%s also holds profile files of another run, which TAU's tools would mix in; remove "
            "them",
            request.folder);
    text_list_free(&present);
    text_list_free(&request.metrics);
    return written;
}

static const struct target {
    const char *name;
    bool (*write)(const struct result *result, const struct arguments *arguments,
                  struct error *error);
    const char *needs; /* what -o must name; NULL if stdout will do */
} targets[] = {
    {"talp", write_talp, NULL},
    {"tau", write_tau, "a folder"},
};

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
    if (target->write != write_tau && (arguments->values[METRICS] || arguments->values[CALL_PATHS]))
        usage_error(arguments->verb, "--metrics and --call-paths are for --to tau");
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
    bool done = recover_and_read(path, &result, &error) &&
                check_output(arguments->values[OUTPUT], path, &error) &&
                target->write(&result, arguments, &error);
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
                "  eaves export profile.eaves --to tau --metrics TIME,PAPI_FP_INS -o profiles\n",
    .options = options,
    .run = run,
};
