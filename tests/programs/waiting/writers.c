/* io save: in each step another rank writes text, while the rest wait. */
#include "waiting.h"

static NAMED void save(void)
{
    FILE *file = fopen("/dev/null", "w");
    for (double end = now() + 3 * unit; now() < end;)
        for (int i = 0; i < 50; i++)
            fprintf(file, "%.17g\n", end / (i + 3));
    fclose(file);
}

int main(int count, char **words)
{
    begin(count, words);
    for (int step = 0; step < steps; step++) {
        WORK(1);
        if (step % ranks == rank)
            save();
        meet(step, MPI_COMM_WORLD);
    }
    return finish(everyone);
}
