/* A library that logs as PETSc 3.18 does. Its records of events are as large as with MPE. */
#include "petsc_double.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

event_function *PetscLogPLB, *PetscLogPLE;
void *petsc_stageLog;

static struct {
    const char *name;
    long others[2];
} events[2] = {{"MatMult", {7, 7}}};

static struct {
    int count, capacity;
    void *events;
} registry = {1, 2, events};

static int depth, calls;

static int begin(int event, int unused, void *a, void *b, void *c, void *d)
{
    (void)event, (void)unused, (void)a, (void)b, (void)c, (void)d;
    calls += !depth++;
    return 0;
}

static int end(int event, int unused, void *a, void *b, void *c, void *d)
{
    (void)event, (void)unused, (void)a, (void)b, (void)c, (void)d;
    depth--;
    return 0;
}

int PetscLogSet(event_function *new_begin, event_function *new_end)
{
    PetscLogPLB = new_begin;
    PetscLogPLE = new_end;
    return 0;
}

int PetscInitialize(const int *argc, char ***argv, const char *file, const char *help)
{
    (void)argv, (void)file, (void)help;
    if (getenv("PETSC_OPTIONS") || *argc > 1)
        PetscLogSet(begin, end);
    petsc_stageLog = &registry;
    return 0;
}

int PetscFinalize(void)
{
    if (calls)
        printf("Assemble %d\n", calls);
    petsc_stageLog = NULL;
    return PetscLogSet(NULL, NULL);
}

int PetscLogIsActive(PetscBool *is_active)
{
    *is_active = PetscLogPLB && PetscLogPLE;
    return 0;
}

int PetscStageLogGetEventRegLog(void *log, void **found)
{
    *found = log;
    return 0;
}

int PetscLogEventRegister(const char *name, int class, PetscLogEvent *event)
{
    (void)class;
    events[ *event = registry.count++].name = name;
    return 0;
}

int PetscLogEventGetId(const char *name, PetscLogEvent *event)
{
    for (*event = registry.count - 1; *event >= 0 && strcmp(events[*event].name, name) != 0;)
        --*event;
    return 0;
}

int PetscLogStageRegister(const char *name, PetscLogStage *stage)
{
    (void)name;
    *stage = 1;
    return 0;
}

int PetscLogStagePush(PetscLogStage stage)
{
    return stage != 1;
}

int PetscLogStagePop(void)
{
    return 0;
}
