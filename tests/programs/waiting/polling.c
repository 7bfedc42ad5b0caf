/* rank_imbalance search: ranks wait in a loop of tests. */
#include "waiting.h"

static NAMED void search(int step)
{
    WORK(step % ranks == rank ? 4 : 1);
}

int main(int count, char **words)
{
    begin(count, words);
    for (int step = 0; step < steps; step++) {
        MPI_Request request;
        search(step);
        arrive(step);
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        for (int is_done = 0; !is_done;)
            MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    }
    return finish(everyone);
}
