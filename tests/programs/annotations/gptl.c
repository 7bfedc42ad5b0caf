/* GPTL's timers on each rank. Rank 0 prints how long "work" lasted by its own clock and by GPTL's,
 * its calls, and the answer to a wrong stop. */
#include <gptl.h>
#include <gptlmpi.h>
#include <stdio.h>

#include "../clocks.h"

int main(int argc, char **argv)
{
    int rank = 0, calls = 0, handle = 0;
    double own = 0, theirs = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    GPTLsetoption(GPTLdepthlimit, 2);
    GPTLinitialize();
    GPTLstart("total");
    for (int i = 0; i < 3; i++) {
        own -= now();
        GPTLstart_handle("work", &handle);
        GPTLstart("too deep");
        BURN(0.01);
        GPTLstop("too deep");
        GPTLstop_handle("work", &handle);
        own += now();
    }
    GPTLbarrier(MPI_COMM_WORLD, "meet");
    GPTLstop("total");
    GPTLstartstop_val("given", 1 + rank);
    if (rank == 2)
        GPTLstartstop_val("last only", 5);
    GPTLget_wallclock("work", -1, &theirs);
    GPTLget_count("work", 0, &calls);
    if (rank == 0)
        printf("%f %f %d %d\n", own, theirs, calls, GPTLstop("work"));
    int status = GPTLpr(rank) | GPTLpr_summary(MPI_COMM_WORLD) | GPTLfinalize();
    MPI_Finalize();
    return status;
}
