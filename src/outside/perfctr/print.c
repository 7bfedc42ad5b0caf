#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "perfctr/grids.h"

static void print_owned(FILE *stream, char *text)
{
    fputs(text, stream);
    free(text);
}

/* Text */

void print_cpu(FILE *stream, const struct cpu_description *cpu)
{
    fputs(RULE, stream);
    for (size_t i = 0; i < LENGTH(cpu->lines); i++)
        fprintf(stream, "%s\t%s\n", cpu->lines[i][0], cpu->lines[i][1]);
    fputs(RULE, stream);
}

static void print_frame(FILE *stream, const size_t *widths, size_t count)
{
    for (size_t column = 0; column < count; column++) {
        fputc('+', stream);
        for (size_t i = 0; i < widths[column] + 2; i++)
            fputc('-', stream);
    }
    fputs("+\n", stream);
}

static void print_grid(FILE *stream, const struct grid *grid)
{
    size_t *widths = NEW(size_t, grid->width);
    for (size_t i = 0; i < grid->cells.count; i++)
        widths[i % grid->width] =
            MAX(widths[i % grid->width], text_width(grid->cells.items[i].text));
    print_frame(stream, widths, grid->width);
    for (size_t i = 0; i < grid->cells.count; i++) {
        const struct cell *cell = &grid->cells.items[i];
        int spare = (int)(widths[i % grid->width] - text_width(cell->text)),
            right = cell->is_number ? 0 : spare / 2;
        fprintf(stream, "| %*s%s%*s %s", spare - right, "", cell->text, right, "",
                (i + 1) % grid->width ? "" : "|\n");
        if (i + 1 == grid->width || i + 1 == grid->cells.count)
            print_frame(stream, widths, grid->width);
    }
    fputc('\n', stream);
    free(widths);
}

void print_as_text(FILE *stream, const struct cpu_description *cpu, const grid_list *blocks)
{
    (void)cpu;
    fputs(RULE, stream);
    LIST_EACH (block, *blocks) {
        if (block->region) {
            fputs("Region ", stream);
            print_owned(stream, text_for_terminal(block->region));
            fputs(", ", stream);
        }
        fprintf(stream, "Group %lu: %s\n", block->group + 1, block->group_name);
        LIST_EACH (grid, block->grids)
            print_grid(stream, grid);
    }
}

/* CSV. Only text that would break a line, or run in a spreadsheet, is not as LIKWID has it. */

static void print_line(FILE *stream, const struct cell *cells, size_t count, size_t width)
{
    for (size_t i = 0; i < MAX(count, width); i++) {
        fputs(i ? "," : "", stream);
        if (i < count && (cells[i].is_number || !strcmp(cells[i].text, "-")))
            fputs(cells[i].text, stream);
        else if (i < count)
            print_owned(stream, text_for_csv(cells[i].text, false));
    }
    fputc('\n', stream);
}

static void print_texts(FILE *stream, const char *const *texts, size_t count, size_t width)
{
    struct cell cells[5];
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (texts[i])
            cells[used++] = (struct cell){(char *)texts[i], false};
    print_line(stream, cells, used, width);
}

static void print_title(FILE *stream, const struct block_of_grids *block, const struct grid *grid,
                        size_t width)
{
    char *texts[] = {block->region ? text_format("Region %s", block->region) : NULL,
                     text_format("Group %lu %s", block->group + 1, grid->kind),
                     text_format("%zu", grid->cells.count / grid->width - 1)};
    print_texts(stream, (const char *[]){"TABLE", texts[0], texts[1], block->group_name, texts[2]},
                5, width);
    for (size_t i = 0; i < LENGTH(texts); i++)
        free(texts[i]);
}

void print_as_csv(FILE *stream, const struct cpu_description *cpu, const grid_list *blocks)
{
    LIST_EACH (block, *blocks) {
        size_t width = block->region ? 5 : 4;
        LIST_EACH (grid, block->grids)
            width = MAX(width, grid->width);
        print_texts(stream, (const char *[]){"STRUCT", "Info", "3"}, 3, width);
        for (size_t i = 0; i < LENGTH(cpu->lines); i++)
            print_texts(stream, cpu->lines[i], 2, width);
        /* The region's table lies under the title of the events. */
        for (size_t i = 0; i < block->grids.count; i++) {
            const struct grid *grid = &block->grids.items[i];
            if (!block->region || i != 1)
                print_title(stream, block, block->region && !i ? grid + 1 : grid, width);
            for (size_t first = 0; first < grid->cells.count; first += grid->width)
                print_line(stream, &grid->cells.items[first], grid->width, width);
        }
    }
}

/* JSON and XML */

static json_t *json_of(const struct grid *grid)
{
    json_t *rows = json_array(), *row = NULL;
    for (size_t i = 0; i < grid->cells.count; i++) {
        const struct cell *cell = &grid->cells.items[i];
        if (i % grid->width == 0)
            json_array_append_new(rows, row = json_array());
        json_array_append_new(row, cell->is_number           ? json_real(strtod(cell->text, NULL))
                                   : strcmp(cell->text, "-") ? json_string(cell->text)
                                                             : json_null());
    }
    return rows;
}

void print_as_json(FILE *stream, const struct cpu_description *cpu, const grid_list *blocks)
{
    json_t *tables = json_array();
    LIST_EACH (block, *blocks)
        LIST_EACH (grid, block->grids)
            json_array_append_new(tables, json_pack("{s:s?,s:s,s:s,s:o}", "region", block->region,
                                                    "group", block->group_name, "kind", grid->kind,
                                                    "rows", json_of(grid)));
    json_t *all =
        memory_check(json_pack("{s:{s:s,s:s,s:s},s:o}", "cpu", "name", cpu->lines[0][1], "type",
                               cpu->lines[1][1], "clock", cpu->lines[2][1], "tables", tables));
    json_dumpf(all, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    fputc('\n', stream);
    json_decref(all);
}

static void print_attribute(FILE *stream, const char *name, const char *value)
{
    if (!value)
        return;
    fprintf(stream, " %s=\"", name);
    print_owned(stream, text_for_xml(value));
    fputc('"', stream);
}

void print_as_xml(FILE *stream, const struct cpu_description *cpu, const grid_list *blocks)
{
    static const char *const names[] = {"name", "type", "clock"};
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<perfctr", stream);
    for (size_t i = 0; i < LENGTH(names); i++)
        print_attribute(stream, names[i], cpu->lines[i][1]);
    fputs(">\n", stream);
    LIST_EACH (block, *blocks) {
        LIST_EACH (grid, block->grids) {
            fputs("<table", stream);
            print_attribute(stream, "region", block->region);
            print_attribute(stream, "group", block->group_name);
            print_attribute(stream, "kind", grid->kind);
            fputs(">\n", stream);
            for (size_t i = 0; i < grid->cells.count; i++) {
                fputs(i % grid->width ? "<cell>" : "<row><cell>", stream);
                print_owned(stream, text_for_xml(grid->cells.items[i].text));
                fputs((i + 1) % grid->width ? "</cell>" : "</cell></row>\n", stream);
            }
            fputs("</table>\n", stream);
        }
    }
    fputs("</perfctr>\n", stream);
}
