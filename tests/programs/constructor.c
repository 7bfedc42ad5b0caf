/* A library that works while the loader starts it. */
#include "clocks.h"

static __attribute__((constructor)) void prepare(void)
{
    BURN(0.1);
}
