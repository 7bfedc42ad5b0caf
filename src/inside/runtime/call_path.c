#include "runtime/call_path.h"

#include <sched.h>

#include "base/hash.h"
#include "runtime/guess.h"
#include "runtime/objects.h"
#include "runtime/script.h"
#include "runtime/team.h"
#include "runtime/trail.h"
#include "segment/totals.h"

#define LONGEST_CYCLE 12
#define IMPORT_LASTS 512 /* times as long as reading its frames took */

static int leader_stack_readers;
static uintptr_t clocks[8];

struct walk {
    struct call_path *path;
    bool past_leaf; /* the innermost frames have been dealt with */
    struct code_info last_runtime_frame;
    bool in_runtime;
    struct trail *trail;             /* only for a call that is being made */
    bool is_in_program;              /* that walk has come to the program's first frame */
    const struct blocking *blocking; /* only for a sample, until the walk has come to that call */
    const struct script *script;     /* only on the thread's own stack; or NULL */
    unsigned script_frames;          /* that have been dealt with */
};

static bool repeats(const struct path_frame *newest, unsigned cycle)
{
    for (unsigned i = 0; i < cycle; i++)
        if ((newest - i)->function != (newest - i - cycle)->function)
            return false;
    return true;
}

/* A cycle of calls that repeats is kept once. That keeps every function and every edge, and stops
 * a recursive program from making a new path with each sample. */
static bool push(struct call_path *path, const struct code_info *info)
{
    if (path->depth == CALL_PATH_DEPTH)
        return false;
    struct path_frame *frame = &path->frames[path->depth++];
    uint64_t start = info->code.address - info->code.into_function;
    *frame = (struct path_frame){info->code, hash_word(start) + info->code.module, info->role};
    for (unsigned cycle = 1; cycle <= LONGEST_CYCLE && 2 * cycle <= path->depth; cycle++) {
        if (repeats(frame, cycle)) {
            path->depth -= cycle;
            break;
        }
    }
    return true;
}

void call_path_note_clock(uintptr_t function)
{
    for (size_t i = 0; function && i < LENGTH(clocks); i++)
        if (COMPARE_EXCHANGE(clocks[i], 0, function) || LOAD(clocks[i]) == function)
            return;
}

static bool is_clock(const struct code *code)
{
    for (size_t i = 0; i < LENGTH(clocks) && LOAD(clocks[i]); i++) {
        struct code clock = unwind_look_up(clocks[i]).code;
        if (clock.module == code->module && clock.address == code->address - code->into_function)
            return true;
    }
    return false;
}

/* The sample fell in the OpenMP runtime, or in libc on its behalf. Unless the program only asked
 * for the time, it is in a lock or handing out work. */
static void leave_runtime_leaf(struct walk *walk)
{
    struct call_path *path = walk->path;
    if (path->is_timed) {
        path->depth = 0;
        push(path, &walk->last_runtime_frame);
    } else if (state_is_useful(path->state) && is_clock(&walk->last_runtime_frame.code)) {
        push(path, &walk->last_runtime_frame);
    } else {
        path->depth = 0;
        if (state_is_useful(path->state))
            path->state = STATE_OMP_SCHEDULING;
    }
    walk->in_runtime = false;
}

/* A function that ends by jumping to libc has left the stack, but the call of it shows. */
static void recover_tail_caller(struct call_path *path, const struct code_info *caller,
                                uintptr_t pc)
{
    uintptr_t target = rule_is_exact(&caller->rule) && caller->code.into_function >= 4
                           ? direct_call_target(pc + 1)
                           : 0;
    struct object object;
    const ElfW(Phdr) *part = object_find(pc, &object) ? object_part(&object, target) : NULL;
    if (!target || !part || !(part->p_flags & PF_X))
        return;
    struct code_info callee = unwind_look_up(target);
    if (rule_is_exact(&callee.rule) && !callee.code.into_function && !is_linkage_stub(target))
        push(path, &callee);
}

static bool visit(struct walk *walk, const struct code_info *info, uintptr_t pc)
{
    struct call_path *path = walk->path;
    bool useful = state_is_useful(path->state);
    if (walk->trail && !path->depth && info->role != MODULE_PROGRAM)
        return true;
    if (walk->trail && !walk->is_in_program && info->role == MODULE_PROGRAM) {
        walk->is_in_program = true;
        if (path->depth)
            recover_tail_caller(path, info, pc);
    }
    if (info->role == MODULE_OPENMP || info->role == MODULE_EAVES) {
        if (walk->past_leaf)
            return true;
        if (info->role == MODULE_EAVES && useful && !walk->in_runtime) {
            /* Our own cost is shown, with that of the libc calls that we make. The program's calls,
             * which a wrapper passes on through a pointer, are shown without the wrapper. */
            walk->past_leaf = true;
            if (path->depth && !returns_from_indirect_call(pc + 1))
                path->depth = 0;
            return path->depth || push(path, info);
        }
        if (info->role == MODULE_OPENMP || !walk->in_runtime)
            walk->last_runtime_frame = *info;
        walk->in_runtime = true;
        return true;
    }
    if (walk->in_runtime) {
        leave_runtime_leaf(walk);
        walk->past_leaf = true;
    }
    walk->past_leaf |= useful && info->role != MODULE_LIBC;
    return push(path, info);
}

/* The entry point, and libc's frames that call main or a thread's routine, say nothing. */
static void drop_start_up(struct call_path *path)
{
    unsigned keep = state_is_useful(path->state) ? 1 : 0;
    if (path->depth > keep)
        path->depth--;
    while (path->depth > keep && path->frames[path->depth - 1].role == MODULE_LIBC)
        path->depth--;
}

/* A handler that has interrupted the call is the program's own work. */
static void look_for_blocking_call(struct walk *walk, const struct cursor *cursor,
                                   const struct code_info *info)
{
    const struct blocking *from = walk->blocking;
    walk->path->is_timed =
        cursor->sp == from->sp && cursor->pc + 1 == plain_return_address(from->return_address);
    if (walk->path->is_timed || info->rule.is_signal_frame)
        walk->blocking = NULL;
}

/* Those that the native frame between these two addresses runs. */
static bool visit_script(struct walk *walk, uintptr_t low, uintptr_t high)
{
    for (; walk->script && walk->script_frames < walk->script->depth; walk->script_frames++) {
        const struct script_frame *frame = &walk->script->frames[walk->script_frames];
        if (frame->host < low || frame->host > high)
            break;
        if (!visit(walk, &(struct code_info){frame->code, .role = MODULE_PROGRAM}, 0))
            return false;
    }
    return true;
}

/* An import's frames have no line. */
static bool is_importing(const struct script *script)
{
    return script && !script->frames[0].code.address;
}

/* Calls that follow each other closely in imports are taken to be of the same outermost one. */
static const struct script *read_script(const struct walk *walk, const struct cursor *cursor)
{
    struct call_path *path = walk->path;
    uint64_t began = walk->trail && scripts_may_run() ? process_ticks() : 0;
    unsigned depth = path->script ? path->script->depth : 0;
    if (began && began < path->import_ends && is_importing(script_read(&path->script, NULL, 1))) {
        path->script->depth = depth;
        path->script->is_cut = false;
        return path->script;
    }
    const struct script *script = script_read(&path->script, cursor, MOST_SCRIPT_FRAMES);
    path->import_ends = began && is_importing(script) && !script->is_cut
                            ? began + IMPORT_LASTS * (process_ticks() - began)
                            : 0;
    return script;
}

/* A walk may start at an outer call, as that of MPI, which has called the script back. */
static void begin_script(struct walk *walk, const struct cursor *cursor)
{
    walk->script = read_script(walk, cursor);
    walk->path->has_script = walk->script;
    while (walk->script && cursor->stack.high && walk->script_frames < walk->script->depth &&
           walk->script->frames[walk->script_frames].host < cursor->sp)
        walk->script_frames++;
}

/* A counted run needs the time of the instructions that it counts. */
static bool stands_for_script(const struct walk *walk, uintptr_t pc)
{
    return walk->script && (walk->path->depth || walk->trail || !process.code_cache) &&
           (range_holds(process.interpreter.code, pc) ||
            range_holds(process.interpreter.binding, pc));
}

static enum step walk_one_frame(struct walk *walk, struct cursor *cursor)
{
    uintptr_t pc = cursor->pc, sp = cursor->sp;
    bool is_on_own_stack = range_holds(cursor->stack, sp);
    struct code_info info = unwind_look_up(pc);
    if (walk->blocking)
        look_for_blocking_call(walk, cursor, &info);
    enum step step = step_or_guess(cursor, &info);
    walk->path->native_hash = hash_combine(walk->path->native_hash, pc);
    walk->path->must_be_walked |= info.rule.is_signal_frame;
    if (walk->trail && step == STEP_CALLER)
        trail_add_step(walk->trail, &info.rule, cursor->sp);
    if (walk->trail && cursor->has_guessed)
        walk->trail->top = 0;
    bool is_leaf = !walk->path->depth && !stands_for_script(walk, pc);
    bool has_room = (!is_leaf || visit(walk, &info, pc)) &&
                    visit_script(walk, is_on_own_stack ? 0 : sp, cursor->sp - 1) &&
                    (is_leaf || stands_for_script(walk, pc) || visit(walk, &info, pc));
    return has_room ? step : STEP_LOST;
}

static bool walk_to_root(struct walk *walk, struct cursor cursor)
{
    enum step step = STEP_CALLER;
    for (int steps = 0; step == STEP_CALLER && steps < MOST_UNWOUND_FRAMES; steps++)
        step = walk_one_frame(walk, &cursor);
    if (walk->in_runtime)
        leave_runtime_leaf(walk);
    if (step == STEP_ROOT)
        drop_start_up(walk->path);
    walk->past_leaf = true;
    return step == STEP_ROOT;
}

/* An import makes thousands of calls, each by another long path, which would leave no room for the
 * program's own. So they all go to the outermost import. */
static bool skip_to_import(struct walk *walk)
{
    const struct script *script = walk->script;
    if (!walk->trail || !is_importing(script))
        return false;
    for (unsigned i = 0; i < script->depth; i++)
        walk->script_frames = script->frames[i].code.address ? walk->script_frames : i;
    walk->path->must_be_walked = true;
    walk->trail->top = 0;
    return true;
}

/* A script's frames are known even where the native ones are not. */
static bool walk_own_stack(struct walk *walk, struct cursor cursor)
{
    walk->path->native_hash = walk->path->must_be_walked = 0;
    begin_script(walk, &cursor);
    bool is_whole = skip_to_import(walk) || walk_to_root(walk, cursor);
    is_whole &= visit_script(walk, 0, NO_HOST) && !(walk->script && walk->script->is_cut);
    walk->script = NULL;
    return is_whole;
}

static bool follow_frames(struct call_path *path, uint32_t offset)
{
    const struct segment_frame *frame = segment_at(&process.segment, offset);
    for (; frame->parent; frame = segment_at(&process.segment, frame->parent))
        if (!push(path, &(struct code_info){frame->code, .role = MODULE_PROGRAM}))
            return false;
    return frame->code.address == ROOT_WHOLE;
}

/* A leader's frames outside its parallel region stay put until the team ends, so they are read
 * only when a sample needs them. If the team ends meanwhile, the worker was idle after all. */
static bool walk_leaders(struct walk *walk, const struct thread *thread)
{
    bool whole = true;
    FETCH_ADD(leader_stack_readers, 1);
    for (const struct team *team = thread->works_for;
         team && whole && !LOAD(thread->record->team_end); team = team->leader_works_for) {
        uint32_t known = LOAD(team->leader_path);
        whole = known ? follow_frames(walk->path, known)
                      : walk_to_root(walk, cursor_at_caller(team->opened_by, team->leader_stack));
        if (known)
            break;
    }
    FETCH_ADD(leader_stack_readers, -1);
    if (!LOAD(thread->record->team_end))
        return whole;
    walk->path->depth = 0;
    walk->path->state = STATE_IDLE;
    return true;
}

void call_path_capture(struct call_path *path, const struct thread *thread,
                       const ucontext_t *context)
{
    path->depth = 0;
    path->state = thread_state_now(thread->record);
    bool is_blocking = LOAD(thread->record->blocking);
    path->is_timed = is_blocking && state_is_mpi(path->state);
    struct walk walk = {.path = path,
                        .past_leaf = state_is_mpi(path->state),
                        .blocking = is_blocking && !path->is_timed ? &thread->blocking : NULL};
    bool whole = true;
    if (state_is_mpi(path->state))
        whole = walk_own_stack(&walk, cursor_at_caller(thread->mpi_caller, thread->stack));
    else if (path->state != STATE_IDLE && !state_is_gpu(path->state))
        whole = walk_own_stack(&walk, cursor_at_signal(context, thread->stack));
    path->is_timed |= walk.blocking && !whole;
    walk.blocking = NULL;
    if (thread->works_for && (whole || LOAD(thread->works_for->leader_path)) &&
        !state_is_gpu(path->state))
        whole &= walk_leaders(&walk, thread);
    path->root = whole ? ROOT_WHOLE : ROOT_INCOMPLETE;
}

void call_path_of_call(struct call_path *path, const struct thread *thread, struct caller from,
                       uintptr_t callee, struct trail *trail)
{
    path->depth = 0;
    path->state = callee ? STATE_USEFUL : STATE_GPU;
    struct walk walk = {.path = path, .past_leaf = true, .trail = trail};
    if (callee) {
        struct code_info info = unwind_look_up(callee);
        push(path, &info);
    }
    trail_begin(trail, from, thread->stack);
    bool whole = walk_own_stack(&walk, cursor_at_caller(from, thread->stack));
    walk.trail = NULL;
    whole = whole && (!thread->works_for || walk_leaders(&walk, thread));
    path->root = whole ? ROOT_WHOLE : ROOT_INCOMPLETE;
}

void call_path_wait_for_readers(void)
{
    int64_t deadline = clock_now() + SECOND;
    while (FETCH_ADD(leader_stack_readers, 0) && clock_now() < deadline)
        sched_yield();
}

void call_path_forget_readers(void)
{
    leader_stack_readers = 0;
}
