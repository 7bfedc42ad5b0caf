/* communication exchange: very many tiny messages. */
#include "waiting.h"

static NAMED void exchange(void)
{
    double value = 0;
    for (int i = 0; i < 8000; i++)
        MPI_Sendrecv_replace(&value, 1, MPI_DOUBLE, rank ^ 1, 0, rank ^ 1, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
}

int main(int count, char **words)
{
    begin(count, words);
    for (int step = 0; step < steps; step++) {
        WORK(0.2);
        exchange();
    }
    return MPI_Finalize();
}
