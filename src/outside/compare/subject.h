/* A run to compare or check: a result, or one of TALP's JSON files, which has only regions. Not
 * thread-safe, and it must not be moved once it is open. */
#pragma once

#include "analysis/regions.h"
#include "analysis/run.h"

struct subject {
    struct result result;
    struct analysis analysis;
    struct run_row run;
    struct region_rows regions; /* the first is the one in focus; they belong to the analysis */
    bool is_talp;
};

/* `region` may be NULL. Free the subject either way. */
bool subject_open(struct subject *subject, const char *path, const char *region,
                  struct error *error);
/* The same, but the spool of a run that has not been merged is left alone. */
bool subject_open_as_stored(struct subject *subject, const char *path, const char *region,
                            struct error *error);
void subject_free(struct subject *subject);

/* Of TALP's file, all views but those of the run and the regions have no rows. */
struct table subject_table(const struct subject *subject, const struct view *view);

/* talp_input.c */
bool subject_read_talp(struct subject *subject, const char *path, const char *region,
                       struct error *error);
