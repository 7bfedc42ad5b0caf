/* The rules that judge a loop, and what they share. Text lives as long as the analysis. */
#pragma once

#include "passes/advice/advice_rows.h"
#include "passes/advice/facts.h"

enum verdict {
    VERDICT_VECTORIZE,
    VERDICT_THREAD,
    VERDICT_OFFLOAD,
    VERDICT_LOCALITY,
    VERDICT_COUNT
};

struct range {
    double low, high;
};

/* With an action it is advice, and else the reason against. Zeroed, the rule has nothing to say. */
struct judgement {
    const char *summary; /* a few words */
    const char *evidence, *action;
    struct range speedup; /* of the loop */
};

struct judgement judge_vectors(const struct analysis *analysis, const struct facts *loop);
struct judgement judge_threads(const struct analysis *analysis, const struct facts *loop);
struct judgement judge_locality(const struct analysis *analysis, const struct facts *loop);
/* Adds the loop's rows to the table of offloading, and judges by the first device. */
struct judgement judge_offload(const struct analysis *analysis, struct advice *advice,
                               const struct facts *loop);

/* Why its trips cannot be shared among threads, whatever their cost; or nothing. */
struct judgement parallel_obstacle(const struct analysis *analysis, const struct facts *loop);

/* How many threads each process would have, and how much faster the loop would then be. */
struct threading {
    int64_t threads;
    bool has_cores; /* the run left that many idle */
    struct range speedup;
};
struct threading threading_of(const struct analysis *analysis, const struct facts *loop);

/* The dependence that most clearly ties trips together, or NULL. With a number of lanes, only one
 * that vectors of so many would break. */
const struct result_dependence *blocking_dependence(const struct facts *loop, int lanes);
const struct result_dependence *dependence_of_kind(const struct facts *loop,
                                                   enum dependence_kind kind);
/* As the interface has it: "none_observed" and so on. */
const char *dependence_class(const struct facts *loop);
const char *dependence_name(enum dependence_kind kind);
struct judgement dependence_judgement(const struct analysis *analysis,
                                      const struct result_dependence *dependence);
struct judgement unseen_judgement(const struct analysis *analysis, const struct facts *loop);
/* What was seen in a loop that nothing blocks. */
const char *independence_text(const struct analysis *analysis, const struct facts *loop);

/* An OpenMP directive in the loop's language, in backticks, with the clauses that it needs. */
const char *directive_text(const struct analysis *analysis, const struct facts *loop,
                           const char *in_c, const char *in_fortran);
/* A sentence on the variables that those clauses stand for, with a leading blank. */
const char *clauses_text(const struct analysis *analysis, const struct facts *loop);
/* "app.c:12"; where there is no line, "the loop" or "another line". */
const char *context_text(const struct analysis *analysis, int64_t context);

/* What the compiler said of it, in plain words, held against what ran; or NULL. */
const char *remark_text(const struct analysis *analysis, const struct facts *loop);
bool runs_vectors(const struct facts *loop);
bool is_in_system_library(const struct analysis *analysis, const struct facts *loop);
void note_build(const struct analysis *analysis, struct advice *advice);
