/* A library that logs as PETSc does from 3.21. Like the PerfStubs inside that, it takes a tool to
 * have every function. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define WITH_HANDLERS
#include "petsc_double.h"

event_function *begin_event, *end_event;

struct {
    const char *handler;
    void *functions[6];
} PetscLogHandlers[4];

static void *main_stage, *stage_timer, *event_timer;
static int depth, calls, has_tool, has_log;

static void *tell_tool(const char *name, const void *argument)
{
    void *(*function)(const void *) = dlsym(RTLD_DEFAULT, name);
    return has_tool ? function(argument) : NULL;
}

static int begin(int event, int unused, void *a, void *b, void *c, void *d)
{
    (void)event, (void)unused, (void)a, (void)b, (void)c, (void)d;
    calls += !depth;
    return !depth++ && tell_tool("ps_tool_timer_start", event_timer);
}

static int end(int event, int unused, void *a, void *b, void *c, void *d)
{
    (void)event, (void)unused, (void)a, (void)b, (void)c, (void)d;
    return !--depth && tell_tool("ps_tool_timer_stop", event_timer);
}

int PetscInitialize(const int *argc, char ***argv, const char *file, const char *help)
{
    (void)argv, (void)file, (void)help;
    has_tool = getenv("TAU_EXEC_PATH") != NULL;
    has_log = *argc > 1;
    if (has_tool && !dlsym(RTLD_DEFAULT, "ps_tool_initialize"))
        return puts("perfstubs could not be initialized");
    PetscLogHandlers[0].handler = has_tool ? "perfstubs" : NULL;
    PetscLogHandlers[has_tool].handler = has_log ? "default" : NULL;
    begin_event = begin;
    end_event = end;
    tell_tool("ps_tool_initialize", NULL);
    tell_tool("ps_tool_register_thread", NULL);
    tell_tool("ps_tool_timer_start", main_stage = tell_tool("ps_tool_timer_create", "Main Stage"));
    return 0;
}

int PetscFinalize(void)
{
    if (has_log)
        printf("Assemble %d\n", calls);
    tell_tool("ps_tool_timer_stop", main_stage);
    tell_tool("ps_tool_finalize", NULL);
    return 0;
}

int PetscLogIsActive(PetscBool *is_active)
{
    *is_active = PetscLogHandlers[0].handler != NULL;
    return 0;
}

int PetscLogEventRegister(const char *name, int class, PetscLogEvent *event)
{
    event_timer = tell_tool("ps_tool_timer_create", name);
    return *event = class;
}

int PetscLogStageRegister(const char *name, PetscLogStage *stage)
{
    stage_timer = tell_tool("ps_tool_timer_create", name);
    return *stage = 0;
}

int PetscLogStagePush(PetscLogStage stage)
{
    tell_tool("ps_tool_timer_start", stage_timer);
    return stage;
}

int PetscLogStagePop(void)
{
    tell_tool("ps_tool_timer_stop", stage_timer);
    return 0;
}
