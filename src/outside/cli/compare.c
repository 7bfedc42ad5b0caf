#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/results.h"
#include "compare/comparison.h"
#include "compare/kinship.h"
#include "compare/ranking.h"
#include "report/comparison.h"
#include "report/ranking.h"
#include "segment/layout.h"

#define DEFAULT_LIMIT 10
#define DEFAULT_TOLERANCE 5

/* Those up to BADGE ask for a comparison, and those from RANKING on for the ranking. From PROGRAM
 * on they are in the order of enum grouping. */
enum {
    REGION,
    STRONG,
    WEAK,
    TOLERANCE,
    BADGE,
    TAG,
    FORMAT,
    OUTPUT,
    LIMIT,
    RANKING,
    BY,
    PROGRAM,
    USER,
    ACCOUNT,
    CAUSE
};

static const struct verb_option options[] = {
    [REGION] = {"region", 0, "NAME", "The region to compare (Global)"},
    [STRONG] = {"strong", 0, NULL, "All sizes solve the same problem"},
    [WEAK] = {"weak", 0, NULL, "The problem grows with the threads"},
    [TOLERANCE] = {"tolerance", 0, "PERCENT",
                   "The noise in times and efficiencies from run to run (5)"},
    [BADGE] = {"badge", 0, "FILE", "Also write an SVG badge of the latest, largest run"},
    [TAG] = {"tag", 0, "KEY=VALUE", "Only runs with this tag; may be repeated"},
    [FORMAT] = {"format", 0, "FORMAT", "text (the default), json or html; csv for the ranking"},
    [OUTPUT] = {"output", 'o', "OUT", "Write to this file, not to stdout"},
    [LIMIT] = {"limit", 0, "N", "Rows of a text table (10; 0 shows all)"},
    [RANKING] = {"ranking", 0, NULL, "Rank by lost core-hours, even if all are of one program"},
    [BY] = {"by", 0, "WHAT", "Rank only by program, user, account, cause or run"},
    [PROGRAM] = {"program", 0, "NAME", "Rank only this program's runs, and list them"},
    [USER] = {"user", 0, "NAME", "Likewise for a user"},
    [ACCOUNT] = {"account", 0, "NAME", "Likewise for an account"},
    [CAUSE] = {"cause", 0, "KIND", "Likewise for a cause, such as idle_cores"},
    {0},
};

static const struct format comparison_formats[] = {{"text", report_comparison_text},
                                                   {"json", report_comparison_json},
                                                   {"html", report_comparison_html},
                                                   {0}};
static const struct format ranking_formats[] = {{"text", report_ranking_text},
                                                {"json", report_ranking_json},
                                                {"html", report_ranking_html},
                                                {"csv", report_ranking_csv},
                                                {0}};

/* The command line, checked; and what it leads to. */
struct request {
    const struct arguments *arguments;
    bool asks_for_comparison, asks_for_ranking;
    int ranked_table; /* or NONE */
    size_t limit;
    double tolerance;
    text_list tags;
    struct inputs inputs;
    struct survey survey;
};

static const char *first_given(const struct arguments *arguments, int from, int to)
{
    for (int option = from; option <= to; option++)
        if (arguments->values[option])
            return options[option].name;
    return NULL;
}

static int ranked_table_of(const struct arguments *arguments)
{
    static const char *const words[] = {[BY_PROGRAM] = "program?(s)",
                                        [BY_USER] = "user?(s)",
                                        [BY_ACCOUNT] = "account?(s)",
                                        [BY_CAUSE] = "cause?(s)",
                                        [RANKED_RUNS] = "run?(s)"};
    const char *word = arguments->values[BY];
    for (int table = 0; word && table < (int)LENGTH(words); table++)
        if (text_matches(word, words[table], FNM_CASEFOLD))
            return table;
    if (word)
        usage_error(arguments->verb, "--by takes program, user, account, cause or run, not \"%s\"",
                    word);
    return NONE;
}

static struct request request_of(const struct arguments *arguments)
{
    const char *const *values = arguments->values;
    if (values[STRONG] && values[WEAK])
        usage_error(arguments->verb, "give only one of --strong and --weak");
    const char *of_comparison = first_given(arguments, REGION, BADGE);
    const char *of_ranking =
        format_named(arguments->verb, ranking_formats, values[FORMAT]) == report_ranking_csv
            ? "format csv"
            : first_given(arguments, RANKING, CAUSE);
    if (of_comparison && of_ranking)
        usage_error(arguments->verb,
                    "--%s compares runs of one program, and --%s ranks jobs; leave one out",
                    of_comparison, of_ranking);
    struct request request = {
        arguments,
        of_comparison,
        of_ranking,
        ranked_table_of(arguments),
        (size_t)option_number(arguments, LIMIT, 0, INT32_MAX, DEFAULT_LIMIT),
        .tolerance = (double)option_number(arguments, TOLERANCE, 0, 100, DEFAULT_TOLERANCE) / 100};
    LIST_EACH (given, arguments->given)
        if (given->option == TAG)
            text_list_copy(&request.tags, given->value);
    return request;
}

static void find_inputs(struct request *request, bool follows_links)
{
    const struct arguments *arguments = request->arguments;
    survey_free(&request->survey);
    inputs_free(&request->inputs);
    for (char **word = arguments->rest; *word; word++) {
        struct stat status;
        char *path = find_result(*word);
        if (!stat(*word, &status) && S_ISDIR(status.st_mode))
            inputs_add_folder(&request->inputs, *word, arguments->rest_count == 1, follows_links);
        else
            inputs_add_file(&request->inputs, path);
        free(path);
    }
    if (!request->inputs.has_folder && arguments->rest_count < 2 - request->asks_for_ranking)
        usage_error(arguments->verb, "name at least two runs, or a folder of them");
}

static bool survey_inputs(struct request *request, struct error *error)
{
    return survey_read(&request->survey, &request->inputs, &request->tags, error);
}

static bool rank(struct request *request, struct error *error)
{
    const struct arguments *arguments = request->arguments;
    const char *output = arguments->values[OUTPUT];
    LIST_EACH (input, request->inputs.files)
        if ((input->was_named || !input->is_talp) && !check_output(output, input->path, error))
            return false;
    struct ranking ranking = {0};
    memcpy(ranking.only, &arguments->values[PROGRAM], sizeof ranking.only);
    bool done = ranking_analyse(&ranking, &request->survey, error);
    struct table table = ranking_table(&ranking, MAX(request->ranked_table, 0));
    struct report report = {.ranking = &ranking,
                            .table = request->ranked_table == NONE ? NULL : &table,
                            .limit = request->limit};
    renderer *render = format_named(arguments->verb, ranking_formats, arguments->values[FORMAT]);
    done = done && write_report(&report, render, output, error);
    if (done && (output || render == report_ranking_csv)) {
        LIST_EACH (warning, ranking.warnings)
            say("%s", *warning);
        LIST_EACH (sentence, ranking.left_out)
            say("Left out: %s.", *sentence);
    }
    ranking_free(&ranking);
    return done;
}

/* What lies in a folder is opened only if the survey came through it. Another user's spool is not
 * the reader's to merge. */
static bool open_run(const struct request *request, const struct input *input,
                     struct subject *subject, struct error *error)
{
    const char *region = request->arguments->values[REGION];
    region = region ? region : GLOBAL_NAME;
    const char *fault =
        input->was_named
            ? NULL
            : survey_fault(&request->survey, (size_t)(input - request->inputs.files.items));
    if (fault)
        return fail(error, "%s", fault);
    return input->was_named || input->owner == geteuid()
               ? subject_open(subject, input->path, region, error)
               : subject_open_as_stored(subject, input->path, region, error);
}

static bool add_run(const struct request *request, struct comparison *comparison,
                    const struct input *input, struct error *error)
{
    const char *const *values = request->arguments->values;
    struct subject subject = {0};
    if (!check_output(values[OUTPUT], input->path, error) && input->was_named)
        return false;
    bool is_open = open_run(request, input, &subject, error);
    if (is_open && result_has_tags(&subject.result, &request->tags))
        *LIST_ADD(comparison->runs) = digest_of(&subject, input->path, input->experiment);
    if (!is_open && !input->was_named)
        LIST_ADD(comparison->warnings)->text = *LIST_ADD(comparison->texts) =
            text_valid(COMPARISON_TEXT("Left out: %s.", error->message));
    subject_free(&subject);
    return is_open ? check_output(values[OUTPUT], input->path, error) &&
                         check_output(values[BADGE], input->path, error)
                   : !input->was_named;
}

static bool add_runs(const struct request *request, struct comparison *comparison,
                     struct error *error)
{
    const struct inputs *inputs = &request->inputs;
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < inputs->files.count; i++) {
        progress("Comparing runs", i, inputs->files.count);
        is_sound = add_run(request, comparison, &inputs->files.items[i], error);
    }
    progress("", 0, 0);
    if (inputs->linked_folders)
        LIST_ADD(comparison->warnings)->text = COMPARISON_TEXT(
            "Other users' links to folders are not followed: %zu.", inputs->linked_folders);
    if (!is_sound || comparison->runs.count >= (comparison->is_of_folder ? 1 : 2))
        return is_sound;
    if (comparison->warnings.count)
        return fail(error, "no run could be read. %s", comparison->warnings.items->text);
    return fail(error,
                request->tags.count
                    ? "too few runs have those tags; `eaves report FILE tags` lists a run's"
                    : "there is no run there; give a folder with results or TALP's JSON files");
}

static bool compare(struct request *request, struct error *error)
{
    const char *const *values = request->arguments->values;
    if (request->inputs.linked_folders) {
        find_inputs(request, true);
        if (!survey_inputs(request, error))
            return false;
    }
    struct comparison comparison = {.mode = values[STRONG] ? SCALING_STRONG
                                            : values[WEAK] ? SCALING_WEAK
                                                           : SCALING_GUESSED,
                                    .tolerance = request->tolerance,
                                    .is_of_folder = request->inputs.has_folder};
    struct report report = {.comparison = &comparison, .limit = request->limit};
    renderer *render = format_named(request->arguments->verb, comparison_formats, values[FORMAT]);
    bool done = add_runs(request, &comparison, error);
    if (done)
        comparison_analyse(&comparison);
    done = done && write_report(&report, render, values[OUTPUT], error) &&
           (!values[BADGE] || write_report(&report, report_comparison_badge, values[BADGE], error));
    for (size_t i = 0; done && values[OUTPUT] && i < comparison.warnings.count; i++)
        say("%s", comparison.warnings.items[i].text);
    comparison_free(&comparison);
    return done;
}

static bool answer(struct request *request, struct error *error)
{
    find_inputs(request, false);
    bool is_pair = !request->inputs.has_folder && request->inputs.files.count == 2;
    if (is_pair && !request->asks_for_ranking)
        return compare(request, error);
    if (!survey_inputs(request, error))
        return false;
    return request->asks_for_ranking ||
                   (!request->asks_for_comparison && are_unrelated_jobs(&request->survey))
               ? rank(request, error)
               : compare(request, error);
}

static int run(const struct arguments *arguments)
{
    struct request request = request_of(arguments);
    struct error error;
    bool done = answer(&request, &error);
    if (!done)
        say("%s", error.message);
    survey_free(&request.survey);
    inputs_free(&request.inputs);
    text_list_free(&request.tags);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb compare_verb = {
    .name = "compare",
    .usage = "FILE... | FOLDER [OPTIONS]",
    .summary =
        "Show what changed between runs and how they scale, or rank jobs by their loss\n\n"
        "Two runs give the changes from the first to the second. Different sizes give a scaling\n"
        "table. A folder gives both the history and the scaling of each folder in it.\n"
        "Jobs of different programs are ranked instead, by the core-hours that they lose.\n"
        "A run is a result, or a JSON file of TALP's.",
    .examples = "  eaves compare before.eaves after.eaves\n"
                "  eaves compare n1.eaves n2.eaves n4.eaves --strong\n"
                "  eaves compare runs/ --format html -o index.html --badge badge.svg\n"
                "  eaves compare jobs/ --ranking\n"
                "  eaves compare jobs/ --program lmp\n",
    .options = options,
    .run = run,
};
