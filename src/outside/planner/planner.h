/* Turns what the user asked for into a plan. It tries each event on this machine, and falls back
 * on counting. Not thread-safe. */
#pragma once

#include "planner/group.h"
#include "planner/recipe.h"

#if defined(__x86_64__)
#define CAN_COUNT true
#else
#define CAN_COUNT false
#endif

/* Start with `flags` and the three choices after it set, and the rest zeroed. */
struct planner {
    uint64_t flags;
    bool is_counted;     /* the run counts anyway */
    bool is_for_cpus;    /* no program is run, so only perf events will do */
    bool passes_unknown; /* an unknown event is only unavailable */
    LIST(struct group) groups;
    text_list texts;
    struct plan plan; /* once it is finished; it borrows from the planner */
};

/* A group's name or file, or a list of events. */
bool planner_add(struct planner *planner, const char *request, struct error *error);

/* The events that TAU's environment names, if any. */
bool planner_add_tau(struct planner *planner, struct error *error);

/* Returns the plan's text, which belongs to the planner; or NULL. */
const char *planner_finish(struct planner *planner, struct error *error);

void planner_free(struct planner *planner);

/* Why this user cannot open the CPU's counters, with the remedy; NULL if they can. */
const char *counters_obstacle(void);

/* Why the recipe cannot be measured here; NULL if it can. Valid until the next call. */
const char *recipe_obstacle(const struct recipe *recipe);

/* "counted" or "simulated", if the counting engine can serve it here; else NULL. */
const char *recipe_stand_in(const struct recipe *recipe);
