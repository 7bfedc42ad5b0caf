#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/results.h"
#include "compare/comparison.h"
#include "report/comparison.h"
#include "segment/layout.h"

#define DEFAULT_LIMIT 10
#define DEFAULT_TOLERANCE 5

enum { REGION, TAG, STRONG, WEAK, TOLERANCE, FORMAT, OUTPUT, BADGE, LIMIT };

static const struct verb_option options[] = {
    [REGION] = {"region", 0, "NAME", "The region to compare (Global)"},
    [TAG] = {"tag", 0, "KEY=VALUE", "Only runs with this tag; may be repeated"},
    [STRONG] = {"strong", 0, NULL, "All sizes solve the same problem"},
    [WEAK] = {"weak", 0, NULL, "The problem grows with the threads"},
    [TOLERANCE] = {"tolerance", 0, "PERCENT",
                   "The noise in times and efficiencies from run to run (5)"},
    [FORMAT] = {"format", 0, "FORMAT", "text (the default), json or html"},
    [OUTPUT] = {"output", 'o', "OUT", "Write to this file, not to stdout"},
    [BADGE] = {"badge", 0, "FILE", "Also write an SVG badge of the latest, largest run"},
    [LIMIT] = {"limit", 0, "N", "Rows of a text table (10; 0 shows all)"},
    {0},
};

struct input {
    const char *path, *experiment;
    bool was_named; /* else it was found in a folder, and may be anything */
};
typedef LIST(struct input) input_list;

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static bool may_be_run(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && name[0] != '.' && (!strcmp(dot, RESULT_SUFFIX) || !strcasecmp(dot, ".json"));
}

/* Each folder with runs is an experiment, named by its path below the one that was given. */
static void add_folder(struct comparison *comparison, input_list *inputs, char *folder,
                       bool is_alone)
{
    FTS *walk = memory_check(
        fts_open((char *[]){folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_entries));
    size_t skipped = is_alone ? strlen(folder) + !text_ends_with(folder, "/") : 0;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool is_run = entry->fts_info == FTS_F && may_be_run(entry->fts_name);
        int length = MAX((int)(entry->fts_pathlen - entry->fts_namelen) - 1 - (int)skipped, 0);
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        if (entry->fts_info == FTS_DNR)
            LIST_ADD(comparison->warnings)->text = *LIST_ADD(comparison->texts) =
                text_valid(COMPARISON_TEXT("Left out: cannot read %s: %s.", entry->fts_path,
                                           strerror(entry->fts_errno)));
        if (is_run)
            *LIST_ADD(*inputs) =
                (struct input){COMPARISON_TEXT("%s", entry->fts_path),
                               COMPARISON_TEXT("%.*s", length, entry->fts_path + skipped), false};
    }
    fts_close(walk);
    comparison->is_of_folder = true;
}

static input_list find_inputs(const struct arguments *arguments, struct comparison *comparison)
{
    input_list inputs = {0};
    for (char **word = arguments->rest; *word; word++) {
        struct stat status;
        if (!stat(*word, &status) && S_ISDIR(status.st_mode))
            add_folder(comparison, &inputs, *word, arguments->rest_count == 1);
        else
            *LIST_ADD(inputs) =
                (struct input){*LIST_ADD(comparison->texts) = find_result(*word), "", true};
    }
    if (!comparison->is_of_folder && inputs.count < 2)
        usage_error(arguments->verb, "name at least two runs, or a folder of them");
    return inputs;
}

static bool has_tags(const struct arguments *arguments, const struct result *result)
{
    LIST_EACH (given, arguments->given) {
        size_t length = strcspn(given->value, "=");
        bool is_found = given->option != TAG;
        LIST_EACH (tag, result->tags)
            is_found |= strlen(tag->key) == length && !strncmp(tag->key, given->value, length) &&
                        (!given->value[length] || !strcmp(tag->value, given->value + length + 1));
        if (!is_found)
            return false;
    }
    return true;
}

static bool add_run(const struct arguments *arguments, struct comparison *comparison,
                    const struct input *input, struct error *error)
{
    const char *const *values = arguments->values;
    struct subject subject;
    if (!check_output(values[OUTPUT], input->path, error) && input->was_named)
        return false;
    bool is_open =
        subject_open(&subject, input->path, values[REGION] ? values[REGION] : GLOBAL_NAME, error);
    if (is_open && has_tags(arguments, &subject.result))
        *LIST_ADD(comparison->runs) = digest_of(&subject, input->path, input->experiment);
    if (!is_open && !input->was_named)
        LIST_ADD(comparison->warnings)->text = *LIST_ADD(comparison->texts) =
            text_valid(COMPARISON_TEXT("Left out: %s.", error->message));
    subject_free(&subject);
    return is_open ? check_output(values[OUTPUT], input->path, error) &&
                         check_output(values[BADGE], input->path, error)
                   : !input->was_named;
}

static bool add_runs(const struct arguments *arguments, struct comparison *comparison,
                     struct error *error)
{
    input_list inputs = find_inputs(arguments, comparison);
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < inputs.count; i++) {
        progress("Reading runs", i, inputs.count);
        is_sound = add_run(arguments, comparison, &inputs.items[i], error);
    }
    progress("", 0, 0);
    free(inputs.items);
    if (!is_sound || comparison->runs.count >= (comparison->is_of_folder ? 1 : 2))
        return is_sound;
    if (comparison->warnings.count)
        return fail(error, "no run could be read. %s", comparison->warnings.items->text);
    return fail(error,
                arguments->values[TAG]
                    ? "too few runs have those tags; `eaves report FILE tags` lists a run's"
                    : "there is no run there; give a folder with results or TALP's JSON files");
}

static int run(const struct arguments *arguments)
{
    static const struct format formats[] = {{"text", report_comparison_text},
                                            {"json", report_comparison_json},
                                            {"html", report_comparison_html},
                                            {0}};
    const char *const *values = arguments->values;
    if (values[STRONG] && values[WEAK])
        usage_error(arguments->verb, "give only one of --strong and --weak");
    renderer *render = format_named(arguments->verb, formats, values[FORMAT]);
    struct comparison comparison = {
        .mode = values[STRONG] ? SCALING_STRONG
                : values[WEAK] ? SCALING_WEAK
                               : SCALING_GUESSED,
        .tolerance = (double)option_number(arguments, TOLERANCE, 0, 100, DEFAULT_TOLERANCE) / 100};
    struct report report = {
        .comparison = &comparison,
        .limit = (size_t)option_number(arguments, LIMIT, 0, INT32_MAX, DEFAULT_LIMIT)};
    struct error error;
    bool done = add_runs(arguments, &comparison, &error);
    if (done)
        comparison_analyse(&comparison);
    done =
        done && write_report(&report, render, values[OUTPUT], &error) &&
        (!values[BADGE] || write_report(&report, report_comparison_badge, values[BADGE], &error));
    if (!done)
        say("%s", error.message);
    for (size_t i = 0; done && values[OUTPUT] && i < comparison.warnings.count; i++)
        say("%s", comparison.warnings.items[i].text);
    comparison_free(&comparison);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb compare_verb = {
    .name = "compare",
    .usage = "FILE... | FOLDER [OPTIONS]",
    .summary =
        "Show what changed between runs, how they scale, or their history\n\n"
        "Two runs give the changes from the first to the second. Different sizes give a scaling\n"
        "table. A folder gives both the history and the scaling of each folder in it.\n"
        "A run is a result, or a JSON file of TALP's.",
    .examples = "  eaves compare before.eaves after.eaves\n"
                "  eaves compare n1.eaves n2.eaves n4.eaves --strong\n"
                "  eaves compare runs/ --format html -o index.html --badge badge.svg\n",
    .options = options,
    .run = run,
};
