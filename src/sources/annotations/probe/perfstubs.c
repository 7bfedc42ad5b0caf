/* PerfStubs's timers and phases. It takes the first tool that the loader finds, which is this. */
#include "sources/annotations/probe/perfstubs.h"

#include "runtime/entries.h"
#include "sources/annotations/probe/libraries.h"
#include "sources/annotations/probe/ranges.h"

#define GREETING "Found ps_tool_initialize(), registering tool"

bool perfstubs_has_other_tool(void)
{
    static int answer; /* 0 until it is known. It must not change while timers exist. */
    if (UNLIKELY(!LOAD(answer))) {
        KEEP_ERRNO;
        STORE(answer, symbol_in(RTLD_NEXT, "ps_tool_initialize") ? 1 : -1);
    }
    return LOAD(answer) > 0;
}

/* PerfStubs prints a line once it has found a tool, and has no option against that. */
EXPORT int puts(const char *text)
{
    static int (*next)(const char *text);
    if (UNLIKELY(!LOAD(next)))
        STORE(next, (__typeof__(next))next_definition("puts", false));
    if (*text == *GREETING && !strcmp(text, GREETING) && !perfstubs_has_other_tool())
        return sizeof GREETING;
    return next(text);
}

/* Returns from a function that is not ours to serve. None has more than two arguments. */
#define LEAVE_TO_OTHERS(type, first, second)                                       \
    if (UNLIKELY(perfstubs_has_other_tool())) {                                    \
        static struct hidden_function memory;                                      \
        void *(*theirs)(word, word) = hidden_function(&memory, __func__);          \
        return (type)(theirs ? theirs((word)(first), (word)(second)) : NULL);      \
    }                                                                              \
    if (!annotations_are_wanted())                                                 \
    return (type)NULL

/* A function's timer is named "function [{file} {line}]". */
static struct eaves_region *region_of(const char *name)
{
    const char *place = name ? strstr(name, " [{") : NULL;
    return place ? range_region_of_part(name, (size_t)(place - name)) : range_region(name);
}

/* PETSc 3.19 has both these timers and the callbacks that petsc.c follows. */
static bool is_followed_otherwise(void *caller)
{
    struct object object;
    return object_find((uintptr_t)caller, &object) &&
           object_definition(&object, "PetscLogPLB", NULL);
}

/* Timers mostly nest, but may overlap. */
static void stop(struct eaves_region *region)
{
    if (region)
        range_pop_region(SPACE_PERFSTUBS, region);
}

EXPORT void ps_tool_initialize(void)
{
    LEAVE_TO_OTHERS(void, 0, 0);
}

EXPORT void *ps_tool_timer_create(const char *name)
{
    LEAVE_TO_OTHERS(void *, name, 0);
    return is_followed_otherwise(__builtin_return_address(0)) ? NULL : region_of(name);
}

EXPORT void ps_tool_timer_start(struct eaves_region *timer)
{
    LEAVE_TO_OTHERS(void, timer, 0);
    if (timer)
        range_push(SPACE_PERFSTUBS, timer);
}

EXPORT void ps_tool_timer_stop(struct eaves_region *timer)
{
    LEAVE_TO_OTHERS(void, timer, 0);
    stop(timer);
}

EXPORT void ps_tool_start_string(const char *name)
{
    LEAVE_TO_OTHERS(void, name, 0);
    range_push(SPACE_PERFSTUBS, region_of(name));
}

EXPORT void ps_tool_stop_string(const char *name)
{
    LEAVE_TO_OTHERS(void, name, 0);
    stop(region_of(name));
}

EXPORT void ps_tool_stop_current(void)
{
    LEAVE_TO_OTHERS(void, 0, 0);
    range_pop(SPACE_PERFSTUBS);
}

/* All iterations of a phase are one region. */
EXPORT void ps_tool_dynamic_phase_start(const char *name, int iteration)
{
    LEAVE_TO_OTHERS(void, name, iteration);
    range_push(SPACE_PERFSTUBS, region_of(name));
}

EXPORT void ps_tool_dynamic_phase_stop(const char *name, int iteration)
{
    LEAVE_TO_OTHERS(void, name, iteration);
    stop(region_of(name));
}
