/* A trajectory is saved as text. -DFIXED saves it as it is in memory. */
#include <stdio.h>

#include "orbit.h"

#define POINTS 1000000

static float points[POINTS];

static void save(FILE *file)
{
#ifndef FIXED
    for (int i = 0; i < POINTS; i++)
        fprintf(file, "%.9g\n", points[i]);
#else
    fwrite(points, sizeof *points, POINTS, file);
#endif
}

int main(void)
{
    for (int i = 0; i < POINTS; i++)
        points[i] = (float)orbit(i, 1200);
    FILE *file = fopen("points.out", "w");
    if (!file)
        return 1;
    save(file);
    printf("%.3f\n", points[POINTS - 1]);
    return fclose(file);
}
