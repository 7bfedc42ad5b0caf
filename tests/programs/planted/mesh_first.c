/* serial build_mesh: the main thread works alone before it starts its workers. */
#include "planted.h"

static bool is_fixed;

static NAMED void build_mesh(double share)
{
    BURN(0.4 * share);
}

static void *work(void *number)
{
    if (is_fixed)
        build_mesh(0.5);
    BURN(0.2);
    return number;
}

int main(int count, char **words)
{
    (void)words;
    is_fixed = count > 1;
    if (!is_fixed)
        build_mesh(1);
    run_two_threads(work);
    return 0;
}
