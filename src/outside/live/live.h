/* What this user's jobs on this node did between two looks at them. Not thread-safe. */
#pragma once

#include "base/files.h"
#include "metrics/pop.h"
#include "model/states.h"
#include "model/table.h"
#include "passes/hangs/hangs.h"

struct live_rank_row {
    const char *name, *state, *regions;
    int64_t rank, pid, threads;
    double useful, mpi, openmp, causes[CAUSE_COUNT]; /* shares of its threads' time */
    double busy_cpus;
};

struct live_function_row {
    const char *name, *module;
    double cpu_s, share;
};

struct live_job {
    const char *name, *folder;
    int64_t world_size;
    double elapsed_s, window_s;
    struct pop_efficiency efficiency;
    const char *largest_cause; /* with its share, unless that is small */
    const char *trouble;       /* a hang in words, or NULL */
    struct hang hang;
    LIST(struct live_rank_row) ranks;
    LIST(struct live_function_row) functions;
};

struct live_view {
    LIST(struct live_job) jobs;
    text_list texts;
};

/* Keeps the last look, and the binaries that it has read. */
struct live_watch *live_watch_new(void);
void live_watch_free(struct live_watch *watch);

/* Figures cover the time since the last look, or since the start of a process that is new. */
struct live_view live_look(struct live_watch *watch);
void live_view_free(struct live_view *view);

struct table live_job_table(const struct live_job *job);
struct table live_ranks_table(const struct live_job *job);
struct table live_functions_table(const struct live_job *job);
