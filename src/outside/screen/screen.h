/* Lines of plain text, made harmless for a terminal and kept within a width. Not thread-safe. */
#pragma once

#include <stdio.h>

#include "base/files.h"
#include "base/macros.h"
#include "model/table.h"

struct screen {
    text_list lines;
    size_t width;
    size_t limit; /* the rows that a view may show; 0 for all */
};

/* One line, cut short if it is too long. */
void screen_line(struct screen *screen, const char *format, ...) PRINTF_LIKE(2, 3);

/* Wrapped at blanks, after `lead` on the first line and as many blanks on the others. */
void screen_paragraph(struct screen *screen, const char *lead, const char *text, size_t most_lines);

/* Prints the lines and frees them. */
void screen_print(struct screen *screen, FILE *stream);

/* Harmless text of exactly that many columns. A long one loses its middle. The caller frees. */
char *text_in_columns(const char *text, size_t columns);

/* `limit` is in rows, 0 for all. */
void screen_table(struct screen *screen, const struct table *table, size_t limit);
/* Up to the screen's limit, and then how many rows are left out, and the legend. */
void screen_whole_table(struct screen *screen, const struct table *table);
/* With a line for each column. */
void screen_turned_table(struct screen *screen, const struct table *table);
/* A passage of at most `most_rows` for each run of rows with one title, which is freed. */
void screen_passages(struct screen *screen, const struct table *table,
                     char *(*title_of)(const void *row), size_t most_rows);
