/* The stored rows that the user gave for advice. The rules of result/result.h hold. */
#pragma once

#include "language/notes.h"
#include "language/tokens.h"
#include "result/result.h"

/* The values of enumerations are stored. Only ever add to their ends. */

/* Why a compiler did not vectorize a loop. Of several, the latest in this list tells the most. */
enum remark_cause {
    REMARK_CAUSE_OTHER,
    REMARK_CAUSE_NESTED,
    REMARK_CAUSE_STATEMENT,
    REMARK_CAUSE_COST,
    REMARK_CAUSE_LAYOUT,
    REMARK_CAUSE_TRIPS_UNKNOWN,
    REMARK_CAUSE_BRANCHES,
    REMARK_CAUSE_SCALAR_CYCLE,
    REMARK_CAUSE_CALL,
    REMARK_CAUSE_FLOAT_ORDER,
    REMARK_CAUSE_ALIASING,
    REMARK_CAUSE_DEPENDENCE,
    REMARK_CAUSE_DISABLED,
    REMARK_CAUSE_VECTORIZED,
    REMARK_CAUSE_COUNT
};

struct result_remark {
    char *compiler, *text; /* its own words */
    int64_t loop, cause;
};

/* An accelerator, as its file describes it. Rates are per second. */
struct result_device {
    char *name;
    double dp_flops, sp_flops, bandwidth;
    double link_bandwidth; /* NAN if it shares the host's memory */
    double memory, threads, launch_seconds;
    int64_t is_chosen; /* the user named it */
};

/* A traced loop that has lines, and how it was compiled. */
struct result_reading {
    char *producer, *folder; /* may be NULL */
    int64_t loop, dialect;
    int64_t is_read; /* its text was found and understood, and the notes are of it */
    int64_t last_line;
    char *refusal; /* the words of a compiler that was tried with its directive; else NULL */
};

struct result_loop_note {
    struct loop_note note;
    int64_t loop;
};

/* With its ending and any bytes, for a patch. */
struct result_exact_line {
    byte_list bytes;
    int64_t file, line;
};
