/* The parts of a text report that are not tables. */
#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "analysis/states.h"
#include "base/text.h"
#include "report/page.h"

#define BAR_LENGTH 16
#define LEFT_WIDTH 50

static text_list efficiency_lines(struct analysis *analysis, const struct table *table)
{
    text_list lines = {0};
    for (const struct column *column = table->columns; column->key; column++) {
        bool is_by_node = text_starts_with(column->key, "efficiency.mpi_load_balance_");
        if (!text_starts_with(column->key, "efficiency.") || !table_has_value(table, 0, column) ||
            (is_by_node && analysis->run.nodes < 2))
            continue;
        double value = *(const double *)table_cell(table, 0, column);
        int filled = (int)lround(value * BAR_LENGTH);
        *LIST_ADD(lines) = text_format("%-20s %.2f  %.*s%.*s", column->heading, value, filled,
                                       "################", BAR_LENGTH - filled, "................");
    }
    return lines;
}

static text_list time_lines(const struct table *table, double total)
{
    text_list lines = {0};
    for (const struct column *column = table->columns; column->key; column++) {
        if (!text_starts_with(column->key, "time.") || !column->heading)
            continue;
        double time = *(const double *)table_cell(table, 0, column);
        char *duration = text_duration(time);
        if (time > 0)
            *LIST_ADD(lines) =
                text_format("%-28s %9s %5.1f%%", column->heading, duration, 100 * time / total);
        free(duration);
    }
    return lines;
}

void page_efficiencies(struct page *page, struct analysis *analysis)
{
    struct table table = regions_table(analysis);
    const struct region_row *row = analysis->regions.items;
    text_list left = efficiency_lines(analysis, &table);
    text_list right = time_lines(&table, row->total_s);
    char *elapsed =
             isfinite(row->elapsed_s) ? text_duration(row->elapsed_s) : text_copy("not measured"),
         *title = text_format("Region %s, %s", row->name, elapsed);
    char *heading = text_in_columns(title, LEFT_WIDTH - 2);
    if (row->processes)
        page_line(page, "%s  Time of its %ld thread%s", heading, row->threads,
                  text_plural(row->threads));
    else
        page_line(page, "%s  %ld visit%s by %ld thread%s", heading, row->calls,
                  text_plural(row->calls), row->threads, text_plural(row->threads));
    for (size_t i = 0; i < MAX(left.count, right.count); i++)
        page_line(page, "%-*s%s", LEFT_WIDTH, i < left.count ? left.items[i] : "",
                  i < right.count ? right.items[i] : "");
    text_list_free(&left);
    text_list_free(&right);
    free(heading);
    free(title);
    free(elapsed);
}

void page_finding(struct page *page, struct analysis *analysis, size_t finding, size_t most_lines)
{
    const struct finding_row *row = &analysis->findings.items[finding];
    char *gain = text_duration(row->gain_s);
    page_paragraph(page, analysis_text(analysis, "%zu. ", finding + 1),
                   row->gain_s > 0
                       ? analysis_text(analysis, "%s (gain: up to %s)", row->title, gain)
                       : row->title,
                   most_lines);
    if (row->place.function) {
        char *place =
            text_in_columns(place_text(analysis, row->place), page->width - strlen("   At:  "));
        page_line(page, "   At:  %s", place);
        free(place);
    }
    page_paragraph(page, "   Why: ", row->evidence, most_lines);
    page_paragraph(page, "   Do:  ", row->action, most_lines);
    free(gain);
}

static char letter_of(const double shares[DEVICE_STATE_COUNT])
{
    double computing = shares[DEVICE_COMPUTING], active = shares[DEVICE_ACTIVE];
    const char *letters = active < 0.5 ? "kc" : "KC";
    return (char)(active < 0.01 ? '.' : letters[computing < active / 2]);
}

void page_gpu_lanes(struct page *page, struct analysis *analysis, size_t limit)
{
    size_t shown = limit ? MIN(limit, analysis->gpus.count) : analysis->gpus.count;
    for (size_t i = 0; i < shown; i++) {
        char lane[TIMELINE_BUCKETS];
        for (size_t step = 0; step < TIMELINE_BUCKETS; step++)
            lane[step] = letter_of(analysis->gpus.items[i].shares[step]);
        page_line(page, "%15s  |%.*s|", analysis->gpus.items[i].label, TIMELINE_BUCKETS, lane);
    }
    page_line(page, "%17sK kernels   C copies   k, c under half of the time   . idle%s", "",
              shown < analysis->gpus.count
                  ? analysis_text(analysis, "   (%zu more GPUs)", analysis->gpus.count - shown)
                  : "");
}

void page_timeline(struct page *page, struct analysis *analysis, size_t limit)
{
    const struct timeline_row *row = analysis->timeline.items,
                              *end = row + analysis->timeline.count;
    char *elapsed = text_duration(analysis->run.elapsed_s);
    page_line(page, "%6s %8s  %-*s%12s", "Rank", "Thread", TIMELINE_BUCKETS - 10, "0 s", elapsed);
    free(elapsed);
    for (size_t lanes = 0; row < end && (!limit || lanes < limit); lanes++) {
        const struct timeline_row *first = row;
        char lane[TIMELINE_BUCKETS];
        memset(lane, ' ', sizeof lane);
        for (; row < end && row->id == first->id; row++)
            lane[row->bucket] = "#_Mws.G"[commonest_state(row)];
        page_line(page, "%6s %8ld  |%.*s|",
                  first->rank == NONE ? "-" : analysis_text(analysis, "%ld", first->rank),
                  first->tid, TIMELINE_BUCKETS, lane);
    }
    if (row < end)
        page_line(page, "More threads follow; --limit 0 shows all.");
    page_line(page, "%s", "");
    page_line(page, "# useful   _ useful but off the CPU   M MPI   w OpenMP wait   s OpenMP "
                    "scheduling   . idle");
    if (analysis->result->gpu_calls.count)
        page_line(page, "G in a GPU's runtime");
    if (analysis->gpus.count) {
        page_line(page, "%s", "");
        page_gpu_lanes(page, analysis, limit);
    }
}

static const char *amount_of(struct analysis *analysis, int64_t count)
{
    return number_text(analysis, (double)count);
}

void page_work(struct page *page, struct analysis *analysis)
{
    const struct work_figures *work = &analysis->run.work;
    if (work->instructions == NONE)
        return;
    char *shares = work->flops ? text_format(" (%.0f%% vector", 100 * work->vector_share) : NULL;
    if (work->masked_share > 0)
        text_append(&shares, ", %.0f%% masked", 100 * work->masked_share);
    page_line(page, "  Counted%s: %s FLOPs%s%s, %s integer operations, %s bytes",
              work->is_whole ? "" : " in part", amount_of(analysis, work->flops),
              shares ? shares : "", shares ? ")" : "", amount_of(analysis, work->int_ops),
              amount_of(analysis, work->bytes));
    if (isfinite(analysis->run.time_error))
        page_line(page, "  Times are without the %s that counting added, and are within %.1f%%",
                  duration_text(analysis, analysis->run.added_s), 100 * analysis->run.time_error);
    free(shares);
}
