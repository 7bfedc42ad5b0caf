/* One task is much longer than the rest. */
#include "clocks.h"

int main(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 4; i++) {
#pragma omp task
        BURN(i == 3 ? 0.3 : 0.02);
    }
    return 0;
}
