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

struct judgement judge_vectors(const struct analysis *analysis, const struct facts *loop);
struct judgement judge_threads(const struct analysis *analysis, const struct facts *loop);
struct judgement judge_locality(const struct analysis *analysis, const struct facts *loop);

/* Why its trips cannot be shared among threads, whatever their cost; or nothing. */
struct judgement parallel_obstacle(const struct analysis *analysis, const struct facts *loop);
/* The outermost loop around it that has none, or NULL. */
const struct facts *free_loop_around(const struct analysis *analysis, const struct facts *loop);
/* How much faster it would be on the cores that the run left idle. */
double threaded_speedup(const struct analysis *analysis, const struct facts *loop);

/* One that goes the same way in every trip, and that the compiler has left in the loop; or NULL. */
const struct loop_note *branch_to_hoist(const struct analysis *analysis, const struct facts *loop);
/* What an expert would add, or NULL. */
const char *hint_of(const struct analysis *analysis, const struct facts *loop);

/* What the compiler said of it, in plain words, held against what ran; or NULL. */
const char *remark_text(const struct analysis *analysis, const struct facts *loop);
bool runs_vectors(const struct facts *loop);
bool is_in_library(const struct analysis *analysis, const struct facts *loop);
void note_build(const struct analysis *analysis, struct advice *advice);
