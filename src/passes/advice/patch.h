/* The directives that are safe on this input, as lines to add to the source. It belongs to the
 * analysis. */
#pragma once

#include "passes/advice/facts.h"

struct insertion {
    const struct facts *loop;
    int64_t file, line; /* it goes before that line */
    const char *text;   /* whole lines, with their endings */
    bool is_for_vectors;
};

struct patch {
    LIST(struct insertion) insertions; /* by file and line */
    const char *flags;                 /* blanks separate them */
    const char *folder;                /* that holds all its files; NULL if there is none */
    int64_t directives;
    double speedup; /* of the whole run */
};
const struct patch *patch_of(const struct analysis *analysis);

/* One row, or none if no loop was judged. */
struct table patch_table(const struct analysis *analysis);

/* Without `.` and `..`. */
const char *patch_path(const struct analysis *analysis, int64_t file);
const char *plain_path(const struct analysis *analysis, const char *folder, const char *path);

/* As it was compiled; NULL if the result has not kept it. */
const byte_list *exact_line(const struct result *result, int64_t file, int64_t line);

/* As a unified diff; nothing if there is no directive. */
void patch_print(const struct analysis *analysis, FILE *stream);
