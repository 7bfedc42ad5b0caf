/* Does as many parallel regions and visits as STEPS says, and computes for CPU_S. So two runs of
 * one command can do different work. */
#include <eaves.h>
#include <stdlib.h>

#include "clocks.h"

int main(void)
{
    const char *steps = getenv("STEPS"), *seconds = getenv("CPU_S");
    if (!steps || !seconds)
        return 2;
    for (long step = strtol(steps, NULL, 10); step > 0; step--) {
        eaves_region_begin("step");
#pragma omp parallel
        BURN(0.001);
        eaves_region_end("step");
    }
    BURN(strtod(seconds, NULL));
    return 0;
}
