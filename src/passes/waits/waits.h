/* The parts of this pass; see model/source.h. */
#pragma once

#include "analysis/places.h"

void fold_log(struct fold *fold, void *trace);
void describe_replay(const struct analysis *analysis, struct region_rows *regions);

/* All selected ranks' time of one kind at one site. */
struct wait_row {
    const char *name, *kind_key;
    struct place place, cause;
    int64_t site, kind, cause_rank;
    double time_s, error_s, cause_share, rank_share;
    double moving_s; /* its transfer, or the part of the wait that other transfers caused */
};
typedef LIST(struct wait_row) wait_list;
const wait_list *waits_of(const struct analysis *analysis); /* the longest first */

/* All the waiting that one function causes, by one kind of excess. */
struct delay_row {
    struct place place;
    const char *cause_key, *call;
    struct place call_place; /* where the most is waited for it */
    int64_t cause, is_transfer, rank;
    double wait_s, at_call_s, turns_s, rank_share;
};
typedef LIST(struct delay_row) delay_list;
const delay_list *delays_of(const struct analysis *analysis); /* likewise; in the region in focus */

extern const char *const wait_kind_keys[WAIT_KIND_COUNT];
extern const struct view waits_view, delays_view, critical_path_view, calls_view,
    call_messages_view;

/* A kept call, and the work before it. Times are seconds since the run's start. */
struct call_row {
    const char *name, *kind, *work, *work_cause;
    struct place place;
    int64_t id, process, rank, late_rank, follows;
    double start_s, length_s, wait_s, work_s;
};

struct call_message_row {
    int64_t sender, receiver, bytes; /* the ids of calls */
};

/* The share of the elapsed time that waits cost beyond the whole run's imbalance: because the late
 * rank changes, or ranks take turns. From the replay, or without one from the waits that are known.
 */
double waiting_in_turn(const struct analysis *analysis);

void rule_waiting_ranks(const struct analysis *analysis, struct conclusions *conclusions);
void rule_communication(const struct analysis *analysis, struct conclusions *conclusions);
