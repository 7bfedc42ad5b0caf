/* The files that `eaves compare` is given, or finds in its folders. It starts zeroed, owns its
 * text, and is not thread-safe. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

struct input {
    const char *path;
    const char *experiment; /* its folder, below the one that was given */
    const char *fault;      /* why it must not be opened, as a sentence without its stop; or NULL */
    bool was_named;         /* else it was found in a folder, and may be anything */
    bool is_talp;           /* by its name */
    bool is_script;         /* a site's result of a batch script, by its name */
    uid_t owner;
    off_t size;
};

struct inputs {
    LIST(struct input) files;
    bool has_folder;
    size_t linked_folders; /* that were not entered */
    size_t spools;         /* of runs that have no result yet */
    text_list texts;
};

void inputs_add_file(struct inputs *inputs, const char *path);

/* With all folders in it. A link to a folder is followed only with `follows_links`, and only if it
 * is the reader's, root's, or that of the folder's owner. Where it is the only input, the folder's
 * own name is no part of an experiment's. */
void inputs_add_folder(struct inputs *inputs, const char *folder, bool is_alone,
                       bool follows_links);

void inputs_free(struct inputs *inputs);
