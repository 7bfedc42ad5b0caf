/* The sets of events that a program adds and measures itself. What these return belongs to the
 * library, and stays until perfmon_finalize. From any thread, while no set is being added. */
#pragma once

#include "compat/likwid/groups.h"

enum span { SPAN_ALL, SPAN_LAST, SPAN_COUNT };

struct figures {
    double seconds, events[MOST_EVENTS];
};

/* By LIKWID's number, of a set or of one of the markers' groups. */
struct group_in_plan perfmon_group(int group);

/* A copy. False if that is no set, or no position in the list of CPUs. */
bool perfmon_figures(int group, int thread, enum span span, struct figures *figures);

/* Of that position in the list, or -1. Under the markers the list is theirs until there is another.
 */
int perfmon_cpu(int thread);
