/* Renderers. They print an analysis's tables and compute no figure. The caller checks the stream
 * for errors. */
#pragma once

#include <stdio.h>

#include "analysis/analysis.h"
#include "base/files.h"

struct report {
    FILE *stream;
    const struct analysis *analysis;
    const struct view *view;             /* NULL: the summary, or in JSON everything */
    const char *path;                    /* of the result, for the summary's last line */
    size_t limit;                        /* rows of text; 0 for all */
    size_t width;                        /* of text */
    const struct comparison *comparison; /* these two are for report/comparison.h */
    const struct checks *checks;
    const struct ranking *ranking; /* for report/ranking.h */
    const struct table *table;     /* the one of its tables that is asked for, or NULL */
    mode_t withheld; /* permissions that its file must lack, for the source lines in it */
};

#define REPORT_WIDTH 100
#define SUMMARY_HEIGHT 40

void report_text(const struct report *report);
/* What a run ends with: its advice or its roofline if it has one, and else the summary. */
void report_outcome(const struct report *report);
void report_json(const struct report *report);

/* One table: without a view, the functions. */
void report_csv(const struct report *report);
void report_table_csv(FILE *stream, struct table table);

/* An object with the version of the layout, those tables, and their sources. `members` is JSON that
 * goes before them, each with a leading comma. */
void report_tables_json(FILE *stream, const char *members, const struct table *tables,
                        size_t count);

/* Only the `machine` object. */
void report_machine_json(const struct report *report);
/* The roofline must have a chart. */
void report_svg(const struct report *report);

/* One page, with the tables of as many other selections as there is room for. */
void report_html(const struct report *report);

/* Other tools' formats. */
void report_folded(const struct report *report);
void report_pprof(const struct report *report);
void report_perfetto(const struct report *report);

struct live_view;
void report_live_text(const struct live_view *view, FILE *stream, size_t width, size_t height);
void report_live_json(const struct live_view *view, FILE *stream);
