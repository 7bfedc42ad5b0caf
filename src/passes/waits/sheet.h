/* Adds up work between calls, and says which activities it went to. Work may also be subtracted.
 *
 * The time before the calls of each site is exact, and samples only divide it. So work that is
 * shorter than a sample's period still counts in full, and in the right place. Not thread-safe. */
#pragma once

#include "passes/waits/trace.h"

#define NO_ACTIVITY UINT32_MAX /* for time that too few samples fell in */

struct sheet {
    const struct trace *trace;
    double period;        /* of samples */
    struct phase *phases; /* by site and sign */
    id_list used;
    LIST(struct sheet_work) works;
    LIST(struct sheet_entry) entries;
    struct map work_ids, entry_ids;
};

struct sheet sheet_new(const struct trace *trace);

/* The work before that call, times a factor. */
void sheet_add(struct sheet *sheet, const struct call *call, double factor);

/* Calls `visit` with each share, of which an activity may have several. Add nothing after it. */
void sheet_settle(struct sheet *sheet,
                  void (*visit)(uint32_t activity, double time, void *argument), void *argument);

/* The standard error, from sampling, of all that was settled on that function and cause. */
double sheet_error(const struct sheet *sheet, int64_t function, int64_t cause);

void sheet_empty(struct sheet *sheet);

void sheet_free(struct sheet *sheet);
