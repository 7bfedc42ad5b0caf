/* Wrappers for the entry points in entry_points.h. They pass on more words than most functions
 * take, which is harmless, so that one definition serves a whole group. */
#include "runtime/arch/stubs.h"
#include "runtime/blocking.h"
#include "runtime/team.h"
#include "runtime/thread_life.h"
#include "sources/openmp/probe/hints.h"
#include "sources/openmp/probe/runtimes.h"

#define SIX_WORDS word a, word b, word c, word d, word e, word f
#define TWELVE_WORDS SIX_WORDS, word g, word h, word i, word j, word k, word l
#define AFTER_TWO c, d, e, f, g, h, i, j, k, l
#define RETURN_ADDRESS plain_return_address((uintptr_t)__builtin_return_address(0))

typedef word short_function(SIX_WORDS);
typedef word long_function(TWELVE_WORDS);
typedef void body_function(void *);

/* Regions */

static void run_body(void *argument)
{
    struct team *team = argument;
    struct openmp_runtime *runtime = team->runtime, *outer_runtime = openmp_current_runtime;
    struct thread *thread = thread_current();
    if (thread && thread->leads == team)
        team_enter_as_leader(thread, team, (unsigned)runtime->team_size());
    else if (thread)
        team_enter_as_worker(thread, team, (unsigned)runtime->thread_number());
    openmp_current_runtime = runtime;
    team->body(team->data);
    /* A worker keeps it for the tasks that it may yet run. */
    if (outer_runtime && thread && thread->leads == team)
        openmp_current_runtime = outer_runtime;
    /* The closing barrier makes no call of its own. */
    if (thread && thread->record->in_team)
        team_switch(thread, STATE_OMP_WAIT);
}

/* Stores that change nothing are skipped: they would take the line from the workers' caches. */
#define UPDATE(field, value)    \
    do {                        \
        if ((field) != (value)) \
            (field) = (value);  \
    } while (0)

static ALWAYS_INLINE struct team *open_region(struct openmp_runtime *runtime, word body, word data,
                                              struct caller caller)
{
    struct thread *thread = thread_current();
    if (thread && runtime->reports_by_ompt) {
        hints_of(thread)->region_body = body;
        hints_of(thread)->region_caller = caller;
        return NULL;
    }
    struct team *team = thread ? team_begin(thread, body, caller) : NULL;
    blocking_lend_path(thread, team);
    if (team) {
        UPDATE(team->body, (body_function *)body);
        UPDATE(team->data, (void *)data);
        UPDATE(team->runtime, runtime);
    }
    return team;
}

/* A region is known by its body: GCC often jumps to the entry point, and then the return address
 * belongs to the caller's caller. */
#define WRAP_WHOLE_REGION(name)                                    \
    EXPORT word name(TWELVE_WORDS)                                 \
    {                                                              \
        struct openmp_runtime *runtime = openmp_runtime_for(a);    \
        long_function *real = runtime->functions[ENTRY_##name];    \
        struct team *team = open_region(runtime, a, b, CALLER());  \
        if (!team)                                                 \
            return real(a, b, AFTER_TWO);                          \
        struct thread *thread = this_thread;                       \
        if (ENTRY_##name == ENTRY_GOMP_parallel_reductions)        \
            team->reductions = *(void **)b;                        \
        word result = real((word)run_body, (word)team, AFTER_TWO); \
        team_end(thread);                                          \
        return result;                                             \
    }
WHOLE_REGIONS(WRAP_WHOLE_REGION)

#define WRAP_SPLIT_REGION(name)                                                  \
    EXPORT word name(TWELVE_WORDS)                                               \
    {                                                                            \
        struct openmp_runtime *runtime = openmp_runtime_for(a);                  \
        long_function *real = runtime->functions[ENTRY_##name];                  \
        struct team *team = open_region(runtime, a, b, CALLER());                \
        openmp_current_runtime = runtime;                                        \
        if (!team)                                                               \
            return real(a, b, AFTER_TWO);                                        \
        real((word)run_body, (word)team, AFTER_TWO);                             \
        team_enter_as_leader(this_thread, team, (unsigned)runtime->team_size()); \
        return 0;                                                                \
    }
SPLIT_REGIONS(WRAP_SPLIT_REGION)

EXPORT void GOMP_parallel_end(void)
{
    struct thread *thread = this_thread;
    struct openmp_runtime *runtime = thread && thread->leads ? thread->leads->runtime : NULL;
    bool is_ours = runtime != NULL;
    if (is_ours)
        team_switch(thread, STATE_OMP_WAIT);
    else
        runtime = openmp_runtime_for(RETURN_ADDRESS);
    ((void (*)(void))runtime->functions[ENTRY_GOMP_parallel_end])();
    if (is_ours)
        team_end(thread);
}

/* Waiting and scheduling */

#define WRAP_IN_STATE(name, state, parameters, type, ...)                                   \
    EXPORT word name(parameters)                                                            \
    {                                                                                       \
        struct openmp_runtime *runtime = openmp_runtime_with(ENTRY_##name, RETURN_ADDRESS); \
        struct thread *thread = thread_in_team();                                           \
        if (!thread || ((state) == STATE_OMP_WAIT && runtime->reports_by_ompt))             \
            return ((type *)runtime->functions[ENTRY_##name])(__VA_ARGS__);                 \
        enum thread_state previous = state_switch(thread, state);                           \
        word result = ((type *)runtime->functions[ENTRY_##name])(__VA_ARGS__);              \
        state_switch(thread, previous);                                                     \
        return result;                                                                      \
    }

#define WRAP_WAIT(name) \
    WRAP_IN_STATE(name, STATE_OMP_WAIT, SIX_WORDS, short_function, a, b, c, d, e, f)
#define WRAP_NEXT_CHUNK(name) \
    WRAP_IN_STATE(name, STATE_OMP_SCHEDULING, SIX_WORDS, short_function, a, b, c, d, e, f)
#define WRAP_FIRST_CHUNK(name) \
    WRAP_IN_STATE(name, STATE_OMP_SCHEDULING, TWELVE_WORDS, long_function, a, b, AFTER_TWO)
WAITS(WRAP_WAIT)
NEXT_CHUNKS(WRAP_NEXT_CHUNK)
FIRST_CHUNKS(WRAP_FIRST_CHUNK)

/* Tasks */

extern const char task_thunks[] __attribute__((visibility("hidden")));
static word task_bodies[TASK_THUNKS];

/* Called by thunks.S. */
void task_run(void *data, unsigned number)
{
    body_function *body = (body_function *)task_bodies[number];
    struct thread *thread = thread_in_team();
    if (!thread) {
        body(data);
        return;
    }
    struct segment_site *site = task_site(thread, (uintptr_t)body), *outer = thread->task;
    site->calls++;
    thread->record->totals.calls[SITE_TASK]++;
    enum thread_state previous = task_switch(thread, site, STATE_TEAM_USEFUL);
    body(data);
    task_switch(thread, outer, previous);
}

static ALWAYS_INLINE word thunk_for(word body)
{
    size_t first = hash_word(body) >> 40;
    for (size_t step = 0; step < 64; step++) {
        size_t number = (first + step) % TASK_THUNKS;
        if (UNLIKELY(!LOAD(task_bodies[number])))
            COMPARE_EXCHANGE(task_bodies[number], 0, body);
        if (LOAD(task_bodies[number]) == body)
            return (word)task_thunks + number * TASK_THUNK_SIZE;
    }
    process_count_loss(LOSS_TASK_FUNCTION);
    return body;
}

#define WRAP_TASKS(name, state)                                          \
    EXPORT word name(TWELVE_WORDS)                                       \
    {                                                                    \
        struct openmp_runtime *runtime = openmp_runtime_for(a);          \
        long_function *real = runtime->functions[ENTRY_##name];          \
        struct thread *thread = thread_in_team();                        \
        if (!thread)                                                     \
            return real(a, b, AFTER_TWO);                                \
        hints_of(thread)->task_creator = a;                              \
        enum thread_state previous = team_switch(thread, state);         \
        real(runtime->reports_by_ompt ? a : thunk_for(a), b, AFTER_TWO); \
        team_switch(thread, previous);                                   \
        hints_of(thread)->task_creator = 0;                              \
        return 0;                                                        \
    }
#define WRAP_TASK_LOOP(name) WRAP_TASKS(name, STATE_OMP_WAIT)
WRAP_TASKS(GOMP_task, STATE_OMP_SCHEDULING)
TASK_LOOPS(WRAP_TASK_LOOP)

/* OMPT reports the start of a task's creation but not its end. An untied task also suspends itself
 * through this call; ompt.c has then switched to another task, whose state must stand. */
EXPORT word __kmpc_omp_task(SIX_WORDS)
{
    uintptr_t caller = RETURN_ADDRESS;
    short_function *real =
        openmp_runtime_with(ENTRY___kmpc_omp_task, caller)->functions[ENTRY___kmpc_omp_task];
    struct thread *thread = thread_in_team();
    if (!thread || thread->record->state != STATE_TEAM_USEFUL)
        return real(a, b, c, d, e, f);
    const void *creating_task = hints_of(thread)->ompt_task;
    hints_of(thread)->task_creator = caller - 1;
    team_switch(thread, STATE_OMP_SCHEDULING);
    word result = real(a, b, c, d, e, f);
    if (hints_of(thread)->ompt_task == creating_task)
        team_switch(thread, STATE_TEAM_USEFUL);
    hints_of(thread)->task_creator = 0;
    return result;
}
