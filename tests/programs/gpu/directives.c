/* Works on the host and in OpenACC's or OpenMP's constructs. It prints the time of both. */
#include <stdio.h>

#include "../clocks.h"

#define N 1000
static double data[N];

int main(void)
{
    double began = now(), inside = 0;
    for (int step = 0; step < 5; step++) {
        BURN(0.04);
        inside -= now();
#ifdef _OPENACC
#pragma acc parallel copy(data)
#else
#pragma omp target map(data) device(step % 2)
#endif
        for (int i = 0; i < 20000000; i++)
            data[0] = data[0] / 2 + 1;
        inside += now();
    }
    printf("%f %f\n", now() - began, inside);
    return data[0] != 2;
}
