/* communication exchange: a few huge messages. */
#include "waiting.h"

static char in[32 << 20], out[32 << 20];

static NAMED void exchange(void)
{
    MPI_Request both[2];
    MPI_Irecv(in, sizeof in, MPI_CHAR, rank ^ 1, 0, MPI_COMM_WORLD, &both[0]);
    MPI_Isend(out, sizeof out, MPI_CHAR, rank ^ 1, 0, MPI_COMM_WORLD, &both[1]);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
}

int main(int count, char **words)
{
    memset(in, 1, sizeof in);
    memset(out, 2, sizeof out);
    begin(count, words);
    for (int step = 0; step < steps; step++) {
        WORK(0.2);
        exchange();
    }
    return MPI_Finalize();
}
