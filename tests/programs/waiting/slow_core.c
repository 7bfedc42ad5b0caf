/* rank_imbalance forces: rank 1 takes two thirds longer in everything, as on a slower core. */
#include "waiting.h"

static NAMED void forces(void)
{
    WORK(rank == 1 ? 3.3 : 2);
}

static NAMED void neighbours(void)
{
    WORK(rank == 1 ? 1.65 : 1);
}

int main(int count, char **words)
{
    begin(count, words);
    static volatile char more_data[16 << 20];
    for (size_t i = 0; rank == 1 && getenv("MORE_DATA") && i < sizeof more_data; i += 4096)
        more_data[i] = 1;
    for (int step = 0; step < steps; step++) {
        forces();
        neighbours();
        meet(step, MPI_COMM_WORLD);
    }
    return finish(everyone);
}
