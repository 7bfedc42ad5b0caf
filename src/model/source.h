/* A source of data, as the code outside the program knows it; a pass has the same form. Each is
 * listed in model/ids.def, and any member may be left out. All of it is constant. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct analysis;
struct conclusions;
struct fold;
struct hotspot_rows;
struct region_rows;
struct review;
struct screen;
struct segment_tally;
struct thread_rows;

/* The warning for something that the runtime could not measure. */
struct loss_kind {
    int loss;         /* an enum loss */
    const char *code; /* NULL ends a list of them */
    const char *text;
    bool is_harmless; /* no data is missing for it */
    int unseen;       /* an enum unseen: which efficiencies it spoils */
    bool tells_count; /* the text is followed by how often it happened */
};
/* clang-format off */
#define LOSS_KIND(name, ...) {LOSS_##name, #name, .text = __VA_ARGS__}
/* clang-format on */

/* What a finding is about. Each has a section in the manual. */
struct finding_kind {
    const char *key;
    const char *name; /* as it would stand in a sentence */
};

/* It reads the analysis, and adds at most a few findings. */
struct rule {
    void (*apply)(const struct analysis *analysis, struct conclusions *conclusions);
    int bears; /* the enum unseen that it can do without */
};
#define BEARS_ALL (~0)

struct source {
    const struct loss_kind *losses;

    /* In a merge, in this order. `own` is zeroed memory of that size, which lasts through it. */
    size_t merge_size;
    /* Adds the rows of one process. */
    void (*fold)(struct fold *fold, void *own);
    /* The context of a sample that fell in one of its calls; else NONE. */
    int64_t (*call_context)(struct fold *fold, const struct segment_tally *tally);
    /* After all processes. It frees what `own` points to. */
    void (*review)(const struct review *review, void *own);

    /* In an analysis. These three add its figures to the core's rows. */
    void (*describe_regions)(const struct analysis *analysis, struct region_rows *regions);
    void (*describe_threads)(const struct analysis *analysis, struct thread_rows *threads);
    void (*describe_functions)(const struct analysis *analysis, struct hotspot_rows *functions);
    /* Adds what a reader must know of its figures. It comes before any rule. */
    void (*warn)(const struct analysis *analysis, struct conclusions *conclusions);
    const struct rule *rules;        /* ends with an empty one */
    const struct view *const *views; /* ends with NULL */
    /* Its part of the summary, in about that many rows. */
    void (*summarise)(struct screen *screen, const struct analysis *analysis, size_t rows);
};

#define LOSSES(...) ((const struct loss_kind[]){__VA_ARGS__, {0}})
#define RULES(...) ((const struct rule[]){__VA_ARGS__, {0}})
#define VIEWS(...) ((const struct view *const[]){__VA_ARGS__, NULL})

/* The sources and then the passes. Ends with NULL. */
extern const struct source *const sources[];

#define EACH_SOURCE(each) \
    for (const struct source *const *each##_at = sources, *each; (each = *each##_at); each##_at++)
