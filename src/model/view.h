/* A view: one table of a report. A source lists its views once, and the command line, the manual
 * pages, text, JSON, CSV, the HTML page and `eaves check` all walk that list. Constant. */
#pragma once

#include "model/source.h"
#include "model/table.h"

struct view {
    const char *name; /* NULL if it cannot be asked for, and is only part of JSON or of the page */
    const char *summary;
    /* Called at most once for an analysis, which owns the rows. See analysis_get. */
    struct table (*build)(const struct analysis *analysis);
    /* Lays out a table that has rows as text. NULL: as plain columns. */
    void (*show)(struct screen *screen, const struct analysis *analysis, const struct table *table);
    enum { JSON = 1, PAGE = 2 } left_out_of;
    /* Which cuts of a query it follows. With BY_TIME it is built from hotspots_analysis. */
    enum cut { BY_PATH = 1, BY_TIME = 2, OF_HOTSPOTS = BY_PATH | BY_TIME } follows;
    bool is_checked; /* `eaves check` can name its rows, by their column "name" */

    const char *weight; /* the page keeps the heaviest rows by this; NULL: the first */
    size_t (*page_rows)(size_t room); /* how many; NULL: as many as other tables have room for */
};

/* The next in the registry, or with NULL the first. NULL after the last. */
const struct view *view_after(const struct view *previous);

/* In any case of letters; NULL if there is none. */
const struct view *view_named(const char *name);

#define EACH_VIEW(each) \
    for (const struct view *each = view_after(NULL); each; each = view_after(each))
