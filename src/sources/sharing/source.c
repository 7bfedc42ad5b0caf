/* False sharing, from the registers of samples. */
#include <stdlib.h>

#include "analysis/gains.h"
#include "model/schema.h"
#include "sources/sharing/sharing.h"

/* clang-format off */
#define ROW struct result_shared_line
STORED_TABLE(shared_lines, SCOPE_POOLED, FIELDS(
    REFERENCE(thread, threads, KEY), REFERENCE(context, contexts, KEY), REGION_SET,
    REFERENCE(variable, subjects, KEY, OPTIONAL), FIELD(time, SUM), FIELD(samples, SUM)));
#undef ROW
/* clang-format on */

/* A store that must fetch its line from another core takes about six times as long. */
#define SAVED_SHARE (5.0 / 6)

static const struct finding_kind false_sharing_kind = {"false_sharing", "false sharing"};

struct sharing_row {
    struct place place;
    const char *variable;
    double time_s;
};
typedef LIST(struct sharing_row) sharing_list;

static int compare_rows(const void *a, const void *b)
{
    return COMPARE(((const struct sharing_row *)b)->time_s,
                   ((const struct sharing_row *)a)->time_s);
}

static sharing_list list_lines(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    sharing_list rows = {0};
    struct map known = {0};
    LIST_EACH (line, result->shared_lines) {
        struct place place = calling_place(result, line->context);
        if (selects(analysis, line->thread, line->region_set))
            LIST_AT(rows, &known, KEY((intptr_t)place.function, place.line, line->variable),
                    {place, .variable = line->variable == NONE
                                            ? NULL
                                            : result->subjects.items[line->variable].name})
                ->time_s += seconds(line->time);
    }
    map_free(&known);
    LIST_SORT(rows, compare_rows);
    return rows;
}

static struct table sharing_table(const struct analysis *analysis)
{
#define ROW struct sharing_row
    static const struct column columns[] = {
        SHOWN_PLACE_COLUMNS("function", "Function"),
        COLUMN(variable, "Variable", TEXT, NULL),
        COLUMN(time_s, "Time", SECONDS, SAMPLED),
        {0},
    };
#undef ROW
    sharing_list rows = list_lines(analysis);
    return OWNED_TABLE(
        analysis, "false_sharing", rows, columns,
        "CPU time at stores to a cache line of which another thread wrote other bytes "
        "meanwhile. Memory on the heap has no name.",
        "No false sharing was seen. It is looked for on x86-64 only.");
}

static const struct view sharing_view = {
    "false-sharing", "cache lines that threads write side by side", .build = sharing_table};

/* Threads that take turns on one CPU share its cache. */
static void rule_false_sharing(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct table *table = analysis_get(analysis, &sharing_view);
    const struct sharing_row *rows = table->rows;
    double time = 0;
    for (size_t i = 0; i < table->count; i++)
        time += rows[i].time_s;
    double gain =
        notable_gain(analysis, SAVED_SHARE * share_of(time, analysis_region(analysis)->total_s));
    if (!gain || run_of(analysis)->cores == 1)
        return;
    add_finding(
        conclusions,
        (struct finding){
            .kind = &false_sharing_kind,
            .detail = analysis_text(analysis,
                                    ": threads write the same cache line for %.0f%% of the time",
                                    percent_of_workers(analysis, time)),
            .place = rows->place,
            .evidence = analysis_text(analysis,
                                      "Each thread writes its own bytes here, for %s in all, but "
                                      "within one 64-byte line of %s.",
                                      duration_text(analysis, rows->time_s),
                                      rows->variable ? rows->variable : "the heap or a stack"),
            .action = "Add up in a local variable and store once, or pad each thread's element to "
                      "64 bytes.",
            .gain_s = gain,
        });
}

const struct source sharing_source = {
    .merge_size = sizeof(struct known_stores),
    .fold = fold_shared_lines,
    .review = review_shared_lines,
    .rules = RULES({rule_false_sharing, BEARS_ALL}),
    .views = VIEWS(&sharing_view),
};
