/* A threshold as users type it: TABLE[NAME].KEY <= baseline + 5%. docs/comparing.md has the
 * grammar.
 */
#pragma once

#include "analysis/analysis.h"

enum relation { BELOW = 1, EQUAL = 2, ABOVE = 4 };

struct threshold {
    char *text;
    char *row;   /* NULL in the table of the run */
    char *event; /* for a column of events */
    const struct view *view;
    const struct column *column;
    unsigned relations; /* those that pass */
    /* The limit is `amount` plus `factor` times the baseline's figure. */
    double amount, factor;
    bool uses_baseline;
};

/* `region` is that of a key that names no table. A failure tells the column and the cause. Free the
 * threshold either way. */
bool threshold_read(struct threshold *threshold, const char *text, const char *region,
                    struct error *error);
void threshold_free(struct threshold *threshold);
