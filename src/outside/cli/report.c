#include <stdlib.h>
#include <string.h>

#include "analysis/shapes.h"
#include "base/text.h"
#include "cli/results.h"
#include "cli/verb.h"
#include "node/recover.h"
#include "passes/advice/advice.h"
#include "passes/advice/patch.h"
#include "passes/advice/trial.h"
#include "passes/listing/listing.h"
#include "passes/roofline/roofline.h"
#include "report/report.h"
#include "sources/cpu/cpu.h"
#include "sources/timers/timer_rows.h"
#include "sources/timers/timers.h"

#define DEFAULT_LIMIT 40

enum {
    REGION,
    RANK,
    UNDER,
    FROM,
    TO,
    FORMAT,
    OUTPUT,
    LIMIT,
    LOOPS,
    WALL,
    FOLD,
    NO_FOLD,
    ASSEMBLY,
    METRIC,
    SORT,
    TIMER,
    CALL_PATHS,
    BUILD,
    ALLOW_ROUNDING
};

static const struct verb_option options[] = {
    [REGION] = {"region", 0, "NAME",
                "Only this region; Global leaves out MPI's start-up and shutdown"},
    [RANK] = {"rank", 0, "N", "Only this MPI rank, or a range such as 4-7"},
    [UNDER] = {"under", 0, "FUNCTION", "Only this function and what it calls"},
    [FROM] = {"from", 0, "S", "Only the CPU time from so many seconds after the run began"},
    [TO] = {"to", 0, "S", "Only the CPU time up to then"},
    [FORMAT] = {"format", 0, "FORMAT",
                "text (the default), json, csv, html; svg (roofline); patch (advice)"},
    [OUTPUT] = {"output", 'o', "OUT", "Write to this file, not to stdout"},
    [LIMIT] = {"limit", 0, "N", "Rows of a text view (40; 0 shows all). JSON and CSV have all"},
    [LOOPS] = {"loops", 0, NULL, "Show loops as nodes of the call trees"},
    [WALL] = {"wall", 0, NULL,
              "Show wall time in the call trees, with blocked time, and not CPU time"},
    [FOLD] = {"fold", 0, NULL,
              "Give a library's time to the call that you made, as the summary does"},
    [NO_FOLD] = {"no-fold", 0, NULL, "Show the libraries' own functions in the summary too"},
    [ASSEMBLY] = {"assembly", 0, NULL, "For source: the machine code of the hottest loops"},
    [METRIC] = {"metric", 0, "NAME",
                "For timers: TIME (in text the default), or one of the run's events"},
    [SORT] = {"sort", 0, "KEY",
              "For timers: inclusive, exclusive, calls, subroutines, or per-call"},
    [TIMER] = {"timer", 0, "NAME", "For timers: this one, across all ranks and threads"},
    [CALL_PATHS] = {"call-paths", 0, NULL, "For timers: also each path of them"},
    [BUILD] = {"build", 0, "DIR", "For advice: try its directives with this compile_commands.json"},
    [ALLOW_ROUNDING] = {"allow-rounding", 0, NULL,
                        "For advice: let the patch's flags change rounding"},
    {0},
};

static enum timer_order order_named(const char *name)
{
    static const char *const names[TIMER_ORDER_COUNT] = {
        "inclusive", "exclusive", "calls", "subroutines", "per-call", "exclusive-per-call"};
    for (enum timer_order order = 0; order < TIMER_ORDER_COUNT; order++)
        if (!name || !strcasecmp(name, names[order]))
            return order;
    usage_error(&report_verb,
                "cannot sort by \"%s\"; choose inclusive, exclusive, calls, subroutines, per-call "
                "or exclusive-per-call",
                name);
}

static struct timer_query query_of(const struct arguments *arguments, const struct view *view,
                                   bool is_text)
{
    const char *const *values = arguments->values;
    bool shows_timers = view == &timers_view;
    for (int option = METRIC; option <= CALL_PATHS; option++)
        if (values[option] && !shows_timers)
            usage_error(arguments->verb, "--%s is for the timers view", options[option].name);
    return (struct timer_query){values[METRIC] ? values[METRIC]
                                : is_text      ? TIME_METRIC
                                               : NULL,
                                values[TIMER], order_named(values[SORT]), values[CALL_PATHS],
                                .uses_samples = shows_timers};
}

/* NULL for the summary. */
static const struct view *view_asked(const char *name)
{
    if (view_named(name) || !strcasecmp(name, "summary"))
        return view_named(name);
    char *known = text_copy("summary");
    EACH_VIEW (view)
        if (view->name)
            text_append(&known, ", %s", view->name);
    usage_error(&report_verb, "unknown view \"%s\"; choose one of %s", name, known);
}

static double option_seconds(const struct arguments *arguments, int option, double otherwise)
{
    const char *text = arguments->values[option];
    char *end = NULL;
    double time = text ? strtod(text, &end) : otherwise;
    if (text && (end == text || !text_matches(end, "*([ ])?([sS])*([ ])", 0) || !(time >= 0) ||
                 isinf(time)))
        usage_error(arguments->verb,
                    "--%s takes seconds since the run began, such as 2.5, not \"%s\"",
                    options[option].name, text);
    return time;
}

static void refuse_cut(const struct query *query)
{
    char *views = text_copy("summary");
    EACH_VIEW (view)
        if (view->name && view_follows(view, query))
            text_append(&views, ", %s", view->name);
    usage_error(&report_verb, "%s cut only the views %s; for others, use --region",
                query->has_stretch ? "--from and --to can" : "--under can", views);
}

static void read_shape(const struct arguments *arguments, renderer *render, struct query *query)
{
    const char *const *values = arguments->values;
    query->under = values[UNDER];
    query->has_stretch = values[FROM] || values[TO];
    query->from = option_seconds(arguments, FROM, 0);
    query->to = option_seconds(arguments, TO, INFINITY);
    query->folding = values[NO_FOLD] ? FOLD_NEVER : values[FOLD] ? FOLD_ALWAYS : FOLD_IN_SUMMARY;
    query->shortens_names = render == report_text;
    query->is_summary = render == report_text && !query->view;
    query->names_constructs = render == report_text &&
                              (!query->view || query->view == &functions_view ||
                               query->view == &top_down_view || query->view == &bottom_up_view) &&
                              !query->shows_loops;
    if (query->to <= query->from)
        usage_error(arguments->verb,
                    "--to must be later than --from, which is 0 if it is not given");
    if (query->has_stretch && values[WALL])
        usage_error(arguments->verb, "--from and --to cut only CPU time; leave out --wall");
    if ((cuts_of(query) || values[FOLD]) && (render == report_html || render == report_svg))
        usage_error(arguments->verb,
                    "--under, --from, --to and --fold are for text, JSON and CSV; on the page, "
                    "drag on the timeline or open the flame graph");
    if (query->view && !view_follows(query->view, query))
        refuse_cut(query);
}

static bool has_chart(const struct analysis *analysis, struct error *error)
{
    struct table table = *analysis_get(analysis, &roofline_view);
    return roofline_of(analysis)->charts.count ||
           fail(error, "there is no roofline to draw. %s",
                table.count ? analysis_get(analysis, &machine_view)->when_empty : table.when_empty);
}

/* The diff alone goes to the stream, so that it can be piped. */
static void report_patch(const struct report *report)
{
    const struct patch *patch = patch_of(report->analysis);
    patch_print(report->analysis, report->stream);
    if (patch->directives)
        say("apply with `patch -p1` in %s%s%s; by the model, the run is then %.2f times as fast",
            *patch->folder ? patch->folder : "/",
            *patch->flags ? ", and compile and link with " : "", patch->flags, patch->speedup);
    else
        say("no directive is both safe and worth having; the advice view says why");
    if (text_matches(patch->flags, "-fopenmp?( *)", 0))
        say("-fopenmp also wakes any OpenMP lines that the sources have, and puts Fortran's local "
            "arrays on the stack: use `ulimit -s unlimited`");
}

static bool has_advice(const struct analysis *analysis, struct error *error)
{
    return patch_table(analysis).count ||
           fail(error, "there is no patch. %s", analysis_get(analysis, &advice_view)->when_empty);
}

static void check_advice_options(const struct arguments *arguments, renderer *render,
                                 const struct view *view)
{
    if (render == report_patch && view != &advice_view)
        usage_error(arguments->verb, "only the advice view has the format patch; use `eaves report "
                                     "FILE advice --format patch`");
    for (int option = BUILD; option <= ALLOW_ROUNDING; option++)
        if (arguments->values[option] && view != &advice_view && (view || render == report_text))
            usage_error(arguments->verb, "--%s is for the advice view", options[option].name);
}

static int run(const struct arguments *arguments)
{
    static const struct format formats[] = {{"text", report_text},
                                            {"json", report_json},
                                            {"csv", report_csv},
                                            {"svg", report_svg},
                                            {"html", report_html},
                                            {"patch", report_patch},
                                            {0}};
    const char *const *values = arguments->values;
    if (arguments->rest_count < 1 || arguments->rest_count > 2)
        usage_error(arguments->verb, "name one result, and at most one view");
    renderer *render = format_named(arguments->verb, formats, values[FORMAT]);
    struct query selection = selection_of(arguments, REGION, RANK);
    struct analysis analysis = {0};
    struct report report = {
        .analysis = &analysis,
        .view = arguments->rest[1] ? view_asked(arguments->rest[1]) : NULL,
        .limit = (size_t)option_number(arguments, LIMIT, 0, INT32_MAX, DEFAULT_LIMIT)};
    if (render == report_svg && report.view && report.view != &roofline_view)
        usage_error(arguments->verb, "only the roofline view has the format svg");
    check_advice_options(arguments, render, report.view);
    selection.allows_rounding = values[ALLOW_ROUNDING];
    struct timer_query query = query_of(arguments, report.view, render == report_text);
    if (values[WALL] && report.view != &top_down_view && report.view != &bottom_up_view)
        usage_error(arguments->verb, "--wall is for the views top-down and bottom-up");
    selection.shows_loops = values[LOOPS];
    selection.shows_wall_time = values[WALL];
    if (values[ASSEMBLY] && report.view != &source_view)
        usage_error(arguments->verb, "--assembly is for the source view");
    selection.view = report.view = values[ASSEMBLY] ? &assembly_view : report.view;
    read_shape(arguments, render, &selection);
    selection.options = &query;
    char *path = find_result(arguments->rest[0]);
    report.path = path;
    struct result result;
    struct error error;
    bool done = recover_and_read(path, &result, &error) &&
                (!values[BUILD] || trial_run(&result, selection, values[BUILD], &error)) &&
                analysis_open(&analysis, &result, selection, &error);
    report.withheld = done && values[OUTPUT] ? result_withheld_mode(&result, values[OUTPUT]) : 0;
    done = done && timers_check_query(&analysis, &query, &error) &&
           (render != report_svg || has_chart(&analysis, &error)) &&
           (render != report_patch || has_advice(&analysis, &error)) &&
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
    .summary = "Show a result as text, JSON, CSV, HTML, SVG or a patch\n\n"
               "If the run was killed before it wrote FILE, this merges what its nodes left.",
    .examples = "  eaves report profile.eaves\n"
                "  eaves report profile.eaves top-down --rank 3 --loops\n"
                "  eaves report profile.eaves functions --under solve --from 2.5\n"
                "  eaves report profile.eaves mpi --format csv -o mpi.csv\n"
                "  eaves report profile.eaves timers --metric PAPI_FP_INS --timer solve\n"
                "  eaves report profile.eaves advice --format patch --build build | patch -p1\n"
                "  eaves report profile.eaves --format json\n"
                "  eaves report profile.eaves --format html -o profile.html\n",
    .options = options,
    .takes_view = true,
    .run = run,
};
