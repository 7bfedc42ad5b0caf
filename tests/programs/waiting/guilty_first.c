/* rank_imbalance uneven: others wait while the late rank is in `even`, which is innocent. */
#include "waiting.h"

static NAMED void uneven(int step)
{
    WORK(step % ranks == rank ? 2.5 : 0.5);
}

static NAMED void even(void)
{
    WORK(3);
}

int main(int count, char **words)
{
    begin(count, words);
    for (int step = 0; step < steps; step++) {
        uneven(step);
        even();
        meet(step, MPI_COMM_WORLD);
    }
    return finish(everyone);
}
