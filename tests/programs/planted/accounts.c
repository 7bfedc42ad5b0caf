/* system_calls check_budget: the kernel is asked for the CPU time in an inner loop. */
#include <sys/resource.h>

#include "planted.h"

static NAMED bool check_budget(void)
{
    struct rusage usage;
    return !getrusage(RUSAGE_SELF, &usage) && usage.ru_utime.tv_sec < 1000;
}

int main(int count, char **words)
{
    (void)words;
    BURN(0.3);
    for (int i = 0; i < 600000; i++)
        if ((count == 1 || i % 1000 == 0) && !check_budget())
            return 1;
    return 0;
}
