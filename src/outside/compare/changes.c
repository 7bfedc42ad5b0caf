/* What changed from one run to another. */
#include <stdlib.h>
#include <string.h>

#include "analysis/region_views.h"
#include "base/text.h"
#include "compare/comparison.h"

/* A few samples fall anywhere, which the binomial bound of small counts does not allow for. */
#define STRAY_SAMPLES 2
/* Less than this share of the whole is no change, however sure. */
#define LEAST_SHARE 0.01
#define LEAST_SECONDS 0.005

/* The program's own code is the cause of a change, and waiting mostly its effect. */
enum { CHANGED_CODE, CHANGED_WAITING, CHANGED_WORK, UNCHANGED };

static double relative_change(double before, double after)
{
    return before < 0 || after < 0 ? NAN : before == after ? 0 : share_of(after - before, before);
}

static struct change_row change_of(const char *name, double before, double after)
{
    return (struct change_row){.name = name,
                               .place = {NULL, NULL, NONE},
                               .before = before,
                               .after = after,
                               .change = after - before,
                               .share = relative_change(before, after)};
}

static void add_work(struct change_row *row, struct work_figures before, struct work_figures after)
{
    row->flops_before = before.is_whole > 0 ? before.flops : NONE;
    row->flops_after = after.is_whole > 0 ? after.flops : NONE;
    row->instructions_before = before.is_whole > 0 ? before.instructions : NONE;
    row->instructions_after = after.is_whole > 0 ? after.instructions : NONE;
    row->flops_share = relative_change((double)row->flops_before, (double)row->flops_after);
    row->instructions_share =
        relative_change((double)row->instructions_before, (double)row->instructions_after);
}

static void judge(struct change_row *row, double least, const char *otherwise)
{
    row->is_significant = fabs(row->change) > fmax(row->error, least);
    row->verdict = isnan(row->change)     ? isnan(row->before) ? "new" : "gone"
                   : !row->is_significant ? otherwise
                   : row->change > 0      ? "slower"
                                          : "faster";
}

static int compare_changes(const void *left, const void *right)
{
    const struct change_row *a = left, *b = right;
    double size_a = fmax(fabs(a->change), 0), size_b = fmax(fabs(b->change), 0);
    if (a->order != b->order)
        return COMPARE(a->order, b->order);
    return size_a != size_b ? COMPARE(size_b, size_a) : strcmp(a->name, b->name);
}

static void add_region(struct comparison *comparison, const struct region_row *before,
                       const struct region_row *after)
{
    static const struct region_row absent = {.elapsed_s = NAN, .efficiency.parallel = NAN};
    const char *name = before ? before->name : after->name;
    before = before ? before : &absent;
    after = after ? after : &absent;
    struct change_row row = change_of(name, before->elapsed_s, after->elapsed_s);
    row.error = comparison->tolerance * before->elapsed_s;
    row.parallel_before = before->efficiency.parallel;
    row.parallel_after = after->efficiency.parallel;
    add_work(&row, before->work, after->work);
    judge(&row, LEAST_SECONDS, "within noise");
    row.order = !row.is_significant;
    *LIST_ADD(comparison->regions) = row;
}

static void compare_regions(struct comparison *comparison, const struct digest *before,
                            const struct digest *after)
{
    struct map later = {0};
    LIST_EACH (region, after->regions)
        *map_at(&later, TEXT_KEY(region->name, 0)) = region - after->regions.items;
    LIST_EACH (region, before->regions) {
        int64_t *place = map_at(&later, TEXT_KEY(region->name, 0));
        add_region(comparison, region, *place == NONE ? NULL : &after->regions.items[*place]);
        *place = NONE;
    }
    LIST_EACH (region, after->regions)
        if (map_get(&later, TEXT_KEY(region->name, 0)) != NONE)
            add_region(comparison, NULL, region);
    list_sort(comparison->regions.items + 1, comparison->regions.count - 1,
              sizeof *comparison->regions.items, compare_changes);
    map_free(&later);
}

static void compare_efficiencies(struct comparison *comparison, const struct digest *before,
                                 const struct digest *after)
{
    struct table earlier = region_table(&before->regions), later = region_table(&after->regions);
    id_list places = efficiency_columns(&earlier);
    LIST_EACH (place, places) {
        const struct column *column = &earlier.columns[*place];
        struct change_row row = change_of(column->heading, table_number(&earlier, 0, column),
                                          table_number(&later, 0, column));
        bool is_by_node = strstr(column->key, "load_balance_");
        row.key = strchr(column->key, '.') + 1;
        row.error = comparison->tolerance;
        judge(&row, 0, "within noise");
        row.verdict = !row.is_significant ? row.verdict : row.change > 0 ? "better" : "worse";
        /* TALP's files and old results lack these. */
        bool is_unknown =
            text_matches(row.key, "@(thread_waiting|mpi_serialization|mpi_transfer)", 0) &&
            isnan(row.change);
        if ((isfinite(row.before) || isfinite(row.after)) && !is_unknown &&
            (!is_by_node || MAX(before->run.nodes, after->run.nodes) > 1))
            *LIST_ADD(comparison->efficiencies) = row;
    }
    free(places.items);
}

/* Where the threads' time went. Useful time stands for its causes unless both runs have them. */
static void compare_times(struct comparison *comparison, const struct digest *before,
                          const struct digest *after)
{
    struct table earlier = region_table(&before->regions), later = region_table(&after->regions);
    bool has_causes = isfinite(before->regions.items->causes[CAUSE_COMPUTING] +
                               after->regions.items->causes[CAUSE_COMPUTING]);
    for (const struct column *column = earlier.columns; column->key; column++) {
        if (!text_starts_with(column->key, "time.") || !column->heading ||
            (has_causes && !strcmp(column->key, "time.useful_s")))
            continue;
        struct change_row row = change_of(column->heading, table_number(&earlier, 0, column),
                                          table_number(&later, 0, column));
        double least = fmax(LEAST_SECONDS, LEAST_SHARE * before->regions.items->total_s);
        row.key = strchr(column->key, '.') + 1;
        row.error = comparison->tolerance * before->regions.items->total_s;
        judge(&row, least, "within noise");
        if (isfinite(row.change) && fmax(row.before, row.after) > least)
            *LIST_ADD(comparison->times) = row;
    }
    LIST_SORT(comparison->times, compare_changes);
}

/* In a run that was counted whole, what has no counts did no work. */
static struct work_figures work_of(const struct part *part, const struct digest *run)
{
    return (struct work_figures){.flops = MAX(part->flops, 0),
                                 .instructions = MAX(part->instructions, 0),
                                 .is_whole = part->instructions != NONE ||
                                             (part->is_code && run->run.work.is_whole > 0)};
}

/* What one run lacks got no sample there. */
static struct change_row change_of_part(const struct comparison *comparison,
                                        const struct digest *const runs[2],
                                        const struct part *known, const struct part *other,
                                        bool is_before)
{
    struct part absent = {.is_code = known->is_code, .flops = NONE, .instructions = NONE};
    other = other ? other : &absent;
    const struct part *before = is_before ? known : other, *after = is_before ? other : known;
    struct change_row row = change_of(known->name, before->time, after->time);
    row.place = known->place;
    row.error = hypot(before->error, after->error) +
                STRAY_SAMPLES * fmax(runs[0]->run.sample_period_s, runs[1]->run.sample_period_s);
    add_work(&row, work_of(before, runs[0]), work_of(after, runs[1]));
    judge(&row, fmax(LEAST_SHARE * runs[0]->run.cpu_s, comparison->tolerance * before->time),
          fabs(row.change) > row.error ? "within noise" : "within error");
    bool has_other_work = fabs((double)row.instructions_after - (double)row.instructions_before) >
                              LEAST_SHARE * (double)runs[0]->run.work.instructions &&
                          row.instructions_after != NONE && row.instructions_before != NONE &&
                          known->is_code;
    row.order = row.is_significant ? known->is_code ? CHANGED_CODE : CHANGED_WAITING
                : has_other_work   ? CHANGED_WORK
                                   : UNCHANGED;
    row.verdict = row.order == CHANGED_WORK
                      ? row.instructions_after > row.instructions_before ? "more work" : "less work"
                      : row.verdict;
    return row;
}

/* A loop that only holds other loops or calls has nothing of its own to compare. */
static void add_unless_empty(change_list *rows, struct change_row row)
{
    if (row.before > 0 || row.after > 0 || row.instructions_before > 0 ||
        row.instructions_after > 0)
        *LIST_ADD(*rows) = row;
}

static change_list compare_parts(const struct comparison *comparison,
                                 const struct digest *const runs[2], const part_list *before,
                                 const part_list *after)
{
    change_list rows = {0};
    int64_t *sources = match_parts(before, after);
    bool *is_matched = NEW(bool, before->count);
    for (size_t i = 0; i < after->count; i++) {
        const struct part *source = sources[i] == NONE ? NULL : &before->items[sources[i]];
        add_unless_empty(&rows, change_of_part(comparison, runs, &after->items[i], source, false));
        if (source)
            is_matched[sources[i]] = true;
    }
    for (size_t i = 0; i < before->count; i++)
        if (!is_matched[i])
            add_unless_empty(&rows,
                             change_of_part(comparison, runs, &before->items[i], NULL, true));
    LIST_SORT(rows, compare_changes);
    free(is_matched);
    free(sources);
    return rows;
}

static const char *culprit_sentence(struct comparison *comparison)
{
    const struct change_row *first = comparison->functions.items;
    const struct change_row *time = comparison->times.items;
    if (comparison->times.count && time->is_significant &&
        text_matches(time->key, "@(kernel|io|sleep|no_core|lock|idle)_s", 0))
        return COMPARISON_TEXT(" %s: %s %s, over all threads.", time->name,
                               comparison_duration(comparison, fabs(time->change)),
                               time->change > 0 ? "more" : "less");
    if (!comparison->functions.count)
        return "";
    if (first->order == UNCHANGED)
        return " No function changed beyond its error.";
    if (first->order == CHANGED_WORK)
        return COMPARISON_TEXT(" %s does %s.", first->name, first->verdict);
    return COMPARISON_TEXT(" %s takes %s %s CPU time.", first->name,
                           comparison_duration(comparison, fabs(first->change)),
                           first->change > 0 ? "more" : "less");
}

static void conclude(struct comparison *comparison)
{
    const struct change_row *focus = comparison->regions.items;
    const char *before = comparison_duration(comparison, focus->before);
    const char *after = comparison_duration(comparison, focus->after);
    const char *time =
        !isfinite(focus->share) ? COMPARISON_TEXT("%s was not measured in both runs.", focus->name)
        : focus->is_significant ? COMPARISON_TEXT("%s is %s: from %s to %s (%+.0f%%).", focus->name,
                                                  focus->verdict, before, after, 100 * focus->share)
                                : COMPARISON_TEXT("No change in %s beyond noise: from %s to %s.",
                                                  focus->name, before, after);
    comparison_conclude(comparison, NULL,
                        COMPARISON_TEXT("%s%s", time, culprit_sentence(comparison)));
}

void compare_two(struct comparison *comparison, const struct digest *before,
                 const struct digest *after)
{
    const struct digest *const runs[] = {before, after};
    compare_regions(comparison, before, after);
    compare_efficiencies(comparison, before, after);
    compare_times(comparison, before, after);
    if (before->has_samples && after->has_samples) {
        comparison->functions =
            compare_parts(comparison, runs, &before->functions, &after->functions);
        comparison->loops = compare_parts(comparison, runs, &before->loops, &after->loops);
    }
    conclude(comparison);
}

#define ROW struct change_row
#define TIMES(source, error_heading)                                   \
    COLUMN_AS("before_s", before, "Before", SECONDS, source),          \
        COLUMN_AS("after_s", after, "After", SECONDS, source),         \
        COLUMN_AS("change_s", change, "Change", TIME_CHANGE, source),  \
        COLUMN_AS("change", share, "", SHARE_CHANGE, source),          \
        COLUMN_AS("error_s", error, error_heading, SECONDS, MODELLED), \
        COLUMN(verdict, "", TEXT, NULL),                               \
        COLUMN_AS("significant", is_significant, NULL, FLAG, NULL)
#define WORK                                                                                 \
    COLUMN(flops_before, NULL, AMOUNT, COUNTED), COLUMN(flops_after, NULL, AMOUNT, COUNTED), \
        COLUMN_AS("flops_change", flops_share, "FLOPs", SHARE_CHANGE, COUNTED),              \
        COLUMN(instructions_before, NULL, AMOUNT, COUNTED),                                  \
        COLUMN(instructions_after, NULL, AMOUNT, COUNTED),                                   \
        COLUMN_AS("instructions_change", instructions_share, "Instr.", SHARE_CHANGE, COUNTED)
#define LEGEND                                                                                    \
    "Own CPU time over all threads. +- is the 95% sampling error of the change. Changes in code " \
    "come before those in waiting."

struct table comparison_regions(const struct comparison *comparison)
{
    static const struct column columns[] = {
        COLUMN(name, "Region", NAME, NULL),
        TIMES(MEASURED, NULL),
        COLUMN(parallel_before, "Par. eff.", RATIO, MEASURED),
        COLUMN(parallel_after, "to", RATIO, MEASURED),
        WORK,
        {0},
    };
    return TABLE_OF(
        "regions", comparison->regions, columns,
        .legend =
            "Elapsed time. Two runs cannot show their noise; --tolerance sets what is assumed.");
}

struct table comparison_efficiencies(const struct comparison *comparison)
{
    static const struct column columns[] = {
        COLUMN(name, "Efficiency", NAME, NULL),
        COLUMN(key, NULL, TEXT, NULL),
        COLUMN(before, "Before", RATIO, MEASURED),
        COLUMN(after, "After", RATIO, MEASURED),
        COLUMN(change, "Change", RATIO_CHANGE, MEASURED),
        COLUMN(verdict, "", TEXT, NULL),
        COLUMN_AS("significant", is_significant, NULL, FLAG, NULL),
        {0},
    };
    return TABLE_OF("efficiencies", comparison->efficiencies, columns, .legend = NULL);
}

struct table comparison_times(const struct comparison *comparison)
{
    static const struct column columns[] = {
        COLUMN(name, "Time", NAME, NULL), COLUMN(key, NULL, TEXT, NULL), TIMES(SAMPLED, NULL), {0}};
    return TABLE_OF("times", comparison->times, columns, .legend = "Summed over the threads.");
}

struct table comparison_functions(const struct comparison *comparison)
{
    static const struct column columns[] = {
        COLUMN(name, "Function", NAME, NULL), TIMES(SAMPLED, "+-"), WORK, PLACE_COLUMNS, {0}};
    return TABLE_OF("functions", comparison->functions, columns, .legend = LEGEND);
}

struct table comparison_loops(const struct comparison *comparison)
{
    static const struct column columns[] = {
        COLUMN(name, "Loop", NAME, NULL), TIMES(SAMPLED, "+-"), WORK, PLACE_COLUMNS, {0}};
    return TABLE_OF("loops", comparison->loops, columns,
                    .legend = "Without inner loops and calls.");
}
