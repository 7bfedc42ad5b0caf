/* A run to compare or check: a result, or one of TALP's JSON files, which has only regions. Not
 * thread-safe, and it must not be moved once it is open. */
#pragma once

#include "analysis/analysis.h"

struct subject {
    struct result result;
    struct analysis analysis;
    bool is_talp;
};

/* `region` may be NULL. Free the subject either way. */
bool subject_open(struct subject *subject, const char *path, const char *region,
                  struct error *error);
void subject_free(struct subject *subject);

/* talp_input.c */
bool subject_read_talp(struct subject *subject, const char *path, const char *region,
                       struct error *error);
