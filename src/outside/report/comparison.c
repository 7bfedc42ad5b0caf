#include "report/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "compare/comparison.h"
#include "report/html/document.h"
#include "screen/screen.h"

#define MOST_PAGE_ROWS 5000
#define LEGEND_LINES 4

static void show_table(struct screen *screen, struct table table, size_t limit)
{
    if (!table.count)
        return;
    screen_line(screen, "%s", "");
    screen_table(screen, &table, limit);
    if (limit && table.count > limit)
        screen_line(screen, "%zu more rows; --limit 0 shows all.", table.count - limit);
    if (table.legend)
        screen_paragraph(screen, "", table.legend, LEGEND_LINES);
}

static struct table rows_of(struct table table, size_t first, size_t end)
{
    table.rows = (const char *)table.rows + first * table.row_size;
    table.count = end - first;
    return table;
}

static size_t end_of_series(const point_list *points, size_t first, bool by_size)
{
    const struct point_row *a = &points->items[first], *b = a;
    while (b < points->items + points->count && !strcmp(a->experiment, b->experiment) &&
           !strcmp(a->region, b->region) && (!by_size || !strcmp(a->size, b->size)))
        b++;
    return (size_t)(b - points->items);
}

static bool is_of_focus(const struct comparison *comparison, const struct point_row *row)
{
    return !strcmp(row->region, comparison->runs.items->regions.items->name);
}

static void show_laggards(struct screen *screen, const struct report *report,
                          const char *experiment)
{
    const struct comparison *comparison = report->comparison;
    size_t first = 0, end = 0;
    LIST_EACH (row, comparison->laggards) {
        first += strcmp(row->experiment, experiment) < 0;
        end += strcmp(row->experiment, experiment) <= 0;
    }
    show_table(screen, rows_of(comparison_laggards(comparison), first, end), report->limit);
}

static void show_scaling(struct screen *screen, const struct report *report)
{
    const struct comparison *comparison = report->comparison;
    for (size_t first = 0, end = 0; first < comparison->scaling.count; first = end) {
        const struct point_row *row = &comparison->scaling.items[first];
        end = end_of_series(&comparison->scaling, first, false);
        if (!is_of_focus(comparison, row))
            continue;
        struct table table = rows_of(comparison_scaling(comparison), first, end);
        screen_line(screen, "%s", "");
        screen_line(screen, "%s%sRegion %s, %s scaling", row->experiment,
                    *row->experiment ? ": " : "", row->region, row->mode);
        screen_turned_table(screen, &table);
        screen_paragraph(screen, "", table.legend, LEGEND_LINES);
        show_laggards(screen, report, row->experiment);
    }
}

static void show_history(struct screen *screen, const struct report *report)
{
    const struct comparison *comparison = report->comparison;
    for (size_t first = 0, end = 0; first < comparison->history.count; first = end) {
        const struct point_row *row = &comparison->history.items[first];
        end = end_of_series(&comparison->history, first, true);
        size_t hidden =
            report->limit && end - first > report->limit ? end - first - report->limit : 0;
        struct table table = rows_of(comparison_history(comparison), first + hidden, end);
        if (!is_of_focus(comparison, row))
            continue;
        screen_line(screen, "%s", "");
        screen_line(screen, "%s%sRegion %s, %s%s", row->experiment, *row->experiment ? ": " : "",
                    row->region, row->size, hidden ? " (the latest; --limit 0 shows all)" : "");
        screen_table(screen, &table, 0);
    }
    if (comparison->history.count)
        screen_paragraph(screen, "", comparison_history(comparison).legend, LEGEND_LINES);
}

void report_comparison_text(const struct report *report)
{
    const struct comparison *comparison = report->comparison;
    struct screen screen = {.width = report->width};
    LIST_EACH (verdict, comparison->verdicts)
        screen_paragraph(&screen, "eaves: ", verdict->text, SIZE_MAX);
    LIST_EACH (warning, comparison->warnings)
        screen_paragraph(&screen, "Warning: ", warning->text, SIZE_MAX);
    if (!comparison->history.count)
        show_table(&screen, comparison_runs(comparison), 0);
    show_table(&screen, comparison_regions(comparison), report->limit);
    if (!comparison->scaling.count)
        show_table(&screen, comparison_efficiencies(comparison), 0);
    if (comparison->times.count > 1)
        show_table(&screen, comparison_times(comparison), 0);
    show_table(&screen, comparison_functions(comparison), report->limit);
    show_table(&screen, comparison_loops(comparison), report->limit);
    show_scaling(&screen, report);
    show_history(&screen, report);
    screen_print(&screen, report->stream);
}

void report_comparison_json(const struct report *report)
{
    LIST(struct table) tables = {0};
    for (size_t i = 0; comparison_tables[i]; i++)
        *LIST_ADD(tables) = comparison_tables[i](report->comparison);
    report_tables_json(report->stream, "", tables.items, tables.count);
    free(tables.items);
}

void report_comparison_html(const struct report *report)
{
    struct document document;
    document_begin(&document, report->stream, "eaves: comparison");
    document_begin_part(&document, "comparison");
    for (size_t i = 0; comparison_tables[i]; i++) {
        struct table table = comparison_tables[i](report->comparison);
        bool *chosen =
            table_column(&table, "verdict") ? table_heaviest(&table, NULL, MOST_PAGE_ROWS) : NULL;
        document_table(&document, table.name, &table, chosen);
        free(chosen);
    }
    document_end_part(&document);
    document_end(&document);
}

/* The limits of the colours are TALP-Pages'. */
void report_comparison_badge(const struct report *report)
{
    const struct digest *run = comparison_flagship(report->comparison);
    double efficiency = digest_ended_well(run) ? run->regions.items->efficiency.parallel : NAN;
    const char *colour = isnan(efficiency)  ? "#6b7280"
                         : efficiency < 0.6 ? "#c0392b"
                         : efficiency < 0.8 ? "#b45309"
                                            : "#15803d";
    char value[16] = "n/a";
    if (isfinite(efficiency))
        snprintf(value, sizeof value, "%.2f", fmin(efficiency, 99));
    fprintf(report->stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"154\" height=\"20\" role=\"img\">\n"
            "<title>parallel efficiency: %s</title>\n"
            "<rect width=\"154\" height=\"20\" rx=\"3\" fill=\"%s\"/>\n"
            "<path d=\"M3 0h112v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3\" fill=\"#444\"/>\n"
            "<g fill=\"#fff\" font-family=\"Verdana,sans-serif\" font-size=\"11\" "
            "text-anchor=\"middle\">\n"
            "<text x=\"58\" y=\"14\">parallel efficiency</text><text x=\"134\" y=\"14\">%s</text>\n"
            "</g>\n</svg>\n",
            value, colour, value);
}
