/* All that is known of each loop, gathered for the rules of this folder. docs/advice.md has the
 * method. Everything lives as long as the analysis. */
#pragma once

#include "analysis/loops.h"
#include "analysis/regions.h"
#include "analysis/roofs.h"
#include "analysis/run.h"
#include "passes/advice/tables.h"
#include "sources/accesses/tables.h"
#include "sources/accesses/traffic.h"

enum language { LANGUAGE_C, LANGUAGE_FORTRAN };

struct facts {
    struct loop_row *row; /* NULL if it did not run */
    enum language language;
    struct facts *outer; /* the loop that most of its time is in, maybe a caller's */
    struct facts *inner; /* the one inside it that has the most time */

    /* Of the ranks that were counted. */
    double cpu_s, team_cpu_s;
    int64_t samples, threads, processes;
    struct work whole; /* with inner loops and calls, shared out by their samples */

    /* Of the rank that was traced. */
    bool is_analysed;
    unsigned traits;
    int64_t trips_seen;
    double touched_bytes, written_bytes; /* in a visit; NAN if not known */
    LIST(const struct result_dependence *) dependences;
    LIST(const struct result_access *) accesses;
    const struct result_remark *remark;

    unsigned verdicts; /* a bit for each that a rule has given */
};

/* One for each of the result's loops. They point to those rows, and fill in what tracing tells. */
struct facts *facts_gather(const struct analysis *analysis, loop_list *rows);

/* How many of its accesses were traced: in all, or on the stack. */
double accesses_seen(const struct facts *loop, bool on_stack);

/* Of each thread that runs it. */
static inline double facts_time(const struct facts *loop)
{
    return loop->cpu_s / (double)MAX(loop->threads, 1);
}

static inline double facts_visit_time(const struct facts *loop)
{
    return share_of(loop->cpu_s, (double)loop->row->entries);
}

/* Whether that much of the loop's time is enough to speak of. */
bool is_hot(const struct analysis *analysis, double cpu_s, int64_t samples);

/* Of one of `threads` that work at once. NAN without roofs. */
double thread_roof(const struct analysis *analysis, enum roof roof, int64_t threads);

/* The least CPU time in which the memory could serve the loop; NAN without roofs. */
double memory_time(const struct analysis *analysis, const struct facts *loop, int64_t threads,
                   enum roof *slowest);

/* Of this CPU's widest vectors; 0 if not known. */
int machine_vector_bits(const struct result *result);
