/* How an event's name becomes a sum of things that can be measured. The names come from
 * share/eaves/events.txt, from libpfm4, and from the kernel's own description of its units. Not
 * thread-safe. */
#pragma once

#include "base/files.h"
#include "events/plan.h"

/* A test double for units that this machine lacks. */
#define UNITS_VARIABLE "EAVES_PMU_FOLDER"

struct ingredient {
    double factor;
    bool is_duration;
    enum slot_kind kind;
    LIST(struct plan_source) sources;
};

struct recipe {
    const char *name;     /* as events.txt spells it, if it is there */
    bool is_known;        /* on some CPU */
    enum measure measure; /* MEASURE_COUNT if counting cannot know it */
    bool is_encoded;      /* for this CPU */
    bool is_for_socket;
    LIST(struct ingredient) ingredients;
};

/* A counter such as MBOX3C0 chooses one of a socket's units; it may be NULL. */
struct recipe recipe_for(const char *name, const char *counter);
void recipe_free(struct recipe *recipe);

/* Those of events.txt, and with `native_too` libpfm4's for this CPU. */
text_list recipe_names(bool native_too);

/* units.c: from "unit/name/" or "unit/event=1,umask=2/". With `instance` -1, all such units. */
bool unit_ingredient(const char *text, int instance, struct ingredient *ingredient);
