/* The machine code of the hottest loops, under its lines of source. */
#include <stdlib.h>
#include <string.h>

#include "analysis/loops.h"
#include "base/text.h"
#include "passes/listing/listing.h"
#include "screen/screen.h"

#define PAGE_ROWS 2000

struct instruction_row {
    struct place place;
    const char *loop, *address, *text, *source;
    int64_t part;
    double share;
};
typedef LIST(struct instruction_row) instruction_list;

static const char *source_of(const struct result *result, const struct map *lines,
                             const struct result_instruction *at)
{
    int64_t found = map_get(lines, KEY(at->file, at->line));
    const char *text = found == NONE ? NULL : result->source_lines.items[found].text;
    return text ? text + strspn(text, " \t") : NULL;
}

/* Loops that the selection has no time in are left out. */
static instruction_list list_instructions(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    instruction_list rows = {0};
    struct map lines = {0};
    double *selected = NEW(double, result->loop_parts.count),
           *whole = NEW(double, result->loop_parts.count);
    LIST_EACH (line, result->source_lines)
        *map_at(&lines, KEY(line->file, line->line)) = line - result->source_lines.items;
    LIST_EACH (context, result->contexts)
        if (context->part != NONE)
            selected[context->part] +=
                weights_of(analysis)->of[context - result->contexts.items].cpu;
    LIST_EACH (instruction, result->instructions)
        whole[instruction->part] += (double)instruction->cpu;
    LIST_EACH (at, result->instructions) {
        int64_t loop = result->loop_parts.items[at->part].loop;
        if (selected[at->part] > 0)
            *LIST_ADD(rows) = (struct instruction_row){
                place_at(result, result->loops.items[loop].function, at->file, at->line),
                analysis_text(analysis, "%s, %s of CPU time", loop_name(analysis, loop),
                              duration_text(analysis, selected[at->part])),
                analysis_text(analysis, "%lx", at->address),
                at->text,
                source_of(result, &lines, at),
                at->part,
                at->cpu ? (double)at->cpu / whole[at->part] : NAN};
    }
    free(selected);
    free(whole);
    map_free(&lines);
    return rows;
}

static struct table assembly_table(const struct analysis *analysis)
{
#define ROW struct instruction_row
    static const struct column columns[] = {
        COLUMN(loop, NULL, TEXT, NULL),
        COLUMN(part, NULL, ID, NULL),
        COLUMN_AS("function", place.function, NULL, TEXT, NULL),
        COLUMN_AS("file", place.file, NULL, PATH, NULL),
        COLUMN(source, NULL, TEXT, NULL),
        COLUMN(share, "Share", SHARE, SAMPLED),
        COLUMN_AS("line", place.line, "Line", ID, NULL),
        COLUMN(address, "Address", TEXT, NULL),
        COLUMN(text, "Instruction", CODE, NULL),
        {0},
    };
#undef ROW
    instruction_list rows = list_instructions(analysis);
    return OWNED_TABLE(
        analysis, "assembly", rows, columns,
        "Share is of the loop's own samples in the whole run. A sample mostly lands just after the "
        "instruction that was slow.",
        "No loop's machine code was kept. That needs x86-64, a loop with 1% of the CPU time, and a "
        "run without --no-source.",
        .leaves_blanks = true);
}

static void show_lines(struct screen *screen, const struct instruction_row *rows, size_t count)
{
    for (int64_t last = NONE;;) {
        const struct instruction_row *next = NULL;
        for (const struct instruction_row *row = rows; row < rows + count; row++)
            if (row->source && row->place.line > last &&
                (!next || row->place.line < next->place.line))
                next = row;
        if (!next)
            return;
        screen_line(screen, "%6ld  %s", last = next->place.line, next->source);
    }
}

/* Whole loops, each under the lines that it came from. */
static void show_assembly(struct screen *screen, const struct analysis *analysis,
                          const struct table *table)
{
    (void)analysis;
    const struct instruction_row *rows = table->rows;
    struct table loop = *table;
    size_t first = 0;
    for (; first < table->count && (!screen->limit || first < screen->limit); first += loop.count) {
        loop.rows = &rows[first];
        for (loop.count = 1; first + loop.count < table->count &&
                             rows[first + loop.count].part == rows[first].part;)
            loop.count++;
        screen_line(screen, "%s", rows[first].loop);
        show_lines(screen, &rows[first], loop.count);
        screen_table(screen, &loop, 0);
        screen_line(screen, "%s", "");
    }
    if (first < table->count)
        screen_line(screen, "%zu more instructions; --limit 0 shows all.", table->count - first);
    screen_paragraph(screen, "", table->legend, SIZE_MAX);
}

static size_t room_for_instructions(size_t room)
{
    return MIN(room, PAGE_ROWS);
}

const struct view assembly_view = {
    "assembly",
    "the machine code of the hottest loops; also `source --assembly`",
    .build = assembly_table,
    .show = show_assembly,
    .follows = OF_HOTSPOTS,
    .page_rows = room_for_instructions};
