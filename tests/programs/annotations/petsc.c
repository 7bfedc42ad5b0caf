/* A stage and an event of its own in PETSc. It prints whether PETSc logs, and how long the two
 * lasted. */
#include <stdio.h>

#include "../clocks.h"
#ifdef REAL_PETSC
#include <petscsys.h>
#else
#include "petsc_double.h"
#endif

int main(int argc, char **argv)
{
    PetscLogStage stage;
    PetscLogEvent event;
    PetscBool is_active;
    PetscInitialize(&argc, &argv, NULL, NULL);
    PetscLogStageRegister("Setup", &stage);
    PetscLogEventRegister("Assemble", 0, &event);
    PetscLogIsActive(&is_active);
    double assembling = 0, began = now();
    PetscLogStagePush(stage);
    for (int i = 0; i < 3; i++) {
        assembling -= now();
        PetscLogEventBegin(event, 0, 0, 0, 0);
        PetscLogEventBegin(event, 0, 0, 0, 0);
        PetscLogEventEnd(event, 0, 0, 0, 0);
        BURN(0.01);
        PetscLogEventEnd(event, 0, 0, 0, 0);
        assembling += now();
        BURN(0.01);
    }
    PetscLogStagePop();
    printf("%d %f %f\n", (int)is_active, now() - began, assembling);
    return PetscFinalize();
}
