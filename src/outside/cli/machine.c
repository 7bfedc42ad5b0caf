#include <stdlib.h>

#include "cli/results.h"
#include "cli/verb.h"
#include "launch/launch.h"
#include "machine/machine.h"
#include "passes/roofline/roofline.h"

enum { FORMAT, OUTPUT, MEASURE };

static const struct verb_option options[] = {
    [FORMAT] = {"format", 0, "FORMAT", "text (the default), json or csv"},
    [OUTPUT] = {"output", 'o', "FILE", "Also write a result, for `eaves join`"},
    [MEASURE] = {"measure", 0, NULL, "Measure again, though this CPU model's roofs are kept"},
    {0},
};

static int run(const struct arguments *arguments)
{
    static const struct format formats[] = {
        {"text", report_text}, {"json", report_machine_json}, {"csv", report_csv}, {0}};
    if (arguments->rest_count)
        usage_error(arguments->verb, "unexpected word \"%s\"", arguments->rest[0]);
    const char *output = arguments->values[OUTPUT];
    renderer *render = format_named(arguments->verb, formats, arguments->values[FORMAT]);
    struct run target;
    struct result machine = {0};
    struct analysis analysis = {0};
    struct publication publication = {0};
    struct error *error = &publication.trouble;
    struct report report = {.analysis = &analysis, .view = &machine_view};
    bool done =
        (!output || launch_resolve_output(output, &target, error)) &&
        machine_obtain(&machine, arguments->values[MEASURE] ? MACHINE_ANEW : MACHINE_KEPT, error) &&
        (!output || publish_result(&machine, target.output, &publication)) &&
        analysis_open(&analysis, &machine, WHOLE_RUN, error) &&
        write_report(&report, render, NULL, error);
    LIST_EACH (warning, machine.warnings)
        say("%s", warning->text);
    if (!done)
        say("%s", error->message);
    analysis_free(&analysis);
    result_free(&machine);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb machine_verb = {
    .name = "machine",
    .usage = "[OPTIONS]",
    .summary =
        "Show this node's topology and measured roofs\n\n"
        "Measuring takes about 7 seconds on all cores that eaves may use, so run it on an idle\n"
        "compute node. The roofs are kept in ~/.cache/eaves for each CPU model.",
    .examples = "  eaves machine\n"
                "  srun -n 1 --exclusive eaves machine -o node.eaves\n",
    .options = options,
    .run = run,
};
