#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/results.h"
#include "cli/verb.h"
#include "collect/recover.h"
#include "report/export_talp.h"

enum { TO, OUTPUT };

static const struct verb_option options[] = {
    [TO] = {"to", 0, "FORMAT", "talp"},
    [OUTPUT] = {"output", 'o', "OUT", "A .json, .csv or text file; without it, JSON on stdout"},
    {0},
};

static bool write_talp(const struct result *result, const char *output, struct error *error)
{
    /* A CSV file holds one summary, and -o names one file. */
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

static int run(const struct arguments *arguments)
{
    const char *format = arguments->values[TO], *output = arguments->values[OUTPUT];
    if (arguments->rest_count != 1)
        usage_error(arguments->verb, "name one result");
    if (!format || strcasecmp(format, "talp") != 0)
        usage_error(arguments->verb, "give --to talp, which is the one format so far");
    char *path = find_result(arguments->rest[0]);
    struct result result;
    struct error error;
    bool done = recover_and_read(path, &result, &error) && check_output(output, path, &error) &&
                write_talp(&result, output, &error);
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
    .examples = "  eaves export profile.eaves --to talp -o runs/solver/4x2.json\n",
    .options = options,
    .run = run,
};
