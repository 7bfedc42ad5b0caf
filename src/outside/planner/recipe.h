/* How an event's name becomes a sum of things that can be measured. The names come from
 * share/eaves/events.txt, from libpfm4, and from the kernel's own description of its units. Not
 * thread-safe. */
#pragma once

#include "base/error.h"
#include "base/files.h"
#include "events/plan.h"

/* A test double for units that this machine lacks. */
#define UNITS_VARIABLE "EAVES_PMU_FOLDER"

/* What the counters of high-bandwidth memory start with. */
#define HBM "HBM"

struct ingredient {
    double factor;
    bool is_duration, is_energy;
    enum slot_kind kind;
    int units; /* how many of its kind a socket has */
    LIST(struct plan_source) sources;
};

struct recipe {
    const char *name;     /* as events.txt spells it, if it is there */
    bool is_known;        /* on some CPU */
    enum measure measure; /* MEASURE_COUNT if counting cannot know it */
    bool is_encoded;      /* for this CPU */
    struct error lack;    /* why not; empty if nothing more is known */
    bool is_for_socket;
    int units; /* as in an ingredient */
    LIST(struct ingredient) ingredients;
};

/* A counter such as MBOX3C0 chooses one of a socket's units; it may be NULL. */
struct recipe recipe_for(const char *name, const char *counter);
void recipe_free(struct recipe *recipe);

/* The unit that such a counter chooses, or -1. */
int recipe_unit_of(const char *counter);

/* Those of events.txt, and libpfm4's for this CPU. */
text_list recipe_names(void);

/* units.c: from "unit/name/" or "unit/event=1,umask=2/". Of each socket the unit with that
 * number, or with -1 all such units. */
bool unit_ingredient(const char *text, int instance, struct ingredient *ingredient);
