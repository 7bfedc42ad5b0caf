#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/results.h"
#include "compare/checks.h"
#include "report/comparison.h"
#include "segment/layout.h"

#define LARGEST_RULES ((size_t)1 << 20)

enum { BASELINE, RULES, REGION, FORMAT, OUTPUT, SUMMARY };

static const struct verb_option options[] = {
    [BASELINE] = {"baseline", 'b', "FILE", "The run that \"baseline\" stands for"},
    [RULES] = {"rules", 0, "FILE", "More thresholds, one on each line; # starts a comment"},
    [REGION] = {"region", 0, "NAME", "Only this region"},
    [FORMAT] = {"format", 0, "FORMAT", "text (the default), markdown or json"},
    [OUTPUT] = {"output", 'o', "OUT", "Write to this file, not to stdout"},
    [SUMMARY] = {"summary", 0, "FILE", "Also write the Markdown summary there"},
    {0},
};

/* `place` is for messages. */
static void add_threshold(const struct arguments *arguments, struct checks *checks,
                          const char *text, const char *place)
{
    const char *region = arguments->values[REGION];
    struct threshold *threshold = LIST_ADD(checks->thresholds);
    struct error error;
    if (!threshold_read(threshold, text, region ? region : GLOBAL_NAME, &error))
        usage_error(arguments->verb, "%s%s", place, error.message);
    if (threshold->uses_baseline && !arguments->values[BASELINE])
        usage_error(arguments->verb, "%s\"%.200s\" needs --baseline FILE", place, threshold->text);
}

/* A name in brackets may hold a #. */
static char *without_comment(char *line)
{
    line += strspn(line, " \t");
    char *open = strpbrk(line, "[#"), *close = open && *open == '[' ? strstr(open, "].") : NULL;
    char *comment = strchr(close ? close : line, '#');
    if (comment)
        *comment = '\0';
    return line;
}

static void add_rules(const struct arguments *arguments, struct checks *checks, const char *path)
{
    char *lines = file_read_text(path, LARGEST_RULES), *rest = lines;
    if (!lines && (errno == EFBIG || errno == EILSEQ))
        usage_error(arguments->verb, "%s holds no rules: save it as UTF-8 text of at most 1 MiB",
                    path);
    if (!lines)
        usage_error(arguments->verb, "cannot read %s: %s", path, strerror(errno));
    for (int number = 1; *rest; number++) {
        const char *text = without_comment(text_next_line(&rest));
        if (*text)
            add_threshold(arguments, checks, text,
                          text_list_format(&checks->texts, "%s:%d: ", path, number));
    }
    free(lines);
}

static void add_thresholds(const struct arguments *arguments, struct checks *checks)
{
    LIST_EACH (given, arguments->given)
        if (given->option == RULES)
            add_rules(arguments, checks, given->value);
    for (int i = 1; i < arguments->rest_count; i++)
        add_threshold(arguments, checks, arguments->rest[i], "");
    if (!arguments->rest_count || !checks->thresholds.count)
        usage_error(arguments->verb,
                    "name a run and a threshold, such as 'efficiency.parallel >= 0.8'");
}

static bool open_run(const struct arguments *arguments, struct subject *subject, const char *name,
                     struct error *error)
{
    char *path = find_result(name);
    bool is_open = check_output(arguments->values[OUTPUT], path, error) &&
                   check_output(arguments->values[SUMMARY], path, error) &&
                   subject_open(subject, path, arguments->values[REGION], error);
    free(path);
    return is_open;
}

static int run(const struct arguments *arguments)
{
    static const struct format formats[] = {{"text", report_checks_text},
                                            {"markdown", report_checks_markdown},
                                            {"json", report_checks_json},
                                            {0}};
    const char *const *values = arguments->values;
    renderer *render = format_named(arguments->verb, formats, values[FORMAT]);
    static struct checks checks;
    struct subject own = {0}, baseline = {0};
    struct report report = {.checks = &checks};
    struct error error;
    add_thresholds(arguments, &checks);
    bool done = open_run(arguments, &own, arguments->rest[0], &error) &&
                (!values[BASELINE] || open_run(arguments, &baseline, values[BASELINE], &error));
    if (done)
        checks_run(&checks, &own, values[BASELINE] ? &baseline : NULL);
    done = done && write_report(&report, render, values[OUTPUT], &error) &&
           (!values[SUMMARY] ||
            write_report(&report, report_checks_markdown, values[SUMMARY], &error));
    if (!done || (checks.failed && values[OUTPUT]))
        say("%s", done ? checks.verdict : error.message);
    done &= !checks.failed;
    checks_free(&checks);
    subject_free(&own);
    subject_free(&baseline);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb check_verb = {
    .name = "check",
    .usage = "FILE THRESHOLD... [OPTIONS]",
    .summary =
        "Hold a run to thresholds, and exit with 1 if one fails\n\n"
        "A threshold is a figure, one of < <= == != >= >, and a number or baseline [+- NUMBER].\n"
        "A figure is a key of the JSON report: run.KEY, TABLE[NAME].KEY, or only a KEY of the\n"
        "region Global. One that was not measured fails, as does a run that was killed or failed.",
    .examples =
        "  eaves check profile.eaves 'efficiency.parallel >= 0.8' 'run.elapsed_s < 2 min'\n"
        "  eaves check new.eaves -b old.eaves 'regions[solve].elapsed_s <= baseline + 10%'\n"
        "  eaves check new.eaves -b old.eaves 'functions[sweep].flops == baseline'\n"
        "  eaves check new.eaves --rules limits.txt --summary summary.md\n",
    .options = options,
    .run = run,
};
