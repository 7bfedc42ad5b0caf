/* Work for a Python program, in functions whose names a profile has. */
#include "clocks.h"

void chemistry(int units)
{
    BURN(0.005 * units);
}

void transport(void)
{
    BURN(0.005);
}
