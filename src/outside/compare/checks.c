#include "compare/checks.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/conclusion_views.h"
#include "analysis/region_views.h"
#include "base/text.h"
#include "screen/cells.h"

#define FORMAT(...) text_list_format(&checks->texts, __VA_ARGS__)

struct figure {
    double value;
    const char *lack; /* why there is none */
};

static struct figure lacking(const char *reason)
{
    return (struct figure){NAN, reason};
}

static const char *text_at(const struct table *table, size_t row, const char *key)
{
    const struct column *column = table_column(table, key);
    return column ? *(const char *const *)table_cell(table, row, column) : NULL;
}

static struct figure event_in(const struct event_figures *events, const char *name)
{
    for (size_t i = 0; events->counts && events->labels[i].name; i++)
        if (!strcasecmp(events->labels[i].name, name) && isfinite(events->counts[i]))
            return (struct figure){events->counts[i], NULL};
    return lacking("the event has no value; use `eaves run -g`, and see the counters view");
}

static struct figure figure_in(const struct table *table, size_t row,
                               const struct threshold *threshold, const struct run_row *run)
{
    const struct column *column = threshold->column;
    const char *source = column->source ? column->source : "", *note = text_at(table, row, "note");
    bool is_counted = !strcmp(source, COUNTED);
    if (threshold->event)
        return event_in(table_cell(table, row, column), threshold->event);
    if (!table_has_value(table, row, column))
        return lacking(is_counted ? "it was not counted; use `eaves run --count`"
                       : note     ? note
                                  : "this kind of run does not have it");
    if (is_counted && !table_integer(table, row, "counts_complete"))
        return lacking("its counts are partial; see the warnings view");
    bool is_perturbed = table_column(table, "times_perturbed")
                            ? table_integer(table, row, "times_perturbed") > 0
                            : run->times_perturbed;
    if (is_perturbed && !is_counted && *source && !column_is_integer(column))
        return lacking(
            "counting perturbed the times; use a plain run, or `eaves roofline --two-runs`");
    return (struct figure){table_number(table, row, column), NULL};
}

static bool can_be_added(const struct column *column)
{
    static const char *const keys[] = {"time_s",   "self_s", "self_share",
                                       "useful_s", "calls",  "events"};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (!strcmp(column->key, keys[i]))
            return true;
    return column->type == COLUMN_AMOUNT || column->type == COLUMN_BYTES;
}

/* Rows of one name, such as an MPI call's sites, are added. Groups may repeat an event. */
static struct figure find_figure(struct checks *checks, struct subject *subject,
                                 const struct threshold *threshold)
{
    if (subject->is_talp && threshold->view != &run_view && threshold->view != &regions_view)
        return lacking("TALP's files have only regions");
    struct table table = subject_table(subject, threshold->view);
    struct nearest nearest = {.wanted = threshold->row};
    struct figure sum = {0, NULL};
    size_t found = 0;
    for (size_t row = 0; row < table.count && !sum.lack; row++) {
        const char *name = text_at(&table, row, "name"), *region = text_at(&table, row, "region");
        if (region && (found || strcmp(region, subject->regions.items->name) != 0))
            continue;
        if (threshold->row && strcmp(name, threshold->row) != 0) {
            nearest_consider(&nearest, name);
            continue;
        }
        struct figure own = figure_in(&table, row, threshold, &subject->run);
        sum = (struct figure){sum.value + own.value, own.lack};
        if (found++ && !can_be_added(threshold->column))
            sum = lacking("several rows have that name, and this figure cannot be added");
    }
    return found ? sum
           : nearest.found
               ? lacking(FORMAT("%s has no such row; the nearest is %s", table.name, nearest.found))
               : lacking(table.when_empty ? table.when_empty : "there is no such row");
}

/* A run that ended early would meet most upper limits. */
static void check_ending(struct checks *checks, const struct subject *own, const char *subject)
{
    const struct run_row *run = &own->run;
    bool expects_failure = false;
    LIST_EACH (threshold, checks->thresholds)
        expects_failure |=
            threshold->view == &run_view && !strcmp(threshold->column->key, "exit_code");
    const char *note =
        own->result.is_superseded ? "this is an earlier result; a later run has left none here"
        : run->unseen             ? run->unseen
        : !run->complete          ? "it was killed, or data is missing"
        : run->exit_code > 0 && !expects_failure ? FORMAT("its exit code is %ld", run->exit_code)
                                                 : NULL;
    if (note)
        *LIST_ADD(checks->rows) = (struct check_row){FORMAT("The %s ended well", subject),
                                                     "FAIL",
                                                     note,
                                                     .value = NAN,
                                                     .baseline = NAN,
                                                     .limit = NAN};
}

static struct check_row check(struct checks *checks, const struct threshold *threshold,
                              struct subject *run, struct subject *baseline)
{
    struct figure own = find_figure(checks, run, threshold);
    struct figure earlier = threshold->uses_baseline && baseline
                                ? find_figure(checks, baseline, threshold)
                                : lacking(NULL);
    double limit =
        threshold->amount + (threshold->uses_baseline ? threshold->factor * earlier.value : 0);
    unsigned relation = own.value < limit    ? BELOW
                        : own.value > limit  ? ABOVE
                        : own.value == limit ? EQUAL
                                             : 0;
    bool passed = relation & threshold->relations;
    return (struct check_row){.threshold = threshold->text,
                              .outcome = passed ? "pass" : "FAIL",
                              .note = own.lack ? FORMAT("not measured: %s", own.lack)
                                      : earlier.lack
                                          ? FORMAT("not measured in the baseline: %s", earlier.lack)
                                          : NULL,
                              .passed = passed,
                              .value = own.value,
                              .baseline = earlier.value,
                              .limit = limit};
}

/* Rounding must not hide why a check failed. */
static void add_texts(struct checks *checks, struct check_row *row, enum column_type type)
{
    const double figures[] = {row->value, row->limit, row->baseline};
    const char **texts[] = {&row->value_text, &row->limit_text, &row->baseline_text};
    type = type == COLUMN_EVENTS || type == COLUMN_WHOLE ? COLUMN_EXACT : type;
    for (size_t i = 0; i < LENGTH(figures); i++)
        *texts[i] =
            isnan(figures[i]) ? NULL : (*LIST_ADD(checks->texts) = figure_text(type, figures[i]));
    bool hides = row->value_text && row->limit_text && row->value != row->limit &&
                 !strcmp(row->value_text, row->limit_text);
    for (size_t i = 0; hides && i < LENGTH(figures); i++)
        *texts[i] =
            isnan(figures[i]) ? NULL : FORMAT(figures[i] >= 1e6 ? "%.0f" : "%.7g", figures[i]);
}

void checks_run(struct checks *checks, struct subject *run, struct subject *baseline)
{
    check_ending(checks, run, "run");
    if (baseline)
        check_ending(checks, baseline, "baseline");
    LIST_EACH (threshold, checks->thresholds) {
        struct check_row row = check(checks, threshold, run, baseline);
        add_texts(checks, &row, threshold->column->type);
        *LIST_ADD(checks->rows) = row;
    }
    LIST_EACH (row, checks->rows)
        checks->failed += !row->passed;
    size_t count = checks->rows.count;
    checks->verdict = checks->failed
                          ? FORMAT("%zu of %zu check%s failed", checks->failed, count,
                                   text_plural((int64_t)count))
                          : FORMAT("%zu check%s passed", count, text_plural((int64_t)count));
}

struct table checks_table(const struct checks *checks)
{
#define ROW struct check_row
    static const struct column columns[] = {
        COLUMN(outcome, "Result", TEXT, NULL),
        COLUMN(threshold, "Threshold", NAME, NULL),
        COLUMN(passed, NULL, FLAG, NULL),
        COLUMN(value, NULL, EXACT, NULL),
        COLUMN(limit, NULL, EXACT, NULL),
        COLUMN(baseline, NULL, EXACT, NULL),
        COLUMN(value_text, "Value", TEXT, NULL),
        COLUMN(limit_text, "Limit", TEXT, NULL),
        COLUMN(baseline_text, "Baseline", TEXT, NULL),
        COLUMN(note, NULL, TEXT, NULL),
        {0},
    };
#undef ROW
    return TABLE_OF("checks", checks->rows, columns, .legend = NULL);
}

void checks_free(struct checks *checks)
{
    LIST_EACH (threshold, checks->thresholds)
        threshold_free(threshold);
    free(checks->thresholds.items);
    free(checks->rows.items);
    text_list_free(&checks->texts);
}
