/* A region of PAPI's. It prints PAPI's answers, and how long the region lasted. */
#include <papi.h>
#include <stdio.h>

#include "../clocks.h"

int main(void)
{
    double began = now();
    int first = PAPI_hl_region_begin("compute");
    BURN(0.03);
    int second = PAPI_hl_region_end("compute");
    printf("%d %d %f\n", first, second, now() - began);
}
