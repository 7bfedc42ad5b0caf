/* ending HOW: rank 1 computes while rank 0 waits in a receive; then rank 1 ends the job that way,
 * or with "forever" creates the file `ready` and goes on. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "clocks.h"

static __attribute__((noinline)) void crunch(const char *how)
{
    BURN(0.5);
    if (!strcmp(how, "abort"))
        MPI_Abort(MPI_COMM_WORLD, 7);
    if (!strcmp(how, "crash"))
        raise(SIGSEGV);
    if (!strcmp(how, "kill"))
        raise(SIGKILL);
    if (!strcmp(how, "quit"))
        _exit(3);
    fclose(fopen("ready", "w"));
    BURN(600);
}

int main(int count, char **words)
{
    int rank, message;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        crunch(words[1]);
    MPI_Recv(&message, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* WAITING */
    MPI_Finalize();
    return 0;
}
