/* Two phases, of which the second takes twice the steps once it finds the first run's file. */
#include <stdio.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define KERNEL(name)                               \
    static APART void name(void)                   \
    {                                              \
        volatile double value = 1;                 \
        for (long trip = 0; trip < 400000; trip++) \
            value = value / 3 + 1;                 \
    }

KERNEL(steady_work)
KERNEL(varying_work)

static APART void steady_phase(void)
{
    for (int step = 0; step < 200; step++) {
#pragma omp parallel num_threads(1)
        steady_work();
    }
}

static APART void varying_phase(int steps)
{
    for (int step = 0; step < steps; step++) {
#pragma omp parallel num_threads(1)
        varying_work();
    }
}

int main(void)
{
    steady_phase();
    varying_phase(access("checkpoint", F_OK) ? 50 : 100);
    return fclose(fopen("checkpoint", "w"));
}
