/* healthy: an array that was allocated at the start fills up through the run. */
#include "planted.h"

#ifndef PART
#define PART (1 << 16)
#endif
#define STEPS 100

int main(void)
{
    char *results = malloc((size_t)STEPS * PART);
    for (size_t step = 0; step < STEPS; step++) {
        BURN(0.008);
        use(memset(results + step * PART, 1, PART));
    }
    free(results);
    return 0;
}
