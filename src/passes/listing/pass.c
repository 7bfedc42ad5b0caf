/* The source around hot lines, with each line's time and work. */
#include <string.h>

#include "analysis/hotspots.h"
#include "base/text.h"
#include "passes/listing/listing.h"
#include "screen/screen.h"

#define TAB_WIDTH 4

struct listed_line {
    struct place place;
    const char *text;
    double self_s, total_s, heat;
    bool starts_passage;
    struct counted counted;
    struct work_figures work;
};

typedef LIST(struct listed_line) listing;

static const char *without_tabs(const struct analysis *analysis, const char *text)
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
    const struct listed_line *a = left, *b = right;
    if (a->heat != b->heat)
        return COMPARE(b->heat, a->heat);
    return a->place.file != b->place.file ? strcmp(a->place.file, b->place.file)
                                          : COMPARE(a->place.line, b->place.line);
}

static void weigh_lines(const struct analysis *analysis, listing *lines)
{
    struct map rows = {0};
    LIST_EACH (row, *lines)
        *map_at(&rows, TEXT_KEY(row->place.file, row->place.line)) = row - lines->items;
    LIST_EACH (line, *lines_of(analysis)) {
        int64_t found = map_get(&rows, TEXT_KEY(line->place.file, line->place.line));
        if (found == NONE || !lines->items)
            continue;
        struct listed_line *row = &lines->items[found];
        row->place.function = row->place.function ? row->place.function : line->place.function;
        row->self_s += line->self.cpu;
        row->total_s = fmax(row->total_s, line->total_s);
        counted_add(&row->counted, &line->counted);
    }
    map_free(&rows);
}

/* A passage is a run of lines that follow each other. The hottest comes first. */
static void order_passages(listing *lines)
{
    struct listed_line *rows = lines->items;
    LIST_SORT(*lines, compare_places);
    for (size_t first = 0, end = 0; first < lines->count; first = end) {
        double heat = 0;
        do {
            heat += rows[end].self_s + 1e-6 * rows[end].total_s +
                    1e-18 * (double)rows[end].counted.work.of[WORK_INSTRUCTIONS];
            end++;
        } while (end < lines->count && rows[end].place.file == rows[first].place.file &&
                 rows[end].place.line - 1 == rows[end - 1].place.line);
        for (size_t i = first; i < end; i++) {
            rows[i].heat = heat;
            rows[i].starts_passage = i == first;
        }
    }
    LIST_SORT(*lines, compare_places);
    while (lines->count && rows[lines->count - 1].heat == 0)
        lines->count--;
}

static void list_lines(const struct analysis *analysis, listing *lines)
{
    const struct result *result = analysis->result;
    LIST_EACH (line, result->source_lines)
        *LIST_ADD(*lines) =
            (struct listed_line){.place = {NULL, result->files.items[line->file].path, line->line},
                                 .text = without_tabs(analysis, line->text)};
    weigh_lines(analysis, lines);
    order_passages(lines);
    LIST_EACH (row, *lines) {
        row->work = work_figures(analysis, &row->counted, analysis->region);
        if (row->total_s == 0)
            row->self_s = row->total_s = NAN;
    }
}

static struct table source_table(const struct analysis *analysis)
{
#define ROW struct listed_line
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
    listing lines = {0};
    list_lines(analysis, &lines);
    return OWNED_TABLE(
        analysis, "source", lines, columns,
        "CPU time over all threads, and the work of each line itself. The hottest "
        "passage comes first.",
        "No source text was recorded. Build with -g, and keep the files in place during "
        "the run; the lines view needs only -g.",
        .leaves_blanks = true);
}

/* Whole passages, each under its file's name. */
static void show_source(struct screen *screen, const struct analysis *analysis,
                        const struct table *table)
{
    (void)analysis;
    const struct listed_line *rows = table->rows;
    size_t first = 0;
    while (first < table->count && (!screen->limit || first < screen->limit)) {
        struct table passage = *table;
        passage.rows = &rows[first];
        for (passage.count = 1; first + passage.count < table->count; passage.count++)
            if (rows[first + passage.count].starts_passage)
                break;
        screen_line(screen, "%s", rows[first].place.file);
        screen_table(screen, &passage, 0);
        screen_line(screen, "%s", "");
        first += passage.count;
    }
    if (first < table->count)
        screen_line(screen, "%zu more lines; --limit 0 shows all.", table->count - first);
    screen_paragraph(screen, "", table->legend, SIZE_MAX);
}

const struct view source_view = {"source", "the hot lines in their source, with time and counts",
                                 .build = source_table, .show = show_source,
                                 .follows = OF_HOTSPOTS};

static void copy_code(const struct review *review, void *sampled)
{
    copy_hot_lines(review);
    copy_hot_loops(review, sampled);
}

const struct source listing_pass = {.merge_size = sizeof(struct sampled_code),
                                    .fold = fold_addresses,
                                    .review = copy_code,
                                    .views = VIEWS(&source_view, &assembly_view)};
