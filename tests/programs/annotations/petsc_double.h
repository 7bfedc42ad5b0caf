/* The part of PETSc's interface that petsc.c uses. Debian's PETSc brings a hundred packages. */
#pragma once

typedef int PetscLogStage, PetscLogEvent, PetscBool;
typedef int event_function(int event, int unused, void *a, void *b, void *c, void *d);

#ifdef WITH_HANDLERS /* These are gone from 3.20. */
#define PetscLogPLB begin_event
#define PetscLogPLE end_event
#endif

extern event_function *PetscLogPLB, *PetscLogPLE;
#define PetscLogEventBegin(event, ...) (PetscLogPLB ? PetscLogPLB(event, 0, __VA_ARGS__) : 0)
#define PetscLogEventEnd(event, ...) (PetscLogPLE ? PetscLogPLE(event, 0, __VA_ARGS__) : 0)

int PetscInitialize(const int *argc, char ***argv, const char *file, const char *help);
int PetscFinalize(void);
int PetscLogIsActive(PetscBool *is_active);
int PetscLogEventRegister(const char *name, int class, PetscLogEvent *event);
int PetscLogStageRegister(const char *name, PetscLogStage *stage);
int PetscLogStagePush(PetscLogStage stage);
int PetscLogStagePop(void);
