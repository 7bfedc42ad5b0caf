/* Lines of plain text, made harmless for a terminal and kept within a width. */
#pragma once

#include <stdio.h>

#include "analysis/analysis.h"

struct page {
    text_list lines;
    size_t width;
};

/* One line, cut short if it is too long. */
void page_line(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* Wrapped at blanks, after `lead` on the first line and as many blanks on the others. */
void page_paragraph(struct page *page, const char *lead, const char *text, size_t most_lines);

/* Prints the lines and frees them. */
void page_print(struct page *page, FILE *stream);

/* Harmless text of exactly that many columns. A long one loses its middle. The caller frees. */
char *text_in_columns(const char *text, size_t columns);

/* Blocks that views and the summary share. `limit` is in rows, 0 for all. */
void page_table(struct page *page, const struct table *table, size_t limit);
/* With a line for each column. */
void page_turned_table(struct page *page, const struct table *table);
/* Of the first region that is selected. */
void page_efficiencies(struct page *page, struct analysis *analysis);
void page_finding(struct page *page, struct analysis *analysis, size_t finding, size_t most_lines);
void page_timeline(struct page *page, struct analysis *analysis, size_t limit);
void page_gpu_lanes(struct page *page, struct analysis *analysis, size_t limit);
void page_roofline_plot(struct page *page, struct analysis *analysis, size_t limit);
void page_roofline_functions(struct page *page, struct analysis *analysis, size_t limit);
/* The table of verdicts, and the first few in full. */
void page_advice(struct page *page, struct analysis *analysis, size_t limit, size_t most_details);
void page_machine(struct page *page, struct analysis *analysis);
/* The run's total work in a sentence, if it was counted. */
void page_work(struct page *page, struct analysis *analysis);
/* The verdict, the command and the run's size. */
void page_heading(struct page *page, struct analysis *analysis, const char *verdict);
void page_summary(struct page *page, struct analysis *analysis, const char *path);
