/* A program whose second run differs, as it finds the first one's checkpoint. */
#include <stdio.h>
#include <unistd.h>

#include "clocks.h"

static __attribute__((noinline)) void first_time(void)
{
    BURN(0.2);
}

int main(void)
{
    if (!access("checkpoint", F_OK))
        return 5;
    first_time();
    return fclose(fopen("checkpoint", "w"));
}
