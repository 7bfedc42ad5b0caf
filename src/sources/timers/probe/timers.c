#include "sources/timers/probe/timers.h"

#include "base/pages.h"
#include "runtime/regions/registry.h"
#include "runtime/regions/visits.h"
#include "sources/timers/probe/paths.h"

#define FIRST_CAPACITY 128
#define DEEPEST_STACK (1U << 20)

static bool are_disabled, were_ever_disabled;

void timers_enable(bool are_enabled)
{
    if (!are_enabled)
        STORE(were_ever_disabled, true);
    STORE(are_disabled, !are_enabled);
}

/* A sign of -1 starts a figure, and 1 stops it. */
static ALWAYS_INLINE void run_exclusive(const struct thread *thread, struct segment_path *path,
                                        uint64_t now, int sign)
{
    path->exclusive += sign > 0 ? now : -now;
    words_add(path->words, ROW_EXCLUSIVE, thread->words, sign);
}

/* Only the outermost of a recursion's visits counts. */
static ALWAYS_INLINE void run_inclusive(const struct thread *thread, struct segment_path *path,
                                        uint64_t now, int sign)
{
    if (sign < 0 ? path->active++ : --path->active)
        return;
    path->inclusive += sign > 0 ? now : -now;
    words_add(path->words, ROW_INCLUSIVE, thread->words, sign);
}

static ALWAYS_INLINE void move_to(struct thread *thread, struct segment_path *path, uint64_t now)
{
    run_exclusive(thread, timers_of(thread)->path, now, 1);
    run_exclusive(thread, path, now, -1);
    timers_of(thread)->path = path;
    thread->record->path = segment_offset(&process.segment, path);
    thread->record->path_since = now;
}

static __attribute__((noinline)) bool grow_stack(struct timers *timers)
{
    KEEP_ERRNO;
    size_t size = timers->capacity * sizeof *timers->stack;
    void *stack = timers->capacity < DEEPEST_STACK
                      ? pages_new(size ? 2 * size : FIRST_CAPACITY * sizeof *timers->stack)
                      : NULL;
    if (!stack) {
        process_count_loss(LOSS_TIMER_DEPTH);
        return false;
    }
    if (timers->stack) {
        memcpy(stack, timers->stack, size);
        pages_free(timers->stack, size);
    }
    timers->stack = stack;
    timers->capacity = size ? 2 * timers->capacity : FIRST_CAPACITY;
    return true;
}

static __attribute__((noinline)) struct segment_path *find_step(struct thread *thread,
                                                                enum timer_kind kind, uintptr_t key)
{
    struct timers *timers = timers_of(thread);
    if (timers->generation != LOAD(process.generation))
        record_map_clear(&timers->steps);
    timers->generation = LOAD(process.generation);
    struct segment_path *path = path_after(thread, kind, key);
    if (path)
        record_map_put(&timers->steps, key, thread->record->path, path);
    return path;
}

/* `calls` is 0 for a timer that only goes on. */
static ALWAYS_INLINE bool push(struct thread *thread, enum timer_kind kind, struct open_timer timer,
                               uint64_t now, unsigned calls)
{
    struct timers *timers = timers_of(thread);
    timer.path = record_map_get(&timers->steps, timer.key, thread->record->path);
    if (UNLIKELY(!timer.path || timers->generation != LOAD(process.generation)))
        timer.path = find_step(thread, kind, timer.key);
    if (UNLIKELY(!timer.path || (timers->depth == timers->capacity && !grow_stack(timers))))
        return false;
    timers->stack[timers->depth++] = timer;
    timers->path->subroutines += calls;
    timer.path->calls += calls;
    run_inclusive(thread, timer.path, now, -1);
    run_inclusive(thread, path_at(timer.path->timer), now, -1);
    move_to(thread, timer.path, now);
    return true;
}

/* Never the outermost. */
static ALWAYS_INLINE void pop(struct thread *thread, uint64_t now)
{
    struct timers *timers = timers_of(thread);
    struct segment_path *path = timers->path;
    run_inclusive(thread, path, now, 1);
    run_inclusive(thread, path_at(path->timer), now, 1);
    move_to(thread, timers->stack[--timers->depth - 1].path, now);
}

static enum timer_kind kind_of(const struct open_timer *timer)
{
    return path_at(timer->path->timer)->kind;
}

/* A function that ends has outlived the functions and MPI calls above it, which were left by
 * longjmp or an exception. Parameters end too. All other timers above the one that stops go on. */
static __attribute__((noinline)) bool stop_out_of_turn(struct thread *thread, uintptr_t key,
                                                       uint64_t now)
{
    struct timers *timers = timers_of(thread);
    uint32_t top = timers->depth, level = top;
    while (level > 1 && timers->stack[level - 1].key != key)
        level--;
    if (level <= 1)
        return false;
    bool is_named = kind_of(&timers->stack[level - 1]) == TIMER_NAMED;
    while (timers->depth >= level)
        pop(thread, now);
    for (; level < top; level++) {
        struct open_timer above = timers->stack[level];
        if (kind_of(&above) == TIMER_PARAMETER)
            continue;
        if (is_named && kind_of(&above) == TIMER_NAMED)
            process_count_loss(LOSS_TIMER_OVERLAP);
        if (is_named || kind_of(&above) == TIMER_NAMED)
            push(thread, kind_of(&above), above, now, 0);
    }
    return true;
}

static ALWAYS_INLINE bool stop(struct thread *thread, uintptr_t key, uint64_t now)
{
    if (UNLIKELY(timers_of(thread)->stack[timers_of(thread)->depth - 1].key != key))
        return stop_out_of_turn(thread, key, now);
    pop(thread, now);
    return true;
}

static __attribute__((noinline)) bool start_root(struct thread *thread)
{
    struct timers *timers = timers_of(thread);
    struct segment_path *root = path_after(thread, TIMER_NAMED, 0);
    if (!root || (!timers->stack && !grow_stack(timers)))
        return false;
    WORDS_REFRESH(thread);
    uint64_t now = process_ticks();
    timers->stack[timers->depth++] = (struct open_timer){.path = root};
    root->calls++;
    run_inclusive(thread, root, now, -1);
    run_exclusive(thread, root, now, -1);
    timers->path = root;
    thread->record->path = segment_offset(&process.segment, root);
    return true;
}

/* Between `claim` and `release` no signal handler touches the timers. */
static ALWAYS_INLINE void release(struct thread *thread)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    timers_of(thread)->is_busy = false;
}

static ALWAYS_INLINE bool claim(struct thread *thread)
{
    if (UNLIKELY(timers_of(thread)->is_busy))
        return false;
    timers_of(thread)->is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (UNLIKELY(!timers_of(thread)->path) && !start_root(thread)) {
        release(thread);
        return false;
    }
    WORDS_REFRESH(thread);
    return true;
}

void timers_begin(struct thread *thread)
{
    if (claim(thread))
        release(thread);
}

void timers_pause(struct thread *thread)
{
    if (!claim(thread))
        return;
    move_to(thread, timers_of(thread)->path, process_ticks());
    release(thread);
}

static void run_all(struct thread *thread, uint64_t now, int sign)
{
    for (uint32_t level = 0; level < timers_of(thread)->depth; level++) {
        struct segment_path *path = timers_of(thread)->stack[level].path;
        run_inclusive(thread, path, now, sign);
        run_inclusive(thread, path_at(path->timer), now, sign);
    }
    run_exclusive(thread, timers_of(thread)->path, now, sign);
}

void timers_resume(struct thread *thread)
{
    if (!claim(thread))
        return;
    run_all(thread, thread->record->path_since, 1);
    thread->record->path_since = process_ticks();
    run_all(thread, thread->record->path_since, -1);
    release(thread);
}

void timers_end_thread(struct thread *thread)
{
    struct timers *timers = timers_of(thread);
    if (!timers->path)
        return;
    WORDS_REFRESH(thread);
    uint64_t now = process_ticks();
    timers->is_busy = true;
    while (timers->depth > 1)
        pop(thread, now);
    run_inclusive(thread, timers->path, now, 1);
    run_exclusive(thread, timers->path, now, 1);
    timers->depth = thread->record->path = 0;
    timers->path = NULL;
    release(thread);
}

void timer_start(struct thread *thread, struct eaves_region *region)
{
    if (UNLIKELY(LOAD(are_disabled) || region->is_excluded || !claim(thread)))
        return;
    uint64_t now = process_ticks();
    if (push(thread, TIMER_NAMED, (struct open_timer){.key = (uintptr_t)region}, now, 1) &&
        region_record(region))
        region_enter_at(thread, region, now);
    release(thread);
}

void timer_stop(struct thread *thread, struct eaves_region *region)
{
    if (UNLIKELY(region->is_excluded || !claim(thread)))
        return;
    uint64_t now = process_ticks();
    bool was_running = stop(thread, (uintptr_t)region, now);
    if (was_running && region_record(region))
        region_leave_at(thread, region, now);
    else if (!was_running && !LOAD(were_ever_disabled))
        process_count_loss(LOSS_TIMER_STRAY_STOP);
    release(thread);
}

void timer_start_parameter(struct thread *thread, struct eaves_region *name)
{
    if (LOAD(are_disabled) || !claim(thread))
        return;
    uint64_t now = process_ticks();
    if (path_at(timers_of(thread)->path->timer)->kind == TIMER_PARAMETER)
        pop(thread, now);
    push(thread, TIMER_PARAMETER, (struct open_timer){.key = (uintptr_t)name}, now, 1);
    release(thread);
}

__attribute__((noinline)) void timer_start_mpi(struct thread *thread, const char *name)
{
    if (LOAD(are_disabled) || !claim(thread))
        return;
    push(thread, TIMER_MPI, (struct open_timer){.key = (uintptr_t)name}, thread->since, 1);
    release(thread);
}

__attribute__((noinline)) void timer_stop_mpi(struct thread *thread, const char *name)
{
    if (!claim(thread))
        return;
    stop(thread, (uintptr_t)name, thread->since);
    release(thread);
}

/* Inlined functions share their caller's frame and return address, but call the hook from other
 * places. */
static ALWAYS_INLINE bool was_abandoned(const struct thread *thread, const struct open_timer *next)
{
    const struct open_timer *top = &timers_of(thread)->stack[timers_of(thread)->depth - 1];
    bool needs_own_frame = top->from == next->from || top->caller != next->caller;
    return UNLIKELY(top->sp < next->sp + needs_own_frame) && range_holds(thread->stack, top->sp) &&
           range_holds(thread->stack, next->sp);
}

ALWAYS_INLINE void timer_enter_function(struct thread *thread, struct open_timer function)
{
    if (UNLIKELY(LOAD(are_disabled) || !claim(thread)))
        return;
    uint64_t now = process_ticks();
    while (was_abandoned(thread, &function))
        pop(thread, now);
    push(thread, TIMER_FUNCTION, function, now, 1);
    release(thread);
}

ALWAYS_INLINE void timer_leave_function(struct thread *thread, uintptr_t function)
{
    if (UNLIKELY(!claim(thread)))
        return;
    stop(thread, function, process_ticks());
    release(thread);
}

static void zero_path(struct thread *thread, struct segment_path *path, uint64_t now)
{
    path->calls = path->subroutines = path->exclusive = 0;
    path->inclusive = path->active ? -now : 0;
    if (path->words)
        memset(words_at(path->words, 0), 0, PATH_ROWS * process.event_words * sizeof(uint64_t));
    if (path->active)
        words_add(path->words, ROW_INCLUSIVE, thread->words, -1);
}

void timers_purge(struct thread *thread)
{
    if (!claim(thread))
        return;
    uint64_t now = process_ticks();
    for (size_t i = 0; i < own_record_places(thread); i++) {
        struct segment_path *path = own_record_at(thread, i, BLOCK_PATHS);
        struct segment_statistic *sums = own_record_at(thread, i, BLOCK_STATISTICS);
        if (path)
            zero_path(thread, path, now);
        if (sums)
            sums->count = 0;
    }
    for (uint32_t level = 0, depth = timers_of(thread)->depth; level < depth; level++) {
        timers_of(thread)->stack[level].path->calls++;
        timers_of(thread)->stack[level].path->subroutines += level + 1 < depth;
    }
    run_exclusive(thread, timers_of(thread)->path, now, -1);
    release(thread);
}
