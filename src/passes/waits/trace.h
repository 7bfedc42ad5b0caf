/* The logs of all ranks, during a merge, and the steps that lead from them to a result's rows.
 * Times are nanoseconds since the run's start. Not thread-safe. */
#pragma once

#include "passes/waits/tables.h"
#include "sources/mpi/records.h"

#define NO_CALL UINT32_MAX

/* A call whose partner was cut from its log says nothing, so other calls stand for it. */
#define WAIT_UNSEEN WAIT_KIND_COUNT

/* A thread that calls MPI. Its calls, spots and operations lie together, as do a process's lanes.
 */
struct lane {
    int64_t process;
    int64_t started; /* when MPI_Init returned */
    uint32_t first_call, end_call, first_spot, end_spot;
    uint32_t clock; /* shared by the lanes of a job on one node */
    float doubt;    /* of that clock against the others */
    float heavy;    /* the log has every call that took this long */
    bool is_main, is_cut;
    bool is_lost; /* its log is: to its partners, the rank is then missing */
};

/* A lane's exact time at a site, in one set of regions. */
struct spot {
    int32_t site, region_set;
    bool was_logged;
    double time, unfinished; /* the latter in a call that never returned */
};

struct call {
    int64_t began, ended;
    float work, spent; /* as in struct log_call */
    uint32_t lane, spot;
    uint32_t first_operation, first_sample; /* the next call's are their ends */
    bool follows : 1;                       /* the call before it here is the lane's call before */
    bool is_first : 1, is_vague : 1, is_in_window : 1;

    uint8_t kind;   /* an enum wait_kind, or WAIT_UNSEEN */
    uint32_t cause; /* the late call that it waited for */
    float wait;
    float weight; /* how many calls it stands for */
    float ideal;  /* its length in the replay */
    uint32_t ideal_cause;
};

struct action {
    struct log_operation of;
    uint32_t partner; /* of a completed message: the call that posted it. Else its meeting */
};

/* Where work goes, as findings name it. */
struct activity {
    int64_t context, region_set, cause;
    int64_t function;
};

struct part {
    uint32_t activity;
    float time;
};

/* One collective. */
struct meeting {
    uint32_t size;
    uint32_t first_member, members; /* those whose posts are in the logs */
    uint32_t last, root;            /* calls */
    int64_t first_exit;
};

struct member {
    uint32_t posted, completed; /* calls; the latter may be NO_CALL */
};

struct trace {
    struct result *result;
    LIST(struct lane) lanes;
    LIST(struct spot) spots;
    LIST(struct call) calls; /* trace_analyse adds one more that is none */
    LIST(struct action) actions;
    LIST(struct part) parts;
    LIST(struct activity) activities;
    struct map activity_ids;
    LIST(struct node_clock) node_clocks; /* for the fold */

    struct map lane_of_rank; /* by job and rank: the first lane of that process */
    LIST(struct meeting) meetings;
    struct member *members;
    bool is_cut, lacks_ranks;
};

/* For filling one. Operations and parts belong to the last call, and that to the last lane. */
struct lane *trace_add_lane(struct trace *trace, struct lane lane);
uint32_t trace_add_spot(struct trace *trace, struct spot spot);
void trace_add_call(struct trace *trace, struct call call);
void trace_add_operation(struct trace *trace, struct log_operation operation);
uint32_t trace_activity(struct trace *trace, int64_t leaf, int64_t region_set, enum cause cause);

/* Takes all the steps below, in their order, and frees the trace. The jobs must be known. */
void trace_analyse(struct trace *trace);

void trace_pair(struct trace *trace);
void trace_align_clocks(struct trace *trace);
void trace_classify(struct trace *trace);
void trace_replay(struct trace *trace);
/* Sets the weights, and adds the rows of waits and the replay's savings. */
void trace_estimate(struct trace *trace);
void trace_blame(struct trace *trace);
void trace_follow_critical_path(struct trace *trace);
void trace_excerpt(struct trace *trace);

/* The first lane of a rank in the same job as that lane; NULL if it left no log. */
const struct lane *trace_peer(const struct trace *trace, const struct lane *lane, uint32_t rank);

#define EACH_ACTION(action, trace, call)                                              \
    for (struct action * (action) = (trace)->actions.items + (call)->first_operation; \
         (action) < (trace)->actions.items + (call)[1].first_operation; (action)++)
#define EACH_PART(each, trace, call)                                              \
    for (const struct part *(each) = (trace)->parts.items + (call)->first_sample; \
         (each) < (trace)->parts.items + (call)[1].first_sample; (each)++)
#define EACH_CALL(each, trace, lane)                                       \
    for (struct call * (each) = (trace)->calls.items + (lane)->first_call; \
         (each) < (trace)->calls.items + (lane)->end_call; (each)++)

static inline struct call *call_at(const struct trace *trace, uint32_t id)
{
    return &trace->calls.items[id];
}

static inline uint32_t id_of_call(const struct trace *trace, const struct call *call)
{
    return (uint32_t)(call - trace->calls.items);
}

static inline const struct lane *lane_of(const struct trace *trace, const struct call *call)
{
    return &trace->lanes.items[call->lane];
}

static inline const struct spot *spot_of(const struct trace *trace, const struct call *call)
{
    return &trace->spots.items[call->spot];
}

static inline bool call_has_waited(const struct call *call)
{
    return call->kind < WAIT_TRANSFER;
}

static inline bool has_action(const struct trace *trace, const struct call *call,
                              bool (*is_wanted)(const struct log_operation *))
{
    EACH_ACTION (action, trace, call)
        if (is_wanted(&action->of))
            return true;
    return false;
}

static inline bool call_is_finalize(const struct trace *trace, const struct call *call)
{
    return call[1].first_operation > call->first_operation &&
           trace->actions.items[call->first_operation].of.kind == OP_FINALIZE;
}

/* When the work before it began. */
static inline int64_t gap_start(const struct call *call)
{
    return call->follows ? call[-1].ended : call->began - (int64_t)call->work;
}

/* Rows hold whole numbers that must not overflow, whatever a damaged log says. */
static inline int64_t whole_time(double nanoseconds)
{
    return nanoseconds > 0 ? (int64_t)MIN(nanoseconds, 0x1p58) : 0;
}
