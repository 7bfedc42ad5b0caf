/* Groups of events, in LIKWID's file format. Not thread-safe. */
#pragma once

#include "base/error.h"
#include "base/files.h"
#include "metrics/formula.h"

struct group_event {
    char *name, *counter;
    int line;
    bool is_unlisted; /* a formula uses the counter, but the file gives it no event */
};

struct group_metric {
    char *label, *formula;
    int line;
};

/* All text is the group's own, and holds no control character but `help`'s. */
struct group {
    char *name, *summary, *help, *path;
    LIST(struct group_event) events;
    LIST(struct group_metric) metrics;
};

/* An error names the file, the line and the cause. Free the group either way. */
bool group_read(struct group *group, const char *path, struct error *error);

/* From "EVENT:COUNTER:OPTION,...", in which only the event is needed. */
void group_of_list(struct group *group, const char *list);
void group_add_event(struct group *group, const char *name, const char *counter);
void group_free(struct group *group);

/* The settings, all 0, and then the group's counters, whose names they borrow. Free `items`. */
struct group_variables {
    struct formula_variable *items;
    size_t count;
};
struct group_variables group_variables(const struct group *group);

/* The files that this machine's groups are in, by name. A user's hides one of ours. */
text_list group_files(bool has_counters);
text_list gpu_group_files(void);

/* From the name of one of those files, a path, or a list of events. Free the group either way. */
bool group_open(struct group *group, const char *request, const text_list *files,
                struct error *error);

/* Without its folder and suffix. The caller frees. */
char *group_name_of(const char *path);
