#include "report/export_tau.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/events.h"
#include "base/clock.h"
#include "base/output.h"
#include "base/text.h"
#include "formats/tau.h"
#include "formats/tau_metrics.h"
#include "sources/timers/statistics.h"
#include "sources/timers/timer_rows.h"

/* The format has no escapes, so a name must neither end its line nor its quotes. */
static void print_quoted(FILE *file, const char *text)
{
    char *harmless = text_for_terminal(text);
    for (char *quote = harmless; (quote = strchr(quote, '"'));)
        *quote = '\'';
    fprintf(file, "\"%s\"", harmless);
    free(harmless);
}

static void print_attribute(FILE *file, const char *name, const char *value)
{
    char *texts[] = {text_for_xml(name), text_for_xml(value)};
    fprintf(file, "<attribute><name>%s</name><value>%s</value></attribute>", texts[0], texts[1]);
    free(texts[0]);
    free(texts[1]);
}

/* In rows that ascend by the id at offset `key`: the first whose id is not below `id`. */
static size_t first_of(const void *rows, size_t count, size_t size, size_t key, int64_t id)
{
    const char *ids = (const char *)rows + key;
    const char *before = id ? list_floor(ids, count, size, (uint64_t)id - 1) : NULL;
    return before ? (size_t)(before - ids) / size + 1 : 0;
}

static void print_metadata(FILE *file, const struct analysis *analysis, const char *metric,
                           int64_t id)
{
    const struct result *result = analysis->result;
    const struct result_thread *thread = &result->threads.items[id];
    const struct result_process *process = &result->processes.items[thread->process];
    const struct result_node *node = &result->nodes.items[process->node];
    const struct result_run *run = result->runs.items;
    int64_t start = run->started / MICROSECOND + process->started / MICROSECOND;
    const char *attributes[][2] = {
        {"Metric Name", metric},
        {"CPU Type", node->cpu_model},
        {"Command Line", strcmp(run->command, UNKNOWN_COMMAND) ? run->command : NULL},
        {"Executable",
         process->program == NONE ? process->name : result->modules.items[process->program].path},
        {"Hostname", node->name},
        {"Starting Timestamp", analysis_text(analysis, "%ld", start)},
        {"Ending Timestamp",
         analysis_text(analysis, "%ld", start + process->elapsed / MICROSECOND)},
        {"pid", analysis_text(analysis, "%ld", process->pid)},
        {"tid", analysis_text(analysis, "%ld", thread->tid)},
        {"eaves Version", run->eaves_version},
        {"eaves Counting", result_counts_events(result)
                               ? "events were counted in software, which perturbs times"
                               : NULL},
    };
    fputs("<metadata>", file);
    for (size_t i = 0; i < LENGTH(attributes); i++)
        if (attributes[i][1])
            print_attribute(file, attributes[i][0], attributes[i][1]);
    const struct result_note *note = result->notes.items, *end = note + result->notes.count;
    for (note += first_of(note, result->notes.count, sizeof *note,
                          offsetof(struct result_note, process), thread->process);
         note < end && note->process == thread->process; note++)
        print_attribute(file, note->key, note->value);
    fputs("</metadata>\n", file);
}

static void list_statistics(const struct analysis *analysis, statistic_list *rows)
{
    *rows = statistic_rows(analysis, true);
}
static const statistic_list *statistics_of(const struct analysis *analysis);
ANALYSIS_PART(statistic_list, statistics_of, list_statistics)

static void print_statistics(FILE *file, const struct analysis *analysis, int64_t thread)
{
    const struct statistic_row *rows = statistics_of(analysis)->items;
    size_t key = offsetof(struct statistic_row, id), all = statistics_of(analysis)->count;
    size_t first = first_of(rows, all, sizeof *rows, key, thread);
    size_t count = first_of(rows, all, sizeof *rows, key, thread + 1) - first;
    if (count)
        fprintf(file, "%zu userevents\n# eventname numevents max min mean sumsqr\n", count);
    for (const struct statistic_row *row = rows + first; row < rows + first + count; row++) {
        print_quoted(file, row->name);
        fprintf(file, " %ld %.16G %.16G %.16G %.16G\n", row->count, row->most, row->least,
                row->mean, row->squares);
    }
}

/* The format cannot say "n/a", so such a timer has no line. */
static bool has_line(const struct timer_row *row)
{
    return isfinite(row->exclusive) && isfinite(row->inclusive);
}

/* Seconds become microseconds, with no digits beyond the nanosecond. */
static double in_file_units(const struct timer_row *row, double value)
{
    return row->unit ? round(value * 1e9) / 1e3 : value;
}

static void print_thread(FILE *file, const struct analysis *analysis, const char *metric,
                         const struct timer_row *rows, size_t count)
{
    size_t lines = 0;
    for (size_t i = 0; i < count; i++)
        lines += has_line(&rows[i]);
    fprintf(file, "%zu templated_functions_MULTI_%s\n# Name Calls Subrs Excl Incl ProfileCalls # ",
            lines, metric);
    print_metadata(file, analysis, metric, rows->id);
    for (const struct timer_row *row = rows; row < rows + count; row++) {
        if (!has_line(row))
            continue;
        print_quoted(file, row->name);
        fprintf(file, " %.0f %.0f %.16G %.16G 0 GROUP=", row->calls, row->subroutines,
                in_file_units(row, row->exclusive), in_file_units(row, row->inclusive));
        print_quoted(file, row->groups);
        fputs(" \n", file);
    }
    fputs("0 aggregates\n", file);
    print_statistics(file, analysis, rows->id);
}

static bool write_thread(const struct analysis *analysis, const char *stem, const char *metric,
                         const struct timer_row *rows, size_t count, struct map *written,
                         struct error *error)
{
    const char *path =
        analysis_text(analysis, "%s.%ld.%ld.%ld", stem, rows->node, rows->context, rows->thread);
    struct output output;
    *map_at(written, TEXT_KEY(path, 0)) = true;
    *map_at(written, TEXT_KEY(stem, 0)) = true;
    bool is_open = output_open(&output, path, 0);
    if (is_open)
        print_thread(output.stream, analysis, metric, rows, count);
    return (is_open && output_close(&output)) ||
           fail(error, "cannot write %s: %s; choose another folder", path, strerror(errno));
}

static const char *folder_of(const struct analysis *analysis, const struct tau_export *request,
                             const char *metric)
{
    if (request->metrics.count == 1)
        return request->folder;
    char *folder = text_format("%s/MULTI__%s", request->folder, metric);
    for (char *at = folder + strlen(folder) - strlen(metric); (at = strpbrk(at, " /\\|?%*:\"<>="));)
        *at = '_';
    return analysis_keep(analysis, folder);
}

static bool write_metric(const struct analysis *analysis, const struct tau_export *request,
                         const char *asked, struct map *written, struct error *error)
{
    const struct result *result = analysis->result;
    bool adds_samples = result->timer_paths.count && result_note(result, TAU_SAMPLING_VARIABLE);
    timer_list table =
        timer_rows(analysis, &(struct timer_query){asked, .shows_paths = request->with_paths,
                                                   .adds_samples = adds_samples,
                                                   .uses_samples = true, .is_for_files = true});
    const struct timer_row *rows = table.items;
    if (!table.count)
        return fail(error, "this result has no measured process, so there is nothing to export");
    const char *metric =
        rows->unit ? analysis_keep(analysis, text_in_capitals(asked)) : rows->metric;
    const char *folder = folder_of(analysis, request, metric);
    const char *stem = analysis_text(analysis, "%s/%s", folder, request->prefix);
    folder_create_for(stem);
    for (size_t first = 0, end = 0; first < table.count; first = end) {
        while (end < table.count && rows[end].id == rows[first].id)
            end++;
        if (!write_thread(analysis, stem, metric, rows + first, end - first, written, error))
            return false;
    }
    return true;
}

static bool is_left_over(const struct tau_export *request, const struct map *written,
                         const char *path)
{
    struct stat status;
    const char *numbers = path_base(path) + strlen(request->prefix);
    char *stem = text_format("%.*s", (int)(numbers - path), path);
    bool awaits_rank = map_get(written, TEXT_KEY(stem, 0)) != NONE &&
                       text_matches(numbers, ".+([0-9]).0.0", 0) &&
                       strtol(numbers + 1, NULL, 10) < request->ranks;
    free(stem);
    return text_matches(numbers, ".+([0-9]).+([0-9]).+([0-9])", 0) && !awaits_rank &&
           map_get(written, TEXT_KEY(path, 0)) == NONE && !stat(path, &status) &&
           clock_nanoseconds(status.st_mtim) < request->others_before;
}

static text_list find_left_over(const struct tau_export *request, const struct map *written)
{
    text_list folders = folder_names(request->folder, "MULTI__"), found = {0};
    text_list_copy(&folders, "");
    LIST_EACH (name, folders) {
        char *folder = text_format("%s%s%s", request->folder, **name ? "/" : "", *name);
        text_list files = folder_names(folder, request->prefix);
        LIST_EACH (file, files) {
            char *path = text_format("%s/%s", folder, *file);
            if (is_left_over(request, written, path))
                text_list_copy(&found, path);
            free(path);
        }
        text_list_free(&files);
        free(folder);
    }
    text_list_free(&folders);
    return found;
}

static bool move_left_over(const struct analysis *analysis, const struct tau_export *request,
                           const struct map *written, struct error *error)
{
    text_list found = find_left_over(request, written);
    const char *aside = NULL;
    for (int number = 1; found.count && (!aside || !access(aside, F_OK)); number++)
        aside = analysis_text(analysis, "%s/earlier.%d", request->folder, number);
    bool are_moved = true;
    LIST_EACH (path, found) {
        const char *moved = analysis_text(analysis, "%s%s", aside, *path + strlen(request->folder));
        folder_create_for(moved);
        if (rename(*path, moved))
            are_moved = fail(error, "cannot move %s, which is of another run: %s; remove it", *path,
                             strerror(errno));
        char *folder = path_folder(*path);
        rmdir(folder); /* TAU's tools take an empty one for a metric. */
        free(folder);
    }
    if (found.count && are_moved)
        say("the other profile files of an earlier run are now in %s", aside);
    text_list_free(&found);
    return are_moved;
}

bool export_tau(const struct result *result, const struct tau_export *request, struct error *error)
{
    struct analysis analysis;
    struct map written = {0};
    bool is_written = analysis_open(&analysis, result, WHOLE_RUN, error);
    LIST_EACH (metric, request->metrics)
        is_written = is_written &&
                     timers_check_query(&analysis, &(struct timer_query){.metric = *metric}, error);
    LIST_EACH (metric, request->metrics)
        is_written = is_written && write_metric(&analysis, request, *metric, &written, error);
    is_written = is_written &&
                 (!request->others_before || move_left_over(&analysis, request, &written, error));
    map_free(&written);
    analysis_free(&analysis);
    return is_written;
}

static bool has_counts(const struct result *result, const struct result_event *event)
{
    LIST_EACH (count, result->timer_counts)
        if (count->event == event - result->events.items && isfinite(count->inclusive))
            return true;
    return false;
}

/* As TAU does, it drops the metrics that it lacks, and falls back on time. */
void export_tau_as_noted(const struct result *result, const char *prefix, bool speaks)
{
    const char *folder = result_note(result, TAU_FOLDER_VARIABLE), *reason = NULL;
    const char *list = result_note(result, TAU_METRICS_VARIABLE);
    struct tau_export request = {folder ? folder : ".", prefix,
                                 .with_paths = result_note(result, TAU_PATHS_VARIABLE) != NULL};
    text_list asked = tau_metrics_in(list ? list : "");
    LIST_EACH (metric, asked) {
        const struct result_event *event = metric_named(result, *metric, &reason);
        if (tau_metric_is_wall_time(*metric) || (event && has_counts(result, event)))
            *LIST_ADD(request.metrics) = text_copy(*metric);
        else if (speaks)
            say("the metric %s is n/a, and has no profile: %s", *metric, reason);
    }
    if (!request.metrics.count)
        *LIST_ADD(request.metrics) = text_copy(TIME_METRIC);
    struct error error;
    /* A file's time comes from a clock that lags. A child's parent may have ended before it. */
    request.others_before = speaks && !result_note(result, TAU_PARENT_NOTE)
                                ? result->runs.items->started - 10 * MILLISECOND
                                : 0;
    request.ranks = result->processes.count ? result->processes.items->world_size : 0;
    if (!export_tau(result, &request, &error))
        say("%s", error.message);
    text_list_free(&request.metrics);
    text_list_free(&asked);
}
