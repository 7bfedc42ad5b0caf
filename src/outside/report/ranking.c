#include "report/ranking.h"

#include <limits.h>
#include <stdlib.h>

#include "compare/ranking.h"
#include "report/html/document.h"
#include "screen/screen.h"

#define MOST_PAGE_ROWS 50000
#define UNCUT_WIDTH (5 * PATH_MAX)

static void show_left_out(struct screen *screen, const text_list *sentences)
{
    size_t shown = screen->limit ? MIN(screen->limit, sentences->count) : sentences->count;
    for (size_t i = 0; i < shown; i++)
        screen_line(screen, "Left out: %s.", sentences->items[i]);
    if (shown < sentences->count)
        screen_line(screen, "%zu more were left out; --limit 0 names all.",
                    sentences->count - shown);
}

/* A file's name is of no use unless it is whole, so a table with those may be wider. */
static void show_table(struct screen *screen, const struct report *report, struct table table,
                       bool has_legend)
{
    const char *legend = table.legend;
    table.legend = NULL;
    screen_line(screen, "%s", "");
    screen->width = table_column(&table, "file") ? UNCUT_WIDTH : report->width;
    screen_whole_table(screen, &table);
    screen->width = report->width;
    if (has_legend)
        screen_paragraph(screen, "", legend, SIZE_MAX);
}

static void show_overview(struct screen *screen, const struct report *report)
{
    const struct ranking *ranking = report->ranking;
    bool is_narrowed = false;
    for (int by = 0; by < GROUPING_COUNT; by++)
        is_narrowed |= ranking->only[by] != NULL;
    int last = ranking->only[BY_ACCOUNT] ? BY_CAUSE : BY_ACCOUNT;
    for (int by = 0; by <= last; by++)
        if (!ranking->only[by] || by == last)
            show_table(screen, report, ranking_table(ranking, by), by == last);
    if (is_narrowed)
        show_table(screen, report, ranking_table(ranking, RANKED_RUNS), true);
    else
        screen_line(screen, "More: --program NAME (or --user, --account) lists the worst runs and "
                            "their files; --by cause");
}

void report_ranking_text(const struct report *report)
{
    const struct ranking *ranking = report->ranking;
    struct screen screen = {.width = report->width, .limit = report->limit};
    LIST_EACH (verdict, ranking->verdicts)
        screen_paragraph(&screen, "eaves: ", *verdict, SIZE_MAX);
    LIST_EACH (warning, ranking->warnings)
        screen_paragraph(&screen, "Warning: ", *warning, SIZE_MAX);
    screen.width = UNCUT_WIDTH;
    show_left_out(&screen, &ranking->left_out);
    if (report->table)
        show_table(&screen, report, *report->table, true);
    else
        show_overview(&screen, report);
    screen_print(&screen, report->stream);
}

void report_ranking_csv(const struct report *report)
{
    report_table_csv(report->stream,
                     report->table ? *report->table : ranking_table(report->ranking, BY_PROGRAM));
}

void report_ranking_json(const struct report *report)
{
    struct table tables[RANKED_TABLE_COUNT];
    for (int i = 0; i < RANKED_TABLE_COUNT; i++)
        tables[i] = ranking_table(report->ranking, i);
    report_tables_json(report->stream, "", tables, LENGTH(tables));
}

void report_ranking_html(const struct report *report)
{
    struct document document;
    document_begin(&document, report->stream, "eaves: lost core-hours");
    document_begin_part(&document, "ranking");
    for (int i = 0; i < RANKED_TABLE_COUNT; i++) {
        struct table table = ranking_table(report->ranking, i);
        bool *chosen = table_heaviest(&table, NULL, MOST_PAGE_ROWS);
        document_table(&document, table.name, &table, chosen);
        free(chosen);
    }
    document_end_part(&document);
    document_end(&document);
}
