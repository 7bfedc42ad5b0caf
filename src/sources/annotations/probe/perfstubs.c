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
#define LEAVE_TO_OTHERS(type, first, second)                                  \
    if (UNLIKELY(perfstubs_has_other_tool())) {                               \
        static struct hidden_function memory;                                 \
        void *(*theirs)(word, word) = hidden_function(&memory, __func__);     \
        return (type)(theirs ? theirs((word)(first), (word)(second)) : NULL); \
    }                                                                         \
    if (!annotations_are_wanted())                                            \
    return (type)NULL

/* A function's timer is named "function [{file} {line}]". */
static struct eaves_region *region_of(const char *name)
{
    const char *place = name ? strstr(name, " [{") : NULL;
    return place ? range_region_of_part(name, (size_t)(place - name)) : range_region(name);
}

/* PETSc's main stage is the whole run. Its 3.19 also has the callbacks that petsc.c follows. */
static bool is_followed_otherwise(const char *name, void *caller)
{
    struct object object;
    return (name && !strcmp(name, "Main Stage")) ||
           (object_find((uintptr_t)caller, &object) &&
            object_definition(&object, "PetscLogPLB", NULL) &&
            object_definition(&object, "PetscLogEventGetId", NULL));
}

/* Timers mostly nest, but may overlap. */
static void stop(struct eaves_region *region)
{
    if (region)
        range_pop_region(SPACE_PERFSTUBS, region);
}

/* The PerfStubs inside PETSc calls these without looking whether a tool has them. */
#define IGNORED(name)                                    \
    EXPORT void *ps_tool_##name(word first, word second) \
    {                                                    \
        LEAVE_TO_OTHERS(void *, first, second);          \
        return NULL;                                     \
    }

IGNORED(initialize)
IGNORED(finalize)
IGNORED(pause_measurement)
IGNORED(resume_measurement)
IGNORED(register_thread)
IGNORED(dump_data)
IGNORED(set_parameter)
IGNORED(create_counter)
IGNORED(set_metadata)
IGNORED(get_timer_data)
IGNORED(get_counter_data)
IGNORED(get_metadata)
IGNORED(free_timer_data)
IGNORED(free_counter_data)
IGNORED(free_metadata)

EXPORT void ps_tool_sample_counter(void *counter, double value)
{
    static struct hidden_function memory;
    void (*theirs)(void *, double) =
        perfstubs_has_other_tool() ? hidden_function(&memory, __func__) : NULL;
    if (theirs)
        theirs(counter, value);
}

EXPORT void *ps_tool_timer_create(const char *name)
{
    LEAVE_TO_OTHERS(void *, name, 0);
    return is_followed_otherwise(name, __builtin_return_address(0)) ? NULL : region_of(name);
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
