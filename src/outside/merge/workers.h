/* Which of a process's threads, or of a run's processes, share the program's work, and how many of
 * them do so at once. docs/metrics.md gives the rules. Pure; times are in any one unit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct candidate {
    int64_t family;     /* numbered from 0; those that were started alike share it */
    bool is_loose;      /* being started alike says little, as in an interpreter */
    bool is_supervisor; /* it started the others */
    bool is_certain;    /* it is known to be a worker */
    bool is_brief;      /* its work is no more than starting a program takes */
    int64_t width;      /* in threads */
    double from, to;
    /* Summed over its threads. `sleep` has the waits for locks too, and `busy` the rest but idling.
     */
    double busy, sleep;
    double wake_ups;
    int64_t function; /* its hottest, or NONE */

    /* The answers. A worker without a seat is a supervisor whose work fits into the others' pauses.
     */
    bool is_worker, has_seat;
    bool only_polls; /* such a one, whose sleep is a wait for them */
};

struct seating {
    int64_t seats;        /* threads at once */
    int64_t side_by_side; /* candidates at once */
};

/* More threads than `cpus` get seats only as far as they want to run. */
struct seating choose_workers(struct candidate *candidates, size_t count, int64_t cpus);
