/* Turns a result into tables and ranked findings. Every report prints these and computes nothing.
 * An analysis borrows its result. Not thread-safe. */
#pragma once

#include <math.h>

#include "analysis/rows.h"
#include "analysis/table.h"
#include "base/files.h"

struct selection {
    const char *region; /* NULL: the whole run, with start-up and shutdown */
    int64_t rank;       /* NONE: all processes */
};

typedef LIST(struct hotspot_row) hotspot_list;
typedef LIST(struct site_row) site_list;

struct analysis {
    const struct result *result;
    int64_t region, rank;     /* as selected, or NONE */
    LIST(int64_t) focus_sets; /* those with the region of efficiencies, sorted */
    struct weight *weights;   /* of each context itself */
    struct weight total;
    text_list texts;

    struct run_row run;
    LIST(struct region_row) regions;
    LIST(struct thread_row) threads;
    LIST(struct process_row) processes;
    hotspot_list functions;
    site_list mpi, openmp;
    LIST(struct finding_row) findings;
    LIST(struct warning_row) warnings;

    /* Filled only when their tables are asked for. */
    hotspot_list modules, lines, top_down, bottom_up;
    LIST(struct timeline_row) timeline;
};

/* Fails if the selection names nothing. Free the analysis either way. */
bool analysis_open(struct analysis *analysis, const struct result *result,
                   struct selection selection, struct error *error);
void analysis_free(struct analysis *analysis);

struct view {
    const char *name, *summary;
    struct table (*table)(struct analysis *analysis);
};

/* Ends with an empty one. */
extern const struct view views[];

struct table run_table(struct analysis *analysis);

/* The region whose efficiencies the summary and the findings are about. */
static inline const struct region_row *analysis_region(const struct analysis *analysis)
{
    return analysis->regions.items;
}
