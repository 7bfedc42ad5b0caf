/* serial combine: a parent works through its children's results, after each round. */
#include "planted.h"

static NAMED void simulate(void)
{
    BURN(0.08);
}

static NAMED void combine(double share)
{
    BURN(0.1 * share);
}

int main(int count, char **words)
{
    (void)words;
    for (int round = 0; round < 4; round++) {
        for (int child = 0; child < 2; child++) {
            if (fork() == 0) {
                simulate();
                if (count > 1)
                    combine(0.5);
                _exit(0);
            }
        }
        wait_for_children();
        if (count == 1)
            combine(1);
    }
    return 0;
}
