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

/* With an action it is advice, and else the reason against. Zeroed, there is nothing to say. */
struct judgement {
    const char *summary; /* a few words */
    const char *evidence, *action;
    double speedup;        /* of the loop */
    const char *directive; /* after "omp"; NULL if there is none, or it is withheld */
    unsigned flags;        /* a bit for each enum flag that it needs */
};

/* What the trace and the text together say of running its trips at once. */
struct safety {
    struct judgement tie;      /* a dependence that no clause takes away */
    struct judgement doubt;    /* why it is unverified */
    struct judgement withheld; /* why its clauses cannot be written */
    int64_t safe_lanes;        /* how many trips may run in step; 0 for any number */
    bool has_total, has_counter;
    bool has_result;  /* each trip overwrites an array, and the last one's is used */
    bool keeps_order; /* it may change places with the loop inside it */
};

struct facts {
    struct loop_row *row; /* NULL if it did not run */
    enum language language;
    struct facts *outer; /* the loop that most of its time is in, maybe a caller's */
    struct facts *inner; /* the one inside it that has the most time */

    /* Of the ranks that were counted. */
    double cpu_s, team_cpu_s;
    int64_t samples, threads, processes;
    struct work whole; /* with inner loops and calls, shared out by their samples */

    bool is_set_up; /* it ran outside the main loop, once or nearly so */

    /* Of the rank that was traced. */
    const struct result_traced_loop *traced; /* of its main part, or of one that is in doubt */
    bool has_trips;                          /* enough of them were seen */
    unsigned traits;
    int64_t trips_seen;
    double touched_bytes, written_bytes; /* in a visit; NAN if not known */
    LIST(const struct result_dependence *) dependences;
    LIST(const struct result_access *) accesses;
    LIST(const struct result_extent *) extents;
    const struct result_remark *remark;
    const struct result_reading *reading; /* NULL without lines */
    LIST(const struct loop_note *) notes;
    struct safety safety;

    unsigned verdicts; /* a bit for each that a rule has given */
};

/* One for each of the result's loops. They point to those rows, and fill in what tracing tells. */
struct facts *facts_gather(const struct analysis *analysis, loop_list *rows);

/* Its first note of that kind, or NULL. */
const struct loop_note *note_of(const struct facts *loop, enum note_kind kind);

#define EACH_NOTE(note, loop)                                                           \
    for (const struct loop_note *const *note##_at = (loop)->notes.items, *note;         \
         note##_at != (loop)->notes.items + (loop)->notes.count && (note = *note##_at); \
         note##_at++)

/* Whether its variables are known. */
static inline bool has_text(const struct facts *loop)
{
    return loop->reading && loop->reading->is_read && !note_of(loop, NOTE_UNCOUNTED);
}

static inline bool is_within(const struct facts *loop, const struct facts *outer)
{
    while (loop && loop != outer)
        loop = loop->outer;
    return loop;
}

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

/* 1 if the run left none idle. */
int64_t cores_for_each_process(const struct analysis *analysis);

/* Whether the machine code of that line branches in most trips of the loop. */
bool line_branches(const struct analysis *analysis, const struct facts *loop, int64_t line);

/* The least CPU time in which the memory could serve the loop; NAN without roofs. */
double memory_time(const struct analysis *analysis, const struct facts *loop, int64_t threads,
                   enum roof *slowest);

/* The roofs are the best kernel's. This is the share of one that ordinary loops reach. */
static inline double roof_reached(enum roof roof)
{
    return roof <= ROOF_L2 ? 0.72 : 0.6;
}

/* Of this CPU's widest vectors; 0 if not known. */
int machine_vector_bits(const struct result *result);
/* In seconds, from the roof of scalar additions, of which a core does two in one; NAN without. */
double cycle_time(const struct analysis *analysis);
