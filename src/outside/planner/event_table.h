/* share/eaves/events.txt, whose head describes it. It is read once and kept, so all text here is
 * borrowed for good. Not thread-safe. */
#pragma once

#include "base/text.h"

struct event_row {
    const char *name, *measure;
    const char *definition; /* for this CPU, or NULL */
    bool is_denied;         /* this CPU is said to lack it, whatever libpfm4 thinks */
    const char *reason;     /* why it may have no definition, or NULL */
};

/* Letter case does not matter. NULL if there is none. */
const struct event_row *event_row_named(const char *name);

void event_table_add_names(text_list *names);
