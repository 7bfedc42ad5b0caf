/* Why one rank came later than another.
 *
 * From any moment of a rank, one path leads back in time: through its work and its messages, and at
 * each wait over to the rank that it waited for. The paths of a waiting rank and of the late one
 * part somewhere, and the second is longer by just the wait. What it has more of is the cause, on
 * whichever rank that lies. Not thread-safe. */
#pragma once

#include "passes/waits/trace.h"

#define LONGEST_PATH 1024

/* The calls whose work before them lies on it, the latest first. */
struct path {
    size_t count;
    const struct call *calls[LONGEST_PATH];
};

struct comparison {
    struct path late, waiting;
    int64_t since; /* where they part, or as far back as both are known */
    enum {
        PATHS_PART,   /* or they are too long to follow, and the rest is like them */
        PATHS_CUT,    /* a log has a hole, or begins */
        PATHS_UNKNOWN /* one leads into a call of which nothing is known */
    } end;
};

void compare_paths(const struct trace *trace, const struct call *wait,
                   struct comparison *comparison);

/* How much of the work before that call is since then, from 0 to 1. */
double share_since(const struct call *call, int64_t since);

/* Whether the rank stood idle for a result that its own next work needed. */
bool is_turn(const struct trace *trace, const struct call *wait,
             const struct comparison *comparison);
