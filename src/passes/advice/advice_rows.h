/* What the rules of this folder fill in. It belongs to the analysis. */
#pragma once

#include "passes/advice/facts.h"

struct advice_row {
    struct loop_row loop;
    const char *short_name, *verdict, *summary, *label, *gain, *evidence, *action, *remark,
        *remark_text;
    const char *directive; /* as a line of the source; NULL if it has none */
    struct judgement judgement;
    int64_t number;
    const struct finding_kind *finding; /* NULL for one that is no finding */
    int64_t needs_hardware; /* a device, which the run had not and the user did not name */
    double time_s, share, visit_s, speedup, speedup_low, speedup_high, gain_s, gain_low_s,
        gain_high_s;
};

/* Of one visit. */
struct offload_row {
    const char *name, *device, *objection, *answer, *title;
    struct place place;
    int64_t loop, pays;
    double host_s, threaded_s, parallelism, bytes, mpi_calls;
    double compute_s, memory_s, launch_s, copy_s, mpi_s, copying_speedup, resident_speedup;
};

/* One item of the plan for the first device. Figures are of one time step, in one process. */
struct plan_row {
    const char *role, *name, *arrays;
    struct place place;
    double times, bytes, host_s, device_s;
};

struct offload_plan {
    LIST(struct plan_row) rows;
    const char *text; /* NULL if there is none */
    double speedup;   /* of the whole run */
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
    const struct facts *main_loop; /* or NULL */
    struct offload_plan plan;
    LIST(struct build_row) build;
    const char *headline;
};
