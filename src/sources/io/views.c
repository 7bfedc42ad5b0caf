/* Requests by file, and by the user's call that led to them. */
#include <stdlib.h>
#include <string.h>

#include "sources/io/io.h"

#define UNKNOWN_FILE "[unknown file]"

typedef LIST(struct io_row) io_list;

/* The library's function that the user's code called, or else the system's. */
static const char *call_made(const struct result *result, int64_t leaf, int64_t caller)
{
    int64_t called = called_context(result, leaf);
    return context_name(result, called == caller ? leaf : called);
}

static void add_blocking(const struct result *result, struct io_row *row,
                         const struct result_blocking *blocking, int64_t caller)
{
    int64_t *bytes = blocking->operation == OPERATION_READ ? &row->bytes_read : &row->bytes_written;
    *bytes = add_counts(*bytes, blocking->bytes);
    row->calls[blocking->operation] = add_counts(row->calls[blocking->operation], blocking->calls);
    row->times[blocking->operation] += seconds(blocking->time);
    row->small_calls = add_counts(row->small_calls, blocking->small_calls);
    row->most_bytes = MAX(row->most_bytes, blocking->most_bytes);
    row->time_s += seconds(blocking->time);
    if (row->call && seconds(blocking->time) <= row->longest)
        return;
    row->longest = seconds(blocking->time);
    row->call = call_made(result, blocking->context, caller);
    row->path =
        blocking->subject == NONE ? UNKNOWN_FILE : result->subjects.items[blocking->subject].name;
}

static void finish(struct io_row *row)
{
    double requests = (double)row->calls[OPERATION_READ] + (double)row->calls[OPERATION_WRITE];
    double bytes = (double)row->bytes_read + (double)row->bytes_written;
    row->mean_bytes = requests > 0 ? (int64_t)fmin(bytes / requests, 0x1p62) : NONE;
    row->most_bytes = requests > 0 ? row->most_bytes : NONE;
    row->small_share = share_of((double)row->small_calls, requests);
    row->bytes_per_s = requests > 0 ? share_of(bytes, row->time_s) : NAN;
}

static bool is_selected(const struct analysis *analysis, const struct result_blocking *blocking)
{
    return blocking->operation <= OPERATION_FILE &&
           selects(analysis, blocking->thread, blocking->region_set);
}

static int compare_rows(const void *left, const void *right)
{
    const struct io_row *a = left, *b = right;
    return a->time_s != b->time_s ? COMPARE(b->time_s, a->time_s) : strcmp(a->path, b->path);
}

static io_list list_rows(const struct analysis *analysis, bool by_call)
{
    io_list rows = {0};
    const struct result *result = analysis->result;
    struct map known = {0};
    LIST_EACH (blocking, result->blockings) {
        if (!is_selected(analysis, blocking) || !selects_path(analysis, blocking->context))
            continue;
        int64_t caller = editable_context(result, blocking->context);
        struct result_context at = by_call && caller != NONE
                                       ? result->contexts.items[caller]
                                       : (struct result_context){.function = NONE};
        add_blocking(result,
                     LIST_AT(rows, &known, KEY(blocking->subject, at.function, at.file, at.line),
                             {.place = context_place(result, caller)}),
                     blocking, caller);
    }
    LIST_EACH (row, rows)
        finish(row);
    LIST_SORT(rows, compare_rows);
    map_free(&known);
    return rows;
}

struct io_row io_of_function(const struct analysis *analysis, struct place place)
{
    const struct result *result = analysis->result;
    struct io_row row = {.place = place};
    LIST_EACH (blocking, result->blockings) {
        int64_t caller =
            is_selected(analysis, blocking) ? editable_context(result, blocking->context) : NONE;
        if (caller != NONE && context_name(result, caller) == place.function)
            add_blocking(result, &row, blocking, caller);
    }
    finish(&row);
    return row;
}

#define ROW struct io_row
#define FIGURES(opens, rate, sizes)                                                            \
    COLUMN(time_s, "Time", SECONDS, MEASURED),                                                 \
        COLUMN_AS("reads", calls[OPERATION_READ], "Reads", COUNT, MEASURED),                   \
        COLUMN(bytes_read, "Read", BYTES, MEASURED),                                           \
        COLUMN_AS("writes", calls[OPERATION_WRITE], "Writes", COUNT, MEASURED),                \
        COLUMN(bytes_written, "Written", BYTES, MEASURED),                                     \
        COLUMN_AS("opens", calls[OPERATION_OPEN], opens, COUNT, MEASURED),                     \
        COLUMN_AS("stats", calls[OPERATION_STAT], NULL, COUNT, MEASURED),                      \
        COLUMN_AS("syncs", calls[OPERATION_SYNC], NULL, COUNT, MEASURED),                      \
        COLUMN_AS("other_calls", calls[OPERATION_FILE], NULL, COUNT, MEASURED),                \
        COLUMN(mean_bytes, sizes, BYTES, MEASURED), COLUMN(most_bytes, NULL, BYTES, MEASURED), \
        COLUMN(small_share, NULL, SHARE, MEASURED), COLUMN(bytes_per_s, rate, NUMBER, MEASURED)
#define LEGEND                                                                                 \
    "Requests to the kernel and calls of MPI-IO, summed over threads. Time also has opening, " \
    "stat "                                                                                    \
    "and sync, but not formatting."
#define NO_FILES "No file was used."

static struct table io_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(path, "File", PATH, NULL),
        SHOWN_PLACE_COLUMNS("function", "Function"),
        COLUMN(call, NULL, TEXT, NULL),
        FIGURES(NULL, NULL, NULL),
        {0},
    };
    io_list rows = list_rows(analysis, true);
    return OWNED_TABLE(analysis, "io", rows, columns, LEGEND, NO_FILES);
}

static struct table files_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("name", path, "File", NAME, NULL), FIGURES("Opens", "Bytes/s", "Request"), {0}};
    io_list rows = list_rows(analysis, false);
    return OWNED_TABLE(analysis, "files", rows, columns, LEGEND " Request is the mean size.",
                       NO_FILES);
}

const struct view io_view = {"io", "file I/O by file and by the call that made it",
                             .build = io_table, .follows = BY_PATH};

const struct view files_view = {"files", "file I/O by file: requests, bytes, sizes and rates",
                                .build = files_table, .follows = BY_PATH, .is_checked = true};
