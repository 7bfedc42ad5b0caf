/* The source around hot lines, with each line's time and work. */
#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "base/text.h"

#define TAB_WIDTH 4

static const char *without_tabs(struct analysis *analysis, const char *text)
{
    char *plain = text_copy("");
    for (size_t length; *text; text += length + !!text[length]) {
        length = strcspn(text, "\t");
        text_append(&plain, "%.*s%*s", (int)length, text, text[length] ? TAB_WIDTH : 0, "");
    }
    return analysis_keep(analysis, plain);
}

static int compare_places(const void *left, const void *right)
{
    const struct source_row *a = left, *b = right;
    if (a->heat != b->heat)
        return COMPARE(b->heat, a->heat);
    return a->place.file != b->place.file ? strcmp(a->place.file, b->place.file)
                                          : COMPARE(a->place.line, b->place.line);
}

static void weigh_lines(struct analysis *analysis)
{
    struct map rows = {0};
    LIST_EACH (row, analysis->source)
        *map_at(&rows, TEXT_KEY(row->place.file, row->place.line)) = row - analysis->source.items;
    lines_table(analysis);
    LIST_EACH (line, analysis->lines) {
        int64_t found = map_get(&rows, TEXT_KEY(line->place.file, line->place.line));
        if (found == NONE)
            continue;
        struct source_row *row = &analysis->source.items[found];
        row->place.function = row->place.function ? row->place.function : line->place.function;
        row->self_s += line->self.cpu;
        row->total_s = fmax(row->total_s, line->total_s);
        counted_add(&row->counted, &line->counted);
    }
    map_free(&rows);
}

/* A passage is a run of lines that follow each other. The hottest comes first. */
static void order_passages(struct analysis *analysis)
{
    struct source_row *rows = analysis->source.items;
    LIST_SORT(analysis->source, compare_places);
    for (size_t first = 0, end = 0; first < analysis->source.count; first = end) {
        double heat = 0;
        do {
            heat += rows[end].self_s + 1e-6 * rows[end].total_s +
                    1e-18 * (double)rows[end].counted.work.of[WORK_INSTRUCTIONS];
            end++;
        } while (end < analysis->source.count && rows[end].place.file == rows[first].place.file &&
                 rows[end].place.line - 1 == rows[end - 1].place.line);
        for (size_t i = first; i < end; i++) {
            rows[i].heat = heat;
            rows[i].starts_passage = i == first;
        }
    }
    LIST_SORT(analysis->source, compare_places);
    while (analysis->source.count && rows[analysis->source.count - 1].heat == 0)
        analysis->source.count--;
}

static void analyse_source(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    LIST_EACH (line, result->source_lines)
        *LIST_ADD(analysis->source) =
            (struct source_row){.place = {NULL, result->files.items[line->file].path, line->line},
                                .text = without_tabs(analysis, line->text)};
    weigh_lines(analysis);
    order_passages(analysis);
    LIST_EACH (row, analysis->source) {
        row->work = work_figures(analysis, &row->counted, analysis->region);
        if (row->total_s == 0)
            row->self_s = row->total_s = NAN;
    }
}

struct table source_table(struct analysis *analysis)
{
#define ROW struct source_row
    static const struct column columns[] = {
        COLUMN_AS("file", place.file, NULL, PATH, NULL),
        COLUMN_AS("function", place.function, NULL, TEXT, NULL),
        COLUMN(self_s, "Self", SECONDS, SAMPLED),
        COLUMN(total_s, "Total", SECONDS, SAMPLED),
        MAIN_WORK_COLUMNS("FLOPs", "Int ops", "Bytes"),
        WORK_COLUMN(instructions, NULL, AMOUNT),
        WHOLE_COLUMN,
        COLUMN_AS("line", place.line, "Line", ID, NULL),
        COLUMN(text, "", CODE, NULL),
        {0},
    };
#undef ROW
    if (!analysis->source.items)
        analyse_source(analysis);
    return TABLE_OF(
        "source", analysis->source, columns,
        "CPU time over all threads, and the work of each line itself. The hottest "
        "passage comes first.",
        "No source text was recorded. Build with -g, and keep the files in place during "
        "the run; the lines view needs only -g.",
        .leaves_blanks = true);
}
