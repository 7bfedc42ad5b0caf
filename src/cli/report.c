#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/text.h"
#include "cli/results.h"
#include "cli/verb.h"
#include "collect/recover.h"
#include "report/report.h"

#define DEFAULT_LIMIT 40

enum { REGION, RANK, FORMAT, OUTPUT, LIMIT };

static const struct verb_option options[] = {
    [REGION] = {"region", 0, "NAME",
                "Only this region; Global leaves out MPI's start-up and shutdown"},
    [RANK] = {"rank", 0, "N", "Only this MPI rank"},
    [FORMAT] = {"format", 0, "FORMAT", "text (the default), json or csv"},
    [OUTPUT] = {"output", 'o', "OUT", "Write to this file, not to stdout"},
    [LIMIT] = {"limit", 0, "N", "Rows of a text view (40; 0 shows all). JSON and CSV have all"},
    {0},
};

typedef void renderer(const struct report *report);

static renderer *renderer_named(const char *name)
{
    static const struct {
        const char *name;
        renderer *render;
    } formats[] = {{"text", report_text}, {"json", report_json}, {"csv", report_csv}};
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (!strcasecmp(formats[i].name, name))
            return formats[i].render;
    usage_error(&report_verb, "unknown format \"%s\"; choose text, json or csv", name);
}

static const struct view *view_named(const char *name)
{
    char *known = text_copy("summary");
    const struct view *view = views;
    for (; view->name && strcasecmp(view->name, name) != 0; view++)
        text_append(&known, ", %s", view->name);
    if (!view->name && strcasecmp(name, "summary") != 0)
        usage_error(&report_verb, "unknown view \"%s\"; choose one of %s", name, known);
    free(known);
    return view->name ? view : NULL;
}

static void list_views(void)
{
    printf("\nViews:\n  %-12s %s\n", "summary", "one screen (the default); in JSON, every table");
    for (const struct view *view = views; view->name; view++)
        printf("  %-12s %s\n", view->name, view->summary);
}

static size_t terminal_width(FILE *stream)
{
    struct winsize size = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    return MAX(size.ws_col, REPORT_WIDTH);
}

static bool write_report(struct report *report, renderer *render, const char *output,
                         struct error *error)
{
    report->stream = output ? fopen(output, "we") : stdout;
    if (report->stream) {
        report->width = terminal_width(report->stream);
        render(report);
        bool failed = ferror(report->stream);
        if (!fclose(report->stream) && !failed)
            return true;
    }
    return fail(error, "cannot write %s: %s; choose another place with -o OUT",
                output ? output : "the report", strerror(errno));
}

static int run(const struct arguments *arguments)
{
    const char *const *values = arguments->values;
    if (arguments->rest_count < 1 || arguments->rest_count > 2)
        usage_error(arguments->verb, "name one result, and at most one view");
    renderer *render = renderer_named(values[FORMAT] ? values[FORMAT] : "text");
    struct selection selection = {values[REGION],
                                  option_number(arguments, RANK, 0, INT32_MAX, NONE)};
    struct analysis analysis = {0};
    struct report report = {
        .analysis = &analysis,
        .view = arguments->rest[1] ? view_named(arguments->rest[1]) : NULL,
        .limit = (size_t)option_number(arguments, LIMIT, 0, INT32_MAX, DEFAULT_LIMIT)};
    char *path = find_result(arguments->rest[0]);
    report.path = path;
    struct result result;
    struct error error;
    bool done = recover_and_read(path, &result, &error) &&
                analysis_open(&analysis, &result, selection, &error) &&
                check_output(values[OUTPUT], path, &error) &&
                write_report(&report, render, values[OUTPUT], &error);
    if (!done)
        say("%s", error.message);
    analysis_free(&analysis);
    result_free(&result);
    free(path);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb report_verb = {
    .name = "report",
    .usage = "FILE [VIEW] [OPTIONS]",
    .summary = "Show a result as text, JSON or CSV\n\n"
               "If the run was killed before it wrote FILE, this merges what its nodes left.",
    .examples = "  eaves report profile.eaves\n"
                "  eaves report profile.eaves top-down --rank 3\n"
                "  eaves report profile.eaves mpi --format csv -o mpi.csv\n"
                "  eaves report profile.eaves --format json\n",
    .options = options,
    .more_help = list_views,
    .run = run,
};
