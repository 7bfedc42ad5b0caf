/* A model with a time step, whose loops need each kind of clause. Its totals are whole numbers, so
 * that its output is the same in any order. Usage: stepped STEPS */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

enum { SIDE = 144, CELLS = SIDE * SIDE, LAYERS = 3 };

double field[CELLS], flux[CELLS], packed[2 * CELLS], stack[LAYERS][SIDE][SIDE], forcing[SIDE];
int cells = CELLS, side = SIDE;

KERNEL void set_up(void)
{
    for (int i = 0; i < cells; i++) /* set-up */
        for (int term = 1; term < 500; term++)
            field[i] += sin(i * term) / (4 * term);
}

KERNEL double fluxes(void)
{
    double value, square = 0;
    int i;
    for (i = 0; i < cells; i++) { /* private */
        value = field[i];
        square = value * value + 1;
        flux[i] = ((0.1 * square + 0.2) * square + 0.3) * value * (square - value);
    }
    return square;
}

KERNEL void pack(void)
{
    int next = 0;
    for (int i = 0; i < cells; i++) { /* linear */
        packed[next] = flux[i] / (2 + field[i] * field[i]);
        packed[next + 1] = 1 / (2 + flux[i] * flux[i]);
        next += 2;
    }
}

KERNEL long measure(void)
{
    long sum = 0;
    double most = 0;
    for (int i = 0; i < cells; i++) { /* totals */
        sum += (long)(1000 / (2 + flux[i] * flux[i]));
        most = field[i] > most ? field[i] : most;
    }
    return sum + (long)(1e9 * most);
}

KERNEL void relax(void)
{
    for (int layer = 0; layer < LAYERS; layer++) /* collapse */
        for (int row = 0; row < side; row++)
            for (int i = 1; i < side; i++) /* recurrence */
                stack[layer][row][i] = 0.5 * stack[layer][row][i - 1] + flux[row * SIDE + i];
}

KERNEL void advect(void)
{
    int donor;
    for (int i = 1; i < cells - 1; i++) { /* upwind */
        if (forcing[0] >= field[i] - 100)
            donor = i - 1;
        else
            donor = i + 1;
        packed[i] = (flux[donor] * flux[donor] + 1) * flux[donor] * (field[i] + 2) + field[donor];
    }
}

KERNEL void update(void)
{
    for (int i = 1; i < cells; i++) /* host */
        field[i] = 0.5 * field[i - 1] + 0.01 * (packed[i] + stack[1][7][9]) / (1 + fabs(packed[i]));
}

int main(int count, char **words)
{
    double last = 0;
    long total = 0;
    int steps = count > 1 ? (int)strtol(words[1], NULL, 10) : 1;
    set_up();
    for (int step = 0; step < steps; step++) { /* time step */
        last += fluxes();
        pack();
        total += measure();
        relax();
        advect();
        update();
    }
    printf("%a %ld %a %a\n", last, total, packed[2 * CELLS - 3], field[CELLS - 1]);
    return 0;
}
