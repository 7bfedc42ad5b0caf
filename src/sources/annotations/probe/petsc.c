/* PETSc's stages and events. From 3.21 it uses PerfStubs if it believes that TAU is there. Up to
 * 3.19 it calls one pair of functions for all events, and we step in front of those that it has.
 * Only one thread may call PETSc. */
#include "base/pages.h"
#include "sources/annotations/probe/answers.h"
#include "sources/annotations/probe/keys.h"
#include "sources/annotations/probe/perfstubs.h"
#include "sources/annotations/probe/ranges.h"

#define MOST_HANDLERS 4
#define MOST_PETSC_EVENTS 4096

typedef int event_function(int event, int unused, void *a, void *b, void *c, void *d);

struct callbacks {
    event_function *begin, *end;
};

static struct {
    const struct link_map *map; /* of the first PETSc that started; others are left alone */

    const char *handlers;
    size_t handlers_size;

    bool has_callbacks;
    event_function **begin, **end; /* PETSc's variables */
    struct callbacks theirs;       /* what those would hold without us */
    void **log;
    int (*registry_of)(void *log, void *registry);
    int (*event_named)(const char *name, int *event);
    struct event {
        struct eaves_region *region;
        int depth;
    } events[MOST_PETSC_EVENTS];

    int (*is_active)(int *answer);
    int (*set)(event_function *begin, event_function *end);
    int (*register_stage)(const char *name, int *stage), (*push_stage)(int stage);
    int (*pop_stage)(void), (*view)(word viewer), (*describe_event)(word, word, word);
} petsc;

/* The program may have a copy of a variable, which the library then uses too. */
static void *variable_of(const struct library *library, const char *name, size_t *size)
{
    struct object program;
    void *own = object_definition(&library->object, name, size);
    void *copy = own && object_find((uintptr_t)_r_debug.r_map->l_ld, &program)
                     ? object_definition(&program, name, NULL)
                     : NULL;
    return copy ? copy : own;
}

/* Through PerfStubs */

/* Programs ask this before they start a log of their own. One of the handlers is ours. */
static int has_second_handler(int *answer)
{
    int failure = petsc.is_active(answer), count = 0;
    for (size_t i = 0; i < MOST_HANDLERS; i++)
        count += *(void *const *)(petsc.handlers + i * petsc.handlers_size / MOST_HANDLERS) != NULL;
    if (count == 1)
        *(char *)answer = false; /* a PetscBool has 1 or 4 bytes, by version */
    return failure;
}

const char *petsc_answer_tau(const struct library *library)
{
    static const struct redirection question = {"PetscLogIsActive", has_second_handler,
                                                (void **)&petsc.is_active};
    if (!library_has_text(library, "perfstubs could not be initialized") ||
        !library_has_text(library, "ps_tool_initialize") || !annotations_are_wanted() ||
        perfstubs_has_other_tool() || command_line_has("-log_perfstubs"))
        return NULL;
    if (!petsc.map) {
        petsc.map = library->object.map;
        petsc.handlers = variable_of(library, "PetscLogHandlers", &petsc.handlers_size);
        if (petsc.handlers)
            library_redirect(library, &question, 1);
    }
    return "eaves";
}

/* Through its callbacks */

/* An event's record starts with its name. Its size depends on how PETSc was configured, so each is
 * tried, from the least, until PETSc knows the name. */
static const char *name_of(int event)
{
    KEEP_ERRNO;
    const struct {
        int count, capacity;
        const char *const *words;
    } *registry = NULL;
    petsc.registry_of(*petsc.log, &registry);
    for (size_t size = 2; registry && event < registry->count && size <= 4; size++) {
        const char *name = registry->words[size * (size_t)event];
        int found = -1;
        if (page_is_readable((uintptr_t)name) && !petsc.event_named(name, &found) && found == event)
            return name;
    }
    return NULL;
}

/* As in PETSc's own log, an event inside itself is not a call. */
static int begin_event(int id, int unused, void *a, void *b, void *c, void *d)
{
    struct event *event = id >= 0 && id < MOST_PETSC_EVENTS ? &petsc.events[id] : NULL;
    if (event && !event->region)
        event->region = range_region(name_of(id));
    if (event && !event->depth++)
        range_enter(event->region);
    return petsc.theirs.begin ? petsc.theirs.begin(id, unused, a, b, c, d) : 0;
}

static int end_event(int id, int unused, void *a, void *b, void *c, void *d)
{
    struct event *event = id >= 0 && id < MOST_PETSC_EVENTS ? &petsc.events[id] : NULL;
    int failure = petsc.theirs.end ? petsc.theirs.end(id, unused, a, b, c, d) : 0;
    if (event && event->depth && !--event->depth)
        range_leave(event->region);
    return failure;
}

static void step_in(void)
{
    if (*petsc.begin != begin_event)
        petsc.theirs = (struct callbacks){*petsc.begin, *petsc.end};
    *petsc.begin = begin_event;
    *petsc.end = end_event;
}

/* For functions that look whether there are callbacks. Returns whether we had stepped in. */
static bool step_aside(void)
{
    bool was_in = *petsc.begin == begin_event;
    if (was_in) {
        *petsc.begin = petsc.theirs.begin;
        *petsc.end = petsc.theirs.end;
    }
    return was_in;
}

static int step_back(bool was_in, int result)
{
    if (was_in)
        step_in();
    return result;
}

static int is_active(int *answer)
{
    bool was_in = step_aside();
    return step_back(was_in, petsc.is_active(answer));
}

static int view(word viewer)
{
    bool was_in = step_aside();
    return step_back(was_in, petsc.view(viewer));
}

static int describe_event(word stage, word event, word description)
{
    bool was_in = step_aside();
    return step_back(was_in, petsc.describe_event(stage, event, description));
}

/* PETSc removes its callbacks as it frees its log, without which none may be set. */
static int set_callbacks(event_function *begin, event_function *end)
{
    return step_back(begin != NULL, petsc.set(begin, end));
}

/* Stage 0 is the whole run, and is never popped. */
static int register_stage(const char *name, int *stage)
{
    int failure = petsc.register_stage(name, stage);
    regions_lock();
    struct eaves_region **region =
        !failure && *stage > 0 ? key_add(SPACE_PETSC, (uint64_t)*stage) : NULL;
    if (region)
        *region = range_region(name);
    regions_unlock();
    return failure;
}

static int push_stage(int stage)
{
    regions_lock();
    struct eaves_region **region = key_find(SPACE_PETSC, (uint64_t)stage);
    regions_unlock();
    range_push(SPACE_PETSC, region ? *region : NULL);
    return petsc.push_stage(stage);
}

static int pop_stage(void)
{
    range_pop(SPACE_PETSC);
    return petsc.pop_stage();
}

static const struct redirection redirections[] = {
    {"PetscLogSet", set_callbacks, (void **)&petsc.set},
    {"PetscLogIsActive", is_active, (void **)&petsc.is_active},
    {"PetscLogView", view, (void **)&petsc.view},
    {"PetscLogEventGetPerfInfo", describe_event, (void **)&petsc.describe_event},
    {"PetscLogStageRegister", register_stage, (void **)&petsc.register_stage},
    {"PetscLogStagePush", push_stage, (void **)&petsc.push_stage},
    {"PetscLogStagePop", pop_stage, (void **)&petsc.pop_stage},
};

static bool find_callbacks(const struct library *library)
{
    const struct object *object = &library->object;
    /* Before it had an option for that, any callback made it wait for its GPU. */
    if (object_definition(object, "PetscLogGpuTimeBegin", NULL) &&
        !object_definition(object, "PetscLogGpuTime", NULL))
        return false;
    petsc.begin = variable_of(library, "PetscLogPLB", NULL);
    petsc.end = variable_of(library, "PetscLogPLE", NULL);
    petsc.log = variable_of(library, "petsc_stageLog", NULL);
    petsc.registry_of = object_definition(object, "PetscStageLogGetEventRegLog", NULL);
    petsc.event_named = object_definition(object, "PetscLogEventGetId", NULL);
    return petsc.begin && petsc.end && petsc.log && petsc.registry_of && petsc.event_named;
}

void petsc_notice_start(const struct library *library)
{
    if (!petsc.map && annotations_are_wanted() && find_callbacks(library)) {
        petsc.map = library->object.map;
        petsc.has_callbacks = true;
        library_redirect(library, redirections, LENGTH(redirections));
    }
    if (petsc.map != library->object.map || !petsc.has_callbacks || *petsc.log)
        return;
    /* A PETSc that starts again numbers its events anew. */
    for (struct event *event = petsc.events; event < petsc.events + MOST_PETSC_EVENTS; event++)
        if (event->region)
            *event = (struct event){0};
    step_in();
}
