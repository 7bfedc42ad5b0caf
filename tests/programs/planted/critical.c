/* lock_contention tally: most of a loop is critical. */
#include "planted.h"

static NAMED void tally(bool is_fixed)
{
    if (is_fixed)
        BURN(0.002);
#pragma omp critical(histogram)
    if (!is_fixed)
        BURN(0.002);
}

int main(int count, char **words)
{
    (void)words;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 300; i++) {
        BURN(0.0004);
        tally(count > 1);
    }
    return 0;
}
