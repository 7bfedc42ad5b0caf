/* What can be learnt of an annotated library, and changed in it, as it looks for a tool. It may be
 * linked into the program. For any thread, but not for signal handlers. May change errno. */
#pragma once

#include "runtime/objects.h"

struct library {
    struct object object;
    const char *constants; /* the loaded part that has its strings */
    size_t constants_size;
};

/* The library that has this constant. False for a string that was made at run time. */
bool library_with(const char *constant, struct library *library);

/* Tells the version and the options of a library even if it has no symbols. Only a text that is
 * printed or passed on is sure to be there in one piece. */
bool library_has_text(const struct library *library, const char *text);

/* The object's own definition, or NULL. `size` may be NULL. */
void *object_definition(const struct object *object, const char *name, size_t *size);

/* In the arguments that the process started with, from which a library may have taken its own. */
bool command_line_has(const char *text);

struct redirection {
    const char *name;
    void *replacement;
    void **original;
};

/* Sets each `original`, or NULL. Then has the objects that are loaded now call the replacements,
 * unless a second one defines those names. Unlike an exported wrapper, this cannot be found by a
 * program that looks for the library, nor mix up two copies of it. */
void library_redirect(const struct library *library, const struct redirection *list, size_t count);

/* The function that one of ours hides, or NULL. `memory` starts zeroed. */
struct hidden_function {
    void *function;
    unsigned long long loads; /* of objects, when it was last missing */
};
void *hidden_function(struct hidden_function *memory, const char *name);
