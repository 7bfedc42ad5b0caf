/* What the rules of this folder fill in. It belongs to the analysis. */
#pragma once

#include "analysis/loops.h"

struct advice_row {
    struct loop_row loop;
    const char *short_name, *verdict, *summary, *label, *gain, *evidence, *action, *remark,
        *remark_text;
    int64_t number;
    const struct finding_kind *finding; /* NULL for one that is no finding */
    int64_t needs_hardware;             /* more cores than the run left idle, or a device */
    double time_s, share, visit_s, speedup_low, speedup_high, gain_low_s, gain_high_s;
};

/* Of one visit. */
struct offload_row {
    const char *name, *device, *objection, *answer, *title;
    struct place place;
    int64_t pays;
    double host_s, threaded_s, parallelism, bytes, mpi_calls;
    double compute_s, memory_s, launch_s, copy_s, mpi_s, copying_speedup, resident_speedup;
};

struct build_row {
    const char *kind, *text;
    double share;
};

struct advice {
    loop_list loops;     /* those of loops_of, with what is known of each */
    struct facts *facts; /* for each of the result's loops; NULL unless the run was analysed */
    LIST(struct advice_row) rows; /* the changes by their gain, and then the loops to leave */
    LIST(struct offload_row) offload;
    LIST(struct build_row) build;
    const char *headline;
};
