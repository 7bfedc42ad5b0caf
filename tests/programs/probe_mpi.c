/* A serial program that looks for MPI by a weak reference. */
#include <stdio.h>

extern int MPI_Initialized(int *flag) __attribute__((weak));

int main(void)
{
    int started = 0;
    if (MPI_Initialized)
        MPI_Initialized(&started);
    printf("linked %d, started %d\n", MPI_Initialized != NULL, started);
    return 0;
}
