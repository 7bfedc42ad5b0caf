/* Ways past the preload. Rank 1 works ten times as long as rank 0.
 * -DPLUGIN makes the library, which the program opens with RTLD_DEEPBIND; -DLAYER links in a PMPI
 * layer; -DLOOKUP asks the library itself for the address of the call. */
#include <dlfcn.h>
#include <mpi.h>

#include "clocks.h"

#ifdef LAYER
int MPI_Barrier(MPI_Comm group)
{
    return PMPI_Barrier(group);
}
#endif

void solve(void)
{
    int rank = 0, (*barrier)(MPI_Comm) = MPI_Barrier;
#ifdef LOOKUP
    barrier = (int (*)(MPI_Comm))dlsym(dlopen("libmpich.so.12", RTLD_NOW), "PMPI_Barrier");
#endif
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 20; step++) {
#pragma omp parallel num_threads(1)
        BURN(rank ? 0.02 : 0.002);
        barrier(MPI_COMM_WORLD);
    }
}

#ifndef PLUGIN
int main(int count, char **words)
{
    MPI_Init(&count, &words);
    if (count > 1)
        ((void (*)(void))dlsym(dlopen(words[1], RTLD_NOW | RTLD_DEEPBIND), "solve"))();
    else
        solve();
    return MPI_Finalize();
}
#endif
