#include "sources/timers/probe/paths.h"

#include <stdlib.h>

#include "formats/tau.h"
#include "runtime/regions/registry.h"
#include "sources/timers/probe/reports.h"

#define LONGEST_PATH 100
#define CONTEXT_TIMER CONTEXT_OF(BLOCK_PATHS, 0)
#define CONTEXT_GENERATED_CODE CONTEXT_OF(BLOCK_PATHS, 1)

static uint32_t offset_of(const void *record)
{
    return segment_offset(&process.segment, record);
}

/* 1 if the user asked for no paths. */
static unsigned longest_path(struct thread *thread)
{
    static unsigned longest;
    static pid_t noted_by;
    if (LOAD(noted_by) != process.pid) {
        const char *depth = getenv(TAU_DEPTH_VARIABLE);
        long asked = !tau_is_on(getenv(TAU_PATHS_VARIABLE)) ? 0
                     : depth                                ? strtol(depth, NULL, 10)
                                                            : 2;
        if (asked > 1)
            report_note(thread, TAU_PATHS_VARIABLE, "on");
        STORE(longest, (unsigned)CLAMP(asked, 1, LONGEST_PATH));
        STORE(noted_by, process.pid);
    }
    return longest;
}

static struct segment_path *add_path(struct thread *thread, struct segment_path path, uintptr_t key,
                                     uint32_t context)
{
    path.words = storage_rows(&thread->storage, SHARE_timers, PATH_ROWS);
    struct segment_path *added =
        storage_add(&thread->storage, SHARE_timers, BLOCK_PATHS, &path, sizeof path, key, context);
    if (added && !added->timer)
        added->timer = offset_of(added);
    return added;
}

static struct segment_path *function_timer(struct thread *thread, uintptr_t function)
{
    KEEP_ERRNO;
    struct code code = unwind_look_up(function).code;
    uint32_t context = code.module ? code.module : CONTEXT_GENERATED_CODE;
    struct segment_path *timer = record_map_get(&thread->storage.records, code.address, context);
    return timer
               ? timer
               : add_path(thread,
                          (struct segment_path){.length = 1, .kind = TIMER_FUNCTION, .code = code},
                          code.address, context);
}

static struct segment_path *named_timer(struct thread *thread, enum timer_kind kind, uintptr_t key)
{
    const struct eaves_region *region = kind != TIMER_MPI ? (const void *)key : NULL;
    const char *name = region ? region->name : key ? (const char *)key : ROOT_TIMER;
    struct storage *storage = &thread->storage;
    struct segment_path *timer = record_map_get(&storage->records, (uintptr_t)name, CONTEXT_TIMER);
    if (timer)
        return timer;
    const char *groups = !key                   ? "TAU_UTILITY"
                         : !region              ? "MPI"
                         : region->timer_groups ? region->timer_groups
                                                : "TAU_USER";
    return add_path(thread,
                    (struct segment_path){.length = 1,
                                          .kind = kind,
                                          .is_phase = tau_is_phase(groups),
                                          .name = storage_text(storage, SHARE_timers, name),
                                          .groups = storage_text(storage, SHARE_timers, groups)},
                    (uintptr_t)name, CONTEXT_TIMER);
}

/* `prefix` may be 0. */
static struct segment_path *extended(struct thread *thread, uint32_t prefix,
                                     struct segment_path *timer)
{
    struct segment_path *path =
        prefix ? record_map_get(&thread->storage.records, offset_of(timer), prefix) : timer;
    const struct segment_path *suffix =
        path ? NULL : extended(thread, path_at(prefix)->suffix, timer);
    if (!suffix)
        return path;
    return add_path(thread,
                    (struct segment_path){.timer = offset_of(timer),
                                          .prefix = prefix,
                                          .suffix = offset_of(suffix),
                                          .length = (uint16_t)(path_at(prefix)->length + 1)},
                    offset_of(timer), prefix);
}

/* Two timers are kept even if no paths were asked for, because they cost no more. The outer one is
 * then the innermost phase, if there is one. */
static uint32_t phase_or_caller(const struct segment_path *path)
{
    bool stays_in_phase =
        !path_at(path->timer)->is_phase && path->prefix && path_at(path->prefix)->is_phase;
    return stays_in_phase ? path->prefix : path->timer;
}

struct segment_path *path_after(struct thread *thread, enum timer_kind kind, uintptr_t key)
{
    const struct segment_path *path = thread->record->path ? path_at(thread->record->path) : NULL;
    unsigned longest = longest_path(thread);
    struct segment_path *timer =
        kind == TIMER_FUNCTION ? function_timer(thread, key) : named_timer(thread, kind, key);
    if (!timer || !path)
        return timer;
    if (longest == 1)
        return extended(thread, phase_or_caller(path), timer);
    return extended(thread, path->length < longest ? offset_of(path) : path->suffix, timer);
}
