/* The tool that OpenMP runtimes with OMPT (LLVM's, Intel's, Cray's) find by ompt_start_tool. */
#include <stdlib.h>

#include <omp-tools.h>

#include "runtime/blocking.h"
#include "runtime/call_path.h"
#include "runtime/modules.h"
#include "runtime/objects.h"
#include "runtime/process_life.h"
#include "runtime/team.h"
#include "runtime/thread_life.h"
#include "segment/totals.h"
#include "sources/openmp/probe/hints.h"

/* A task's ompt_data_t: the address that created it, above these flags and the state in which it
 * resumes. */
enum { STATE_MASK = 0x1f, IS_NEW = 0x20, IS_UNTIED = 0x40, LEADS_TEAM = 0x80, ADDRESS_SHIFT = 8 };
_Static_assert(STATE_COUNT <= STATE_MASK + 1, "a state fits below the flags");

/* OpenMP 5.1 tells of `taskwait depend` as a task. Older headers lack these two names. */
enum { TASK_FOR_DEPENDENCES = 0x10, DEPENDENCES_MET = 8 };

static bool misses_waits; /* atomic; a runtime tells nothing of its barriers */

/* The program's frame that called into the runtime. The runtime's own answer, codeptr_ra, may name
 * one of our wrappers, and comes without a stack pointer. */
static struct caller program_frame(const struct thread *thread, struct caller callback)
{
    KEEP_ERRNO;
    struct cursor cursor = cursor_at_caller(callback, thread->stack);
    for (int steps = 0; steps < 16; steps++) {
        struct code_info info = unwind_look_up(cursor.pc);
        if ((info.role != MODULE_OPENMP && info.role != MODULE_EAVES) ||
            cursor_step(&cursor, &info.rule) != STEP_CALLER)
            break;
    }
    return (struct caller){cursor.pc + 1, cursor.sp, cursor.fp, cursor.anchor};
}

/* The same call at the same depth of the stack has the same frame. */
static struct caller region_caller(struct thread *thread, const void *code, struct caller callback)
{
    if (hints_of(thread)->region_body)
        return hints_of(thread)->region_caller;
    struct known_caller *known =
        &hints_of(thread)->known_callers[(hash_word((uintptr_t)code) >> 32) %
                                         LENGTH(hints_of(thread)->known_callers)];
    if (UNLIKELY(!code || known->code != code || known->callback_sp != callback.sp))
        *known = (struct known_caller){code, callback.sp, program_frame(thread, callback)};
    return known->caller;
}

/* For `target nowait`, LLVM's runtime keeps a team of hidden helpers, which a thread of its own
 * opens. */
static bool is_runtimes_own_team(const struct thread *thread, const void *code)
{
    return UNLIKELY(thread->made_by_openmp) && !thread->record->in_team && code &&
           unwind_look_up((uintptr_t)code).role == MODULE_OPENMP;
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned requested, int flags, const void *code)
{
    (void)task, (void)frame, (void)requested;
    struct thread *thread = thread_current();
    parallel->ptr = NULL;
    /* A team inside a GPU's runtime is the work of a device that is the host. */
    if (!thread || (unsigned)flags & ompt_parallel_league || state_is_gpu(thread->record->state) ||
        is_runtimes_own_team(thread, code))
        return;
    struct caller caller = region_caller(thread, code, CALLER());
    struct team *team = team_begin(thread, hints_of(thread)->region_body, caller);
    blocking_lend_path(thread, team);
    hints_of(thread)->region_body = 0;
    if (team && team->runtime)
        team->runtime = NULL;
    parallel->ptr = team;
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *code)
{
    (void)task, (void)flags, (void)code;
    if (this_thread && parallel->ptr && this_thread->leads == parallel->ptr)
        team_end(this_thread);
}

static void begin_implicit_task(struct thread *thread, struct team *team, ompt_data_t *task,
                                unsigned size, unsigned number)
{
    task->value = STATE_TEAM_USEFUL;
    if (thread->leads == team) {
        task->value |= LEADS_TEAM;
        team_enter_as_leader(thread, team, size);
    } else {
        team_enter_as_worker(thread, team, number);
        if (UNLIKELY(LOAD(misses_waits)))
            team_keep_seat(thread);
    }
}

/* The team ends here if it can: by on_parallel_end its workers may have joined another. */
static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned number, int flags)
{
    struct thread *thread = thread_current();
    if (!thread || flags & ompt_task_initial)
        return;
    if (endpoint == ompt_scope_begin) {
        if (parallel && parallel->ptr)
            begin_implicit_task(thread, parallel->ptr, task, size, number);
    } else if (thread->leads) {
        if (task && task->value & LEADS_TEAM)
            team_end(thread);
    } else {
        team_leave_if_ended(thread);
        if (thread->works_for)
            team_switch(thread, STATE_OMP_WAIT);
    }
}

/* LLVM's runtime tells a worker that the closing barrier is over only when it next has work. */
static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, const void *code)
{
    (void)kind, (void)parallel, (void)task, (void)code;
    struct thread *thread = thread_in_team();
    if (!thread)
        return;
    team_leave_if_ended(thread);
    if (thread->record->in_team)
        team_switch(thread, endpoint == ompt_scope_begin ? STATE_OMP_WAIT : STATE_TEAM_USEFUL);
}

/* For a runtime that tells of a whole barrier, and not of the waiting in it. That is nearly the
 * same, since tasks are told by themselves. But a task group begins long before it waits. */
static void on_synchronisation(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                               ompt_data_t *parallel, ompt_data_t *task, const void *code)
{
    if (kind == ompt_sync_region_taskgroup)
        process_count_loss(LOSS_OPENMP_WAITS);
    else if (kind != ompt_sync_region_reduction)
        on_wait(kind, endpoint, parallel, task, code);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *code)
{
    (void)parent, (void)frame, (void)has_dependences, (void)code;
    struct thread *thread = thread_in_team();
    if (thread && flags & TASK_FOR_DEPENDENCES) {
        task->value = 0;
        team_switch(thread, STATE_OMP_WAIT);
    }
    if (!thread || !(flags & ompt_task_explicit))
        return;
    uintptr_t creator = hints_of(thread)->task_creator;
    if (!creator)
        creator = program_frame(thread, CALLER()).return_address - 1;
    task->value = creator << ADDRESS_SHIFT | IS_NEW | STATE_TEAM_USEFUL |
                  (flags & ompt_task_untied ? IS_UNTIED : 0);
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    struct thread *thread = thread_in_team();
    if (thread && (int)status == DEPENDENCES_MET)
        team_switch(thread, STATE_TEAM_USEFUL);
    if (!thread || !prior || !next || status == ompt_task_early_fulfill ||
        status == ompt_task_late_fulfill)
        return;
    uintptr_t creator = next->value >> ADDRESS_SHIFT;
    struct segment_site *site = creator ? task_site(thread, creator) : NULL;
    if (site && next->value & IS_NEW) {
        site->calls++;
        thread->record->totals.calls[SITE_TASK]++;
        next->value &= ~(uint64_t)IS_NEW;
        hints_of(thread)->task_creator = 0;
    }
    enum thread_state resumed = next->value & STATE_MASK;
    enum thread_state left = task_switch(thread, site, resumed ? resumed : STATE_TEAM_USEFUL);
    if (prior->value & IS_UNTIED && left == STATE_OMP_SCHEDULING)
        left = STATE_TEAM_USEFUL; /* see __kmpc_omp_task */
    prior->value = (prior->value & ~(uint64_t)STATE_MASK) | left;
    hints_of(thread)->ompt_task = creator ? next : NULL;
}

#define ACCEPTS(event, callback) \
    (set(ompt_callback_##event, (ompt_callback_t)(callback)) > ompt_set_impossible)

/* OpenMP makes the events of barriers optional. Regions are worth having without them. */
static bool set_callbacks(ompt_set_callback_t set)
{
    if (!ACCEPTS(parallel_begin, on_parallel_begin) || !ACCEPTS(parallel_end, on_parallel_end) ||
        !ACCEPTS(implicit_task, on_implicit_task))
        return false;
    bool has_waits = ACCEPTS(sync_region_wait, on_wait) || ACCEPTS(sync_region, on_synchronisation);
    bool has_tasks =
        ACCEPTS(task_schedule, on_task_schedule) && ACCEPTS(task_create, on_task_create);
    if (!has_waits)
        STORE(misses_waits, true);
    if (!has_waits || !has_tasks)
        process_count_loss(LOSS_OPENMP_WAITS);
    return true;
}

static int initialize(ompt_function_lookup_t look_up, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    KEEP_ERRNO;
    ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    if (!set || !set_callbacks(set))
        return 0;
    PROBES_RUN(use_ompt, (void *)set);
    struct object runtime;
    void *handle = object_find((uintptr_t)look_up, &runtime) ? object_handle(runtime.map) : NULL;
    if (handle)
        call_path_note_clock((uintptr_t)symbol_in(handle, "omp_get_wtime"));
    teams_note_reporter(handle && module_role_of(&runtime) == MODULE_OPENMP ? runtime.map : NULL);
    process_tell_client(CLIENT_OPENMP_STARTED);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
    PROBES_RUN(use_ompt, NULL);
}

/* A runtime takes one tool. If the user brought one, it comes first. */
EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t ours = {initialize, finalize, {0}};
    KEEP_ERRNO;
    process_start();
    __typeof__(ompt_start_tool) *next = symbol_in(RTLD_NEXT, "ompt_start_tool");
    ompt_start_tool_result_t *theirs = next ? next(version, runtime) : NULL;
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    if (!theirs && !(libraries && libraries[0]))
        return process.active || process.listeners[0] ? &ours : NULL;
    process_count_loss(LOSS_OTHER_OMPT_TOOL);
    return theirs;
}
