/* The compiler leaves this loop scalar: it does not know its length, nor that vectors are safe. */
#include <stdio.h>

#define POINTS 1000
#define STEPS 400000

void react(float *fuel, const float *supply, int points)
{
    for (int i = 0; i < points; i++)
        fuel[i] = supply[i] + fuel[i] / (1 + fuel[i] * fuel[i]);
}

int main(void)
{
    static float fuel[POINTS], supply[POINTS];
    volatile int points = POINTS; /* as if it were read from the input */
    for (int i = 0; i < POINTS; i++)
        supply[i] = (float)i / POINTS;
    for (int step = 0; step < STEPS; step++)
        react(fuel, supply, points);
    printf("%.3f\n", fuel[POINTS - 1]);
    return 0;
}
