#include "cli/results.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "base/text.h"
#include "result/result.h"

#define SUMMARY_ROWS 10

char *find_result(const char *name)
{
    struct stat status;
    char *with_suffix = result_name(name), *spools = text_format("%s.d", with_suffix);
    bool exists = !access(with_suffix, F_OK) || !access(spools, F_OK);
    free(spools);
    if (exists && (stat(name, &status) || !S_ISREG(status.st_mode) || status.st_mode & S_IXUSR))
        return with_suffix;
    free(with_suffix);
    return text_copy(name);
}

bool check_output(const char *output, const char *result, struct error *error)
{
    struct stat source, target;
    if (output && (text_ends_with(output, RESULT_SUFFIX) ||
                   (!stat(output, &target) && !stat(result, &source) &&
                    source.st_dev == target.st_dev && source.st_ino == target.st_ino)))
        return fail(error,
                    "%s names a result, and a report must not replace one; give -o another name",
                    output);
    return true;
}

renderer *format_named(const struct verb *verb, const struct format *formats, const char *name)
{
    char *known = NULL;
    for (const struct format *format = formats; format->name; format++) {
        if (!name || !strcasecmp(format->name, name)) {
            free(known);
            return format->render;
        }
        text_append(&known, "%s%s", !known ? "" : format[1].name ? ", " : " or ", format->name);
    }
    usage_error(verb, "unknown format \"%s\"; choose %s", name, known);
}

struct query selection_of(const struct arguments *arguments, int region, int ranks)
{
    struct query selection = {arguments->values[region], NONE, .last_rank = NONE};
    const char *text = arguments->values[ranks];
    id_list list = {0};
    if (!text)
        return selection;
    if (!text_read_ranges(text, &list) || strchr(text, ','))
        usage_error(arguments->verb,
                    "--rank takes a whole number from 0, or a range such as 4-7, not \"%s\"", text);
    selection.rank = MIN(list.items[0], list.items[list.count - 1]);
    selection.last_rank = MAX(list.items[0], list.items[list.count - 1]);
    free(list.items);
    return selection;
}

static size_t terminal_width(FILE *stream)
{
    struct winsize size = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    return MAX(size.ws_col, REPORT_WIDTH);
}

bool write_report(struct report *report, renderer *render, const char *output, struct error *error)
{
    struct output file;
    signal(SIGXFSZ, SIG_IGN);
    if (output_open(&file, output, report->withheld)) {
        report->stream = file.stream;
        report->width = terminal_width(report->stream);
        render(report);
        if (output_close(&file))
            return true;
    }
    return fail(error, "cannot write %s: %s; choose another place with -o OUT",
                output ? output : "the report", strerror(errno));
}

/* As the user would type it from here. */
static const char *shortened(const char *path)
{
    char folder[PATH_MAX];
    bool is_inside = getcwd(folder, sizeof folder) && text_starts_with(path, folder) &&
                     path[strlen(folder)] == '/';
    return is_inside ? path + strlen(folder) + 1 : path;
}

void print_summary(struct publication *publication)
{
    struct result result;
    struct analysis analysis = {0};
    struct error error;
    bool is_read = publication_read(publication, &result, &error);
    struct report report = {
        stderr, &analysis, NULL, shortened(publication->path), SUMMARY_ROWS, .width = REPORT_WIDTH};
    struct query query = WHOLE_RUN;
    query.is_summary = query.shortens_names = query.names_constructs = true;
    if (is_read && analysis_open(&analysis, &result, query, &error))
        report_outcome(&report);
    else
        say("%s", error.message);
    analysis_free(&analysis);
    result_free(&result);
}
