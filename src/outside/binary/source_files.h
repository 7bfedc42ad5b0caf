/* The source files of one binary, and their routines, each read when it is first asked for. Not
 * thread-safe. */
#pragma once

#include "base/map.h"
#include "language/routine.h"

/* Starts zeroed, but for the time. */
struct source_files {
    int64_t built; /* a file that has changed since is not the one that was compiled */
    struct map text_ids, routine_ids;
    LIST(struct source_text *) texts;
    LIST(struct routine *) routines;
};

/* As routine_parse; it belongs to the files. `flags` are the compiler's, or NULL. */
const struct routine *source_files_routine(struct source_files *files, const char *path,
                                           const char *flags, int first_line, int line);
void source_files_free(struct source_files *files);
