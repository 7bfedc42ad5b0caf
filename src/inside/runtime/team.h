/* OpenMP teams and tasks, the same for every runtime; wrappers.c and ompt.c only report events.
 *
 * No runtime tells a worker that its team has ended. So each worker keeps its waiting up to date in
 * a seat that the leader reads at the end, and the leader leaves the time of the end in the
 * worker's record. Call each function from the thread that it is given, outside signal handlers. */
#pragma once

#include <link.h>

#include "runtime/state.h"

#define MOST_TEAM_MEMBERS 4096

/* Owned by its leader, which reuses it for each region at that depth of nesting. */
struct team {
    /* What workers read as they start. libgomp takes a region's task reductions from the first
     * word of the data, and this struct stands in for the data. */
    void *reductions;
    void (*body)(void *);
    void *data;
    struct openmp_runtime *runtime;

    /* What their signal handlers read. */
    alignas(64) struct caller opened_by;
    struct address_range leader_stack;
    const struct team *leader_works_for;
    uint32_t
        leader_path; /* atomic; its frame if a script is on it, which no other thread may read */

    alignas(64) struct team *outer, *inner;
    struct segment_site *site;
    uint64_t began;
    unsigned size;
    enum thread_state previous_state;
    bool is_outermost, is_main;

    alignas(64) struct segment_thread
        *members[MOST_TEAM_MEMBERS]; /* written by workers, when they change */
};

/* For regions, which must know when the workers' totals may have changed. Only outermost teams
 * count. */
struct team_census {
    uint64_t led_by_main;
    uint64_t others_begun, others_ended; /* atomic */
};
extern struct team_census team_census __attribute__((visibility("hidden")));

/* The runtimes that have accepted our OMPT callbacks. A process may hold others too, which keep
 * silent. One whose library cannot be told is noted as NULL. From any thread. */
void teams_note_reporter(const struct link_map *runtime);
bool teams_have_reporter(const struct link_map *runtime);

/* Opens a region. `body` is its outlined function, or 0. NULL if there is no memory. */
struct team *team_begin(struct thread *leader, uintptr_t body, struct caller opened_by);

/* The leader, and each worker, starts on the region's body. */
void team_enter_as_leader(struct thread *leader, struct team *team, unsigned size);
void team_enter_as_worker(struct thread *worker, struct team *team, unsigned number);

/* For a worker that will not be told of the closing barrier, so that its leader still dismisses it.
 */
static inline void team_keep_seat(struct thread *worker)
{
    worker->record->seat = (struct seat){(uintptr_t)worker->works_for, UINT64_MAX, 0};
}

/* Closes the innermost region that the thread leads, once all members have finished. */
void team_end(struct thread *leader);

/* Forgets a worker's team, and its task. */
void team_leave(struct thread *thread);

/* In the child of a fork. */
void teams_forget(void);

/* Catches up with a team that ended while the worker waited. */
static ALWAYS_INLINE void team_leave_if_ended(struct thread *thread)
{
    uint64_t ended = LOAD(thread->record->team_end);
    if (ended) {
        state_switch_at(thread, STATE_IDLE, ended);
        team_leave(thread);
    }
}

/* A transition after which the team may end with no word to this thread: the start of the closing
 * barrier, or the end of a task. Returns the previous state. */
static ALWAYS_INLINE enum thread_state team_switch(struct thread *thread, enum thread_state state)
{
    enum thread_state previous = state_switch(thread, state);
    struct segment_thread *record = thread->record;
    if (state == STATE_OMP_WAIT && thread->works_for) {
        uint64_t waited = record->totals.ticks[STATE_OMP_WAIT] - record->wait_before_team;
        record->seat = (struct seat){(uintptr_t)thread->works_for, thread->since - waited,
                                     record->totals.ticks[STATE_OMP_SCHEDULING] -
                                         thread->scheduling_before_team};
    }
    return previous;
}

static ALWAYS_INLINE struct segment_site *task_site(struct thread *thread, uintptr_t address)
{
    return site_find(&thread->sites, thread->record, address,
                     (struct site_type){SITE_TASK, TASK_CALL, "task"});
}

/* Changes the task that is charged with the thread's useful time; NULL is the implicit task. */
static ALWAYS_INLINE enum thread_state task_switch(struct thread *thread, struct segment_site *task,
                                                   enum thread_state state)
{
    enum thread_state previous = team_switch(thread, state);
    uint64_t useful = thread->record->totals.ticks[STATE_TEAM_USEFUL];
    if (thread->task)
        thread->task->ticks += useful - thread->useful_before_task;
    thread->useful_before_task = useful;
    thread->task = task;
    return previous;
}

/* The calling thread if it is in a team. Outside one, OpenMP constructs are useful work. */
static ALWAYS_INLINE struct thread *thread_in_team(void)
{
    struct thread *thread = this_thread;
    return thread && thread->record->in_team ? thread : NULL;
}
