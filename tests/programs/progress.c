/* progress FILE: a short MPI job. Each rank keeps in FILE how many reductions it has begun and
 * finished, so the truth is known however it dies. */
#include <fcntl.h>
#include <mpi.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clocks.h"

struct progress {
    volatile int64_t pid, begun, finished;
};

int main(int count, char **words)
{
    int rank, sum;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    struct progress *all =
        mmap(NULL, 2 * sizeof *all, PROT_WRITE, MAP_SHARED, open(words[1], O_RDWR), 0);
    all[rank].pid = getpid();
    for (int step = 0; step < 100; step++) {
        BURN(0.002);
        all[rank].begun++;
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        all[rank].finished++;
    }
    return MPI_Finalize();
}
