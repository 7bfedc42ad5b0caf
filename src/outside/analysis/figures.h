/* Arithmetic on figures that may be absent, and the kinds of figure that many rows have. Pure. */
#pragma once

#include <math.h>

#include "base/macros.h"
#include "base/map.h"
#include "result/run_rows.h"

/* Where something is in the source. */
struct place {
    const char *function, *file;
    int64_t line;
};

#define NOWHERE ((struct place){NULL, NULL, NONE})

/* For rows with a struct place named `place`. */
#define PLACE_COLUMNS                                        \
    COLUMN_AS("function", place.function, NULL, TEXT, NULL), \
        COLUMN_AS("file", place.file, NULL, PATH, NULL),     \
        COLUMN_AS("line", place.line, NULL, ID, NULL)

/* The same, shown. */
#define SHOWN_PLACE_COLUMNS(key, heading)                    \
    COLUMN_AS(key, place.function, heading, NAME, NULL),     \
        COLUMN_AS("file", place.file, "Source", PATH, NULL), \
        COLUMN_AS("line", place.line, NULL, ID, NULL)

/* Whether times with that error, as a share, count as perturbed. NAN stands for an unknown one. */
static inline bool is_perturbing(double error)
{
    return !(error <= 0.1);
}

static inline double seconds(int64_t nanoseconds)
{
    return nanoseconds == NONE ? NAN : (double)nanoseconds / 1e9;
}

static inline double length_of(const struct result_thread_time *time)
{
    double length = 0;
    for (int state = 0; state < STORED_STATE_COUNT; state++)
        length += seconds(time->time[state]);
    return length;
}

static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* Counts come from a file, and must not overflow. */
static inline int64_t add_counts(int64_t a, int64_t b)
{
    return a == NONE || b == NONE || a > INT64_MAX - b ? NONE : a + b;
}
