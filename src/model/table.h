/* A table of figures, described so that any renderer can print it. It borrows its rows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Absent values are NULL, NONE and NAN. */
enum column_type {
    COLUMN_TEXT,    /* const char * */
    COLUMN_NAME,    /* likewise; indented by the row's depth, and shortened to fit */
    COLUMN_CODE,    /* likewise; last in its row, and cut at its end to fit */
    COLUMN_PHRASE,  /* likewise; last in its row, and wrapped to fit */
    COLUMN_WORDS,   /* likewise; in JSON a list */
    COLUMN_PATH,    /* likewise; a terminal shows its last part */
    COLUMN_ID,      /* int64_t */
    COLUMN_COUNT,   /* int64_t */
    COLUMN_BYTES,   /* int64_t */
    COLUMN_AMOUNT,  /* int64_t; a terminal shows three digits */
    COLUMN_WHOLE,   /* int64_t; a flag that a terminal shows only where it is false */
    COLUMN_FLAG,    /* int64_t */
    COLUMN_SECONDS, /* double, as are the rest */
    COLUMN_SHARE,
    COLUMN_RATIO,
    COLUMN_NUMBER,
    COLUMN_FACTOR,
    COLUMN_MARGIN,
    COLUMN_TIME_CHANGE, /* these three have a sign */
    COLUMN_SHARE_CHANGE,
    COLUMN_RATIO_CHANGE,
    COLUMN_EXACT,  /* a terminal shows all of a whole number */
    COLUMN_EVENTS, /* struct event_figures; only JSON has it */
};

/* A figure for each event of the run. */
struct event_figures {
    const double *counts; /* NULL without events */
    const struct event_label {
        const char *name; /* NULL ends them */
        const char *source;
    } * labels;
};

struct column {
    const char *key;     /* "a.b" nests in JSON; NULL ends a table's columns */
    const char *heading; /* NULL leaves it out of text */
    enum column_type type;
    size_t offset;
    const char *source; /* how the figure was got */
};

struct table {
    const char *name;
    const struct column *columns;
    const void *rows;
    size_t count, row_size;
    const char *legend;     /* for text */
    const char *when_empty; /* likewise */
    size_t pruned;          /* rows that were never made */
    bool leaves_blanks;     /* likewise, where a row has no such figure */
};

/* What a view that is only for the page gives, where the page needs none. */
#define NO_TABLE ((struct table){0})

static inline const void *table_cell(const struct table *table, size_t row,
                                     const struct column *column)
{
    return (const char *)table->rows + row * table->row_size + column->offset;
}

static inline bool column_is_text(const struct column *column)
{
    return column->type <= COLUMN_PATH;
}

static inline bool column_is_integer(const struct column *column)
{
    return column->type >= COLUMN_ID && column->type <= COLUMN_FLAG;
}

bool table_has_value(const struct table *table, size_t row, const struct column *column);

/* NULL if there is none. */
const struct column *table_column(const struct table *table, const char *key);

/* Of a column of numbers; NAN where there is none. */
double table_number(const struct table *table, size_t row, const struct column *column);

/* Makes every value of a row absent. */
void table_clear_row(const struct table *table, void *row);

/* NONE if there is no such column. */
int64_t table_integer(const struct table *table, size_t row, const char *key);

/* Which rows are the `limit` heaviest, or without a weight the first. In a tree, those include all
 * of their parents. The caller frees. */
bool *table_heaviest(const struct table *table, const struct column *weight, size_t limit);

/* For the lists of columns, in which ROW names the struct. A member of another type than its
 * column's would give wrong figures with no error, so that does not compile. */
/* clang-format off */
#define COLUMN(member, heading, type, source) COLUMN_AS(#member, member, heading, type, source)
#define COLUMN_AS(key, member, heading, type, source) \
    {key, heading, COLUMN_##type, CHECKED_OFFSET(member, COLUMN_##type), source}
#define CHECKED_OFFSET(member, type)                                                  \
    (offsetof(ROW, member) + 0 * sizeof(struct {                                      \
        _Static_assert(_Generic(((ROW *)0)->member,                                   \
            char *: (type) <= COLUMN_PATH, const char *: (type) <= COLUMN_PATH,       \
            int64_t: (type) >= COLUMN_ID && (type) <= COLUMN_FLAG,                    \
            double: (type) >= COLUMN_SECONDS && (type) <= COLUMN_EXACT,               \
            struct event_figures: (type) == COLUMN_EVENTS), #member " has another type"); \
        char unused;                                                                  \
    }))
/* clang-format on */
#define MEASURED "measured"
#define SAMPLED "sampled"
#define COUNTED "counted"
#define SIMULATED "simulated"
#define MODELLED "modelled"

#define TABLE_OF(title, list, its_columns, ...)                     \
    ((struct table){title, its_columns, (list).items, (list).count, \
                    .row_size = sizeof *(list).items, __VA_ARGS__})
