/* A matrix is walked down its columns, though C stores it row by row. -DFIXED walks the rows. */
#include <stdio.h>

#define SIZE 2000
#define STEPS 30

static double field[SIZE][SIZE];

static void relax(void)
{
#ifndef FIXED
    for (int column = 0; column < SIZE; column++)
        for (int row = 0; row < SIZE; row++)
            field[row][column] = 0.5 * field[row][column] + 1;
#else
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < SIZE; column++)
            field[row][column] = 0.5 * field[row][column] + 1;
#endif
}

int main(void)
{
    for (int step = 0; step < STEPS; step++)
        relax();
    printf("%.3f\n", field[SIZE - 1][SIZE - 1]);
    return 0;
}
