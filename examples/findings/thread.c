/* Independent items are computed on one core. */
#include <stdio.h>

#include "orbit.h"

#define ITEMS 50001

static double ends[ITEMS];

int main(void)
{
    for (int i = 0; i < ITEMS; i++)
        ends[i] = orbit(i, 3000);

    printf("%.3f\n", ends[ITEMS - 1]);
    return 0;
}
