/* The stored rows of traced addresses. The rules of result/result.h hold. */
#pragma once

#include "result/result.h"

/* The values of enumerations are stored. Only ever add to their ends. */

/* Between the trips of a loop. From DEPENDENCE_FLOW on they tie the trips together. */
enum dependence_kind {
    DEPENDENCE_INDUCTION,
    DEPENDENCE_KEPT_LOAD, /* an element that the next trip could load again */
    DEPENDENCE_PRIVATE,   /* each trip writes it before it reads it */
    DEPENDENCE_REDUCTION,
    DEPENDENCE_FLOW,
    DEPENDENCE_ANTI,
    DEPENDENCE_OUTPUT,
    DEPENDENCE_CARRIED_SCALAR,
    DEPENDENCE_SHARED_UPDATE, /* several trips add to one element */
    DEPENDENCE_RECURRENCE,
    DEPENDENCE_EXIT, /* the data decide when the loop ends */
    DEPENDENCE_KIND_COUNT
};

enum reduction {
    REDUCTION_LAST,
    REDUCTION_SUM,
    REDUCTION_PRODUCT,
    REDUCTION_EXTREME,
    REDUCTION_AND,
    REDUCTION_OR,
    REDUCTION_XOR,
    REDUCTION_COUNT
};

/* Where a dependence that a loop carries leads in the loop just inside it. */
enum direction {
    DIRECTION_UNKNOWN,
    DIRECTION_SAME,
    DIRECTION_LATER, /* or the same */
    DIRECTION_EARLIER,
    DIRECTION_COUNT
};

/* How the windows show that a machine loop has no dependences but those that are listed; or what
 * keeps them from it. */
enum proof {
    PROOF_NONE, /* a result of format 3 */
    PROOF_WHOLE_VISIT,
    PROOF_STRIDES,
    DOUBT_SHORT_VISITS, /* those that were seen whole are shorter than most */
    DOUBT_OVERLAP,
    DOUBT_SCATTER, /* irregular stores, in part of a visit */
    DOUBT_CHANGES, /* irregular accesses that differ between visits */
    DOUBT_UNSEEN_CODE,
    DOUBT_FEW_TRIPS,
    PROOF_COUNT
};

enum access_pattern {
    PATTERN_UNKNOWN,
    PATTERN_CONSTANT,
    PATTERN_UNIT,
    PATTERN_FIXED,
    PATTERN_IRREGULAR,
    PATTERN_COUNT
};

/* A process whose addresses were traced. */
struct result_trace {
    int64_t thread; /* its main one */
    int64_t tracing, windows, instructions;
    int64_t cache_bytes[CACHE_LEVELS]; /* as simulated for each thread */
};

struct result_footprint {
    int64_t touched, written; /* lines */
};

/* See struct segment_loop. */
struct result_traced_loop {
    int64_t part, traits, trips, longest_trips;
    struct result_footprint first, longest;
    int64_t proof, doubted; /* the latter is a context without callers */
    double divisions;       /* in a trip of its own code */
    double chain_cycles;    /* the longest chain of operations from one trip to the next */
};

/* Memory that a visit uses, with what lies between. */
struct result_extent {
    int64_t part, low, high, writes;
};

struct result_dependence {
    int64_t part, kind;
    int64_t source, sink; /* contexts without callers, in the earlier trip and in the later one */
    int64_t in_memory;
    int64_t is_forward;      /* vector code would keep its order */
    int64_t on_stack, moves; /* of a place in memory */
    int64_t is_stored;       /* a value in a register also goes to an array */
    int64_t reduction, direction;
    int64_t least_distance, most_distance; /* in trips of the machine loop, up to FAR_DISTANCE */
};

struct result_access {
    int64_t part, context;
    int64_t size, reads, writes, pattern;
    int64_t count, on_stack;     /* in the windows */
    double stride, outer_stride; /* bytes from trip to trip, and from visit to visit */
    double miss_rate;            /* in the first cache */
};

/* The process that was traced the most for advice, or NULL. */
const struct result_trace *result_analysed(const struct result *result);
