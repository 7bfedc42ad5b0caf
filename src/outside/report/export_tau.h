/* A result as TAU's profile files. */
#pragma once

#include "base/files.h"
#include "result/result.h"

struct tau_export {
    const char *folder, *prefix;
    text_list metrics; /* each must be TIME or an event that the run has */
    bool with_paths;
    int64_t others_before; /* files that are older, and are not replaced, are of another run */
    int64_t ranks;         /* whose main threads' files are yet to be replaced by others */
};

/* Creates the folders, and replaces files of the same names. Any other files of an earlier run,
 * which TAU's tools would mix in, go to a numbered folder. */
bool export_tau(const struct result *result, const struct tau_export *request, struct error *error);

/* What a program that is linked to the stand-in asked for, by its notes. It says on stderr what it
 * cannot do, if `speaks`. */
void export_tau_as_noted(const struct result *result, const char *prefix, bool speaks);
